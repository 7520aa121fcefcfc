"""What happens to a project over time: its source grows, and a later release computes otherwise."""

import json
from dataclasses import replace

import numpy as np

from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS

TOWNS = {"Berlin": (13.4, 52.5, 300), "Munich": (11.6, 48.1, 280), "Cologne": (7.0, 50.9, 120)}


def write_towns(path, more_in_munich=0):
    random, lines = np.random.default_rng(0), ["town,lon,lat\n"]
    for town, (*place, count) in [*TOWNS.items(), ("Munich", (11.6, 48.1, more_in_munich))]:
        places = place + random.uniform(-0.2, 0.2, (count, 2))
        lines += [f"{town},{lon:.5f},{lat:.5f}\n" for lon, lat in places]
    path.write_text("".join(lines))
    return path


def name_clusters(project, *names):
    document = json.loads(project.read_text("utf-8"))
    project.write_text(json.dumps(document | {"names": dict(enumerate(names))}))


def change_method(monkeypatch, key):
    """From now on it swaps its first two clusters, or finds no fine points."""
    method = (CLUSTERERS | BOUNDARY_FINDERS)[key]
    run = method.run

    def otherwise(*arguments):
        found = run(*arguments)
        if not isinstance(found, Clustering):
            return replace(found, fine=np.zeros_like(found.fine))
        count = len(found.sizes)
        swap = np.array([1, 0, *range(2, count), -1] if count > 1 else [0, -1], np.int32)
        return replace(
            found,
            labels=swap[found.labels],
            group_labels=swap[found.group_labels],
            sizes=found.sizes[swap[:count]],
        )

    monkeypatch.setitem(vars(method), "run", otherwise)
