import inspect
import pickle
import subprocess
import sys
from dataclasses import replace
from importlib import import_module

import numpy as np
import pandas as pd
import polars as pl
import pytest
from analysis.labelled import blobs, cap
from sklearn.base import clone, is_clusterer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import check_estimator

from gridlens.engine import (
    BGN,
    DBSCAN,
    GECM,
    GRPC,
    AutoCluster,
    GridLensError,
    HotSpots,
    RobustBoundary,
)
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.methods.grpc.method import METHOD

CLUSTERERS = [AutoCluster, HotSpots, GECM, GRPC, DBSCAN]
ALL = [*CLUSTERERS, BGN, RobustBoundary]


def found(estimator):
    return estimator.labels_ if is_clusterer(estimator) else estimator.fine_


@pytest.mark.filterwarnings("ignore:Estimator .* does not inherit from")
@pytest.mark.parametrize("kind", ALL)
def test_scikit_learns_checks_pass(kind):
    checks = check_estimator(kind(), on_fail=None, on_skip=None)
    failed = {one["check_name"]: one["exception"] for one in checks if one["status"] == "failed"}
    # These choose their settings from the rows, so a weight of 2 is not quite a repeated row.
    by_rows = {"check_sample_weight_equivalence_on_dense_data"}
    assert failed.keys() == (by_rows if kind in (GECM, GRPC, DBSCAN) else set()), failed
    assert len(checks) > 30


@pytest.mark.parametrize("kind", ALL)
def test_every_setting_and_geometry_choice_is_a_parameter(kind):
    settings = import_module(f"gridlens.engine.methods.{kind._module}").METHOD.settings
    geometry = [name for name in Geometry.kinds() if name != "keep_placeholders"]  # none is skipped
    own = [name for name in settings.kinds() if name != "cell_size"]  # that goes by keyword
    sized = ["cell_size"] * ("cells" in own)
    assert list(inspect.signature(kind).parameters) == [*own, *geometry, "time", *sized]


@pytest.mark.parametrize("kind", ALL)
def test_frames_lists_and_other_layouts_give_the_same_answer(kind):
    points = blobs().astype(np.float32)
    expected = found(kind().fit(points.astype(float)))
    columns = {"a": points[:, 0], "b": points[:, 1]}
    for form in (points, points.tolist(), np.asfortranarray(points), pd.DataFrame(columns)):
        assert np.array_equal(found(kind().fit(form)), expected)
    fitted = kind().fit(pl.DataFrame(columns))
    assert np.array_equal(found(fitted), expected)
    assert fitted.feature_names_in_.tolist() == ["a", "b"]
    assert not hasattr(fitted.fit(points), "feature_names_in_")


@pytest.mark.parametrize("kind", ALL)
def test_the_resolved_settings_give_the_same_answer_and_survive_pickling(kind):
    fitted = pickle.loads(pickle.dumps(kind().fit(blobs())))
    assert np.array_equal(found(kind(**fitted.settings_.given()).fit(blobs())), found(fitted))
    assert repr(fitted) == f"{kind.__name__}()"


@pytest.mark.parametrize("kind", CLUSTERERS)
def test_a_clusterer_ends_a_pipeline(kind):
    least = "min_samples" if kind is DBSCAN else "min_cluster_size"
    pipeline = clone(make_pipeline(StandardScaler(), kind(**{least: 20})))
    labels = pipeline.fit_predict(blobs(1000))
    assert pipeline[-1].n_clusters_ == labels.max() + 1
    assert [np.median(labels[start : start + 900]) for start in (0, 1000, 1950)] == [0, 1, 2]
    assert f"{kind.__name__}({least}=20)" in repr(pipeline)


def test_weights_make_density():
    points = np.mgrid[0:9, 0:9].reshape(2, -1).T
    heavy = (points < 3).all(axis=1)
    fitted = GRPC(cells=9, thresholds=2, min_cluster_size=1).fit(
        points, sample_weight=1 + 50 * heavy
    )
    assert (fitted.labels_[heavy] == 0).all() and fitted.labels_[-1] == -1
    assert fitted.thresholds_[0] == 1 and (np.diff(fitted.thresholds_) > 0).all()


@pytest.mark.parametrize("order", [["longitude", "latitude"], ["latitude", "longitude"]])
def test_a_frame_of_places_is_clustered_across_the_date_line(order):
    places = cap(1000, 180, 60, 2, np.random.default_rng(0))
    frame = pd.DataFrame(places, columns=["longitude", "latitude"])[order]
    settings = {"cells": 8, "thresholds": 1}
    assert GRPC(**settings).fit(frame).n_clusters_ == 1
    assert GRPC(**settings, geographic=True).fit(places).n_clusters_ == 1
    assert GRPC(**settings, geographic=False).fit(frame).n_clusters_ == 2


def test_far_rows_are_named():
    fitted = GRPC().fit(np.vstack([blobs(), [[1e7, 0]]]))
    assert fitted.far_.tolist() == [750] and "750" in fitted.notices_[0]


@pytest.mark.parametrize(
    ("estimator", "data", "cause"),
    [
        (GECM(ddt=2), blobs(), "ddt must be a number from 0 to 1, not 2"),
        (GRPC(levels=1, thresholds=2), blobs(), "not both"),
        (BGN(transforms="sqrt"), blobs(), "transforms must be one of"),
        (GECM(), pd.DataFrame({"x": [1, 2], "y": ["a", "b"]}), "must hold numbers"),
        (GECM(), pd.DataFrame({"x": [1, None], "y": [1, 2]}, dtype="Int64"), "NaN"),
        (GECM(), np.ma.masked_equal([[1, 2], [3, 4]], 4), "masked"),
        (GECM(), [[1, 2], [3]], "must hold numbers"),
    ],
)
def test_bad_input_is_named_when_fitting(estimator, data, cause):
    with pytest.raises(GridLensError, match=cause):
        estimator.fit(data)


def test_the_method_gets_the_callers_own_array(monkeypatch):
    points, seen = blobs(), []

    def run(given, *rest):
        seen.append(given.coords)
        return METHOD.run(given, *rest)

    monkeypatch.setattr("gridlens.engine.methods.grpc.method.METHOD", replace(METHOD, run=run))
    GRPC().fit(points)
    assert seen[0] is points


def test_an_estimator_imports_only_its_own_method():
    script = """
import sys, gridlens.engine
assert "numpy" not in sys.modules
gridlens.engine.GRPC().fit([[0, 0], [1, 1]])
print(*sys.modules)
"""
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    others = {f"gridlens.engine.methods.{name}" for name in ("auto", "gecm", "bgn", "robust")}
    heavy = {"pyarrow", "shapely", "sklearn", "PySide6", "gridlens.engine.files"}
    assert not (others | heavy).intersection(done.stdout.split())
