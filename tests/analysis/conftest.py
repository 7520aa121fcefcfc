import numpy as np
import pytest
from analysis.labelled import blobs, write_csv


@pytest.fixture
def survey(tmp_path):
    """Three blobs with an id, a weight and a measurement. Row 5 lacks a coordinate."""
    points = blobs().round(4)
    count = len(points)
    rows = np.column_stack(
        [np.arange(1, count + 1), *points.T, np.arange(count) % 3 + 1, points[:, 0].round()]
    ).astype(object)
    rows[5, 2] = ""
    return write_csv(tmp_path / "survey.csv", "id,x,y,count,level", rows)
