import pickle

import numpy as np
import pandas as pd
import pytest
from analysis.labelled import blobs, cap, stacked
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.spatial.distance import cdist

from gridlens.engine import GECM, GRPC, AutoCluster, GridLensError, HotSpots
from gridlens.engine.data.points import Space
from gridlens.engine.results import prediction
from gridlens.engine.results.prediction import Predictor


def predictor(values, labels):
    columns = np.shape(values)[1]
    space = Space(("none",) * columns, (1.0,) * columns)
    return Predictor(space, np.array(values, float), np.array(labels, np.int32))


def plainly(known, labels, new):
    apart = cdist(known, known)
    near = apart.argsort(axis=1)[:, : prediction.NEIGHBOURS + 1]
    setters = [row[labels[row] == labels[row[0]]][-1] for row in near]
    spacings = apart[np.arange(len(known)), setters]
    widening = max(prediction.ROOM ** (1 / known.shape[1]), prediction.LEAST_WIDENING)
    reaches = widening * np.minimum(spacings, prediction.STRAY * spacings[setters])
    away = cdist(new, known)
    nearest = away.argmin(axis=1)
    return np.where(away.min(axis=1) <= reaches[nearest], labels[nearest], -1)


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.integers(0, 999), st.integers(1, 200), st.integers(2, 12))
def test_it_follows_its_rule_in_any_order_of_the_rows(seed, count, columns):
    rng = np.random.default_rng(seed)
    known, new = rng.normal(size=(count, columns)), 2 * rng.normal(size=(300, columns))
    labels, order = np.digitize(known[:, 0], [-1, 0, 1]) - 1, rng.permutation(count)
    fitted = predictor(known[order], labels[order])
    assert np.array_equal(fitted.predict(new), plainly(known, labels, new))
    assert np.array_equal(fitted.predict(known), labels)


@pytest.mark.parametrize("columns", [2, 3, 6, 15, 50])
def test_fresh_members_are_labelled_and_far_points_are_noise_in_any_dimension(columns):
    rng = np.random.default_rng(0)
    (known, labels), (new, truth) = (
        stacked(*(rng.normal(at, width, (500, columns)) for at, width in ((0, 1), (30, 0.01))))
        for _ in range(2)
    )
    fitted = predictor(known, labels)
    assert (fitted.predict(new) == truth).mean() > 0.98
    assert (fitted.predict(new + 12) == -1).all()


def test_a_stray_member_and_a_pile_claim_no_land():
    fitted = predictor([*blobs(), [1e6, 0], *[[0, -500]] * 9], [0] * 751 + [1] * 8 + [0])
    assert fitted.predict([[1e6, 0], [1e6, 900], [0, -500], [0, -501]]).tolist() == [0, -1, 1, -1]


@pytest.mark.parametrize("geometry", [{}, {"scale": True, "transforms": ("log", "asinh")}])
@pytest.mark.parametrize("kind", [AutoCluster, HotSpots, GECM, GRPC])
def test_every_method_gives_back_its_labels_also_after_pickling(kind, geometry):
    rng = np.random.default_rng(0)
    points = np.vstack([blobs(), rng.uniform(1, 40, (200, 2))]).round(1)
    fitted = kind(**geometry).fit(points)
    for one in (fitted, pickle.loads(pickle.dumps(fitted))):
        assert np.array_equal(one.predict(points), fitted.labels_)
        assert one.predict([[500, 500], [-3, -1e300]]).tolist() == [-1, -1]
        assert one.predict(np.empty((0, 2))).shape == (0,)


def test_a_frame_is_read_by_name_and_across_the_date_line():
    rng = np.random.default_rng(0)
    places = np.vstack([cap(900, 180, 60, 2, rng), cap(500, 0, -30, 2, rng)])
    frame = pd.DataFrame(places[:, ::-1], columns=["latitude", "longitude"])
    fitted = AutoCluster().fit(frame)
    new = pd.DataFrame(
        {"id": "a", "longitude": [-179.9, 180.1, 0, 90], "latitude": [60, 60, -30, 0]}
    )
    assert fitted.predict(new).tolist() == [0, 0, 1, -1]
    assert np.array_equal(fitted.predict(frame.to_numpy()), fitted.labels_)
    with pytest.raises(GridLensError, match="lacks the columns latitude"):
        fitted.predict(new[["id", "longitude"]])
    with pytest.raises(ValueError, match="not fitted"):
        GRPC().predict(new)


def test_points_that_were_rescaled_after_the_fit_give_no_wrong_answer():
    points = np.array(blobs())
    model = AutoCluster().fit(points)
    points *= 2
    with pytest.raises(GridLensError, match="changed in place"):
        model.predict(points)
    with pytest.raises(GridLensError, match="changed in place"):
        _ = model.strength_
