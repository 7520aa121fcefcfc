"""Every kind of step, close up and with its sources lit, on awkward points."""

import numpy as np
import pytest

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.boundaries.bgn import BgnSettings
from gridlens.engine.methods.boundaries.robust import RobustSettings
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.methods.method import Boundary, Context
from gridlens.engine.methods.registry import method_of
from gridlens.engine.render.composition import compose, render
from gridlens.engine.render.overview import overview
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import following
from gridlens.engine.results.result import Result

SIZE = 240, 180
BLOB = np.random.default_rng(0).normal(size=(300, 3))
GLOBE = Geometry(geographic=True)
CASES = {
    "three columns": (BLOB, None, None),
    "a constant column": (BLOB * (1, 0, 1), None, None),
    "a line": (BLOB[:, :2] * (1, 0), None, None),
    "one place": (BLOB[:, :2] * 0, None, None),
    "copies": (BLOB[:, :2].round(), None, None),
    "a far point": (np.vstack([BLOB[:, :2], [(1e12, -1e12)]]), None, None),
    "no weight": (BLOB[:, :2], None, 1.0 * (BLOB[:, 0] > 0)),
    "the date line": ((BLOB[:, :2] * 15 + (360, 180)) % 360 - 180, GLOBE, None),
    "the whole globe": (np.sin(9 * BLOB[:, :2]) * (180, 90), GLOBE, None),
}
SETTINGS = (
    GecmSettings(cells=12, ddt=0.6, epsilon=2, min_cluster_size=3),
    GrpcSettings(cells=12, thresholds=(2, 5), min_cluster_size=3),
    BgnSettings(cells=12),
    RobustSettings(significance=1.5),
)


@pytest.mark.parametrize("settings", SETTINGS, ids=lambda one: method_of(one).key)
@pytest.mark.parametrize("case", CASES)
def test_a_close_up_holds_its_focus_and_lights_each_source(case, settings):
    points = make_points(*CASES[case])
    found = method_of(settings).run(points, settings, Context())
    result = Result(points, None, found) if isinstance(found, Boundary) else Result(points, found)
    trace, axes = found.trace, (points.shown.shape[1] - 1, 0)
    for step in {*trace.chapters.tolist(), *range(0, trace.steps, trace.steps // 15 + 1)}:
        working = trace.frame_at(step).working
        numbers = working.quantities.values() if working else ()
        lit = [mark for one in numbers for mark in one.source]
        assert all("nan" not in one.text for one in numbers)
        extra = *lit, *trace.explain(step % len(points)).marks
        shown = compose(Scene(result, axes, step=step, extra=extra), Progress())
        view = home = shown.home.fitted(SIZE, shown.units)
        if shown.focus:
            view = following(home, shown.focus, home).fitted(SIZE, shown.units)
            assert view == pytest.approx(home) or view.covers(shown.focus.scaled(0.99))
        assert len(np.unique(render(shown, view, SIZE))) > 1
        assert len(np.unique(overview(shown, SIZE, 1))) > 1
