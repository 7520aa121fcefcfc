"""Gives Auto known strengths, levels, excesses and a finding, to test what is made of them."""

from collections import Counter
from dataclasses import replace

import numpy as np

from gridlens.engine.methods.auto.method import METHOD
from gridlens.engine.methods.method import Excess, Level

LEVELS = (Level(0.12, 2), Level(0.5, 3), Level(0.535, 1400))


def strengths(values, labels):
    return ((0.002 + np.abs(np.sin(values[:, 0]))).clip(0, 1) * (labels >= 0)).astype(np.float32)


def grade(monkeypatch, **fields):
    """Return a count of the runs, and of the calls for strengths and levels."""
    calls, plain = Counter(), METHOD.run

    def counted(name, value):
        calls[name] += 1
        return value

    def run(points, settings, context):
        found = counted("run", plain(points, settings, context))
        sizes = found.sizes.astype(float)
        known = {
            "finding": "groups",
            "excess": Excess(sizes, sizes / 8, 0.02 ** (1.0 + np.arange(len(sizes)))),
            "strength": lambda: counted("strength", strengths(points.shown, found.labels)),
            "levels": lambda progress: counted("levels", LEVELS),
        }
        return replace(found, **known | fields)

    monkeypatch.setitem(vars(METHOD), "run", run)
    return calls
