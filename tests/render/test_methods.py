"""Every method's real trace can be drawn, in every kind of space."""

import gc
import weakref

import numpy as np
import pytest
from render.scenes import blobs, drawn

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.render.composition import compose
from gridlens.engine.render.scene import Scene
from gridlens.engine.results.result import Result

METHODS = CLUSTERERS | BOUNDARY_FINDERS
PLACES = blobs(600).points.shown
SPACES = {
    "plane": (PLACES, False, (0, 1)),
    "solid": (np.column_stack([PLACES, PLACES[::-1, 0]]), False, (2, 0)),
    "city": (PLACES / 500 + (10, 60), True, (0, 1)),
    "globe": (PLACES * (3, 1) - (60, 50), True, (0, 1)),
}


def found_by(key, points):
    outcome = METHODS[key].run(points, METHODS[key].settings(), Context())
    return Result(points, outcome) if key in CLUSTERERS else Result(points, None, outcome)


@pytest.mark.parametrize("space", SPACES)
@pytest.mark.parametrize("key", METHODS)
def test_steps_and_explanations_are_drawn_and_listed(key, space):
    places, geographic, axes = SPACES[space]
    result = found_by(key, make_points(places, Geometry(geographic=geographic)))
    trace, pictures = result.outcomes[0].trace, set()
    bare = Scene(Result(result.points), axes)
    view = compose(bare, Progress()).home
    for step in np.linspace(0, trace.steps - 1, 6).astype(int):
        scene = Scene(result, axes, step=step, extra=trace.explain(step % 600).marks)
        listed = {entry.key for entry in compose(scene, Progress()).entries}
        assert {one.layer.key for one in (*trace.frame_at(step).marks, *scene.extra)} <= listed
        pictures.add(drawn(scene, view, (160, 160)).tobytes())
    assert pictures - {drawn(bare, view, (160, 160)).tobytes()}


@pytest.mark.parametrize("key", METHODS)
def test_nothing_that_a_picture_keeps_outlives_its_result(key):
    result = found_by(key, make_points(PLACES))
    for step in (1, None):
        drawn(Scene(result, step=step))
    points = weakref.ref(result.points)
    del result
    gc.collect()
    assert points() is None
