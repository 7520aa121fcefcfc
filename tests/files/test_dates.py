from datetime import UTC, datetime

import numpy as np
import pyarrow as pa
import pytest

from gridlens.engine import GridLensError, analyse
from gridlens.engine.files.options import DayOrMonth, ReadOptions
from gridlens.engine.files.read import preview, table_from_frame, table_from_text
from gridlens.engine.render.view import axis_ticks

MOMENT = datetime(2024, 3, 25, 14, 30, tzinfo=UTC).timestamp()
MIDNIGHT = MOMENT - 14.5 * 3600


def dated(*cells, **reading):
    rows = "".join(f'"{cell}",1.5,2.5\n' for cell in cells)
    return table_from_text("when,x,y\n" + rows, "table", ReadOptions(**reading))


@pytest.mark.parametrize(
    ("cell", "seconds"),
    [
        ("2024-03-25T14:30:00Z", MOMENT),
        ("2024-03-25T16:00:00.250+01:30", MOMENT + 0.25),
        ("2024-03-25 09:30:00-0500", MOMENT),
        ("2024-03-25 14:30", MOMENT),
        ("2024/03/25 14:30:00 UTC", MOMENT),
        ("20240325T143000Z", MOMENT),
        ("25.03.2024 14:30", MOMENT),
        ("03/25/2024 02:30:00 PM", MOMENT),
        ("Mon, 25 Mar 2024 14:30:00 GMT", MOMENT),
        ("25-Mar-24", MIDNIGHT),
        ("25. März 2024", MIDNIGHT),
        ("March 25th, 2024", MIDNIGHT),
        ("2024年3月25日", MIDNIGHT),
        ("14:30:00", 14.5 * 3600),
    ],
)
@pytest.mark.parametrize("copies", [3, 21_000])
def test_the_usual_spellings(cell, seconds, copies):
    table = dated(*[cell] * copies, "")
    values = table.numbers(["when"])[:, 0]
    assert table.dated == (0,) and (values[:-1] == seconds).all() and np.isnan(values[-1])


@pytest.mark.parametrize("kind", [pa.timestamp("ns", "Asia/Tokyo"), pa.timestamp("s"), pa.date32()])
def test_a_frames_own_dates(kind):
    when = pa.array([int(MIDNIGHT), None], pa.timestamp("s")).cast(kind)
    values = table_from_frame(pa.table({"when": when})).numbers([0])[:, 0]
    assert values[0] == MIDNIGHT and np.isnan(values[1])


def test_day_and_month_are_asked_about_only_when_they_are_used_and_in_doubt():
    table = dated("01/01/2024", "02/03/2024")
    assert table.numbers(["x", "y"]).shape == (2, 2)
    with pytest.raises(DayOrMonth, match=r"Line 3.*'02/03/2024'"):
        table.numbers(["when"], strict=False)
    days = [
        dated("02/03/1970", dates=order).numbers([0]).item() / 86_400
        for order in ("day-first", "month-first")
    ]
    assert days == [60, 33]
    assert preview("when,level\n02/03/2024,1.5\n04/03/2024,2.5\n").doubted == "dates"
    assert dated("02/03/1970", "13/03/1970").reading.dates == "day-first"
    with pytest.raises(GridLensError, match="'2024-02-30' is not a date"):
        dated(*["2024-02-03"] * 9, "2024-02-30").numbers([0])


def test_dates_are_an_axis_with_a_scale_of_their_own():
    random = np.random.default_rng(0)
    days = np.r_[random.normal(0, 2, 200), random.normal(100, 2, 200)]
    when = np.datetime64("2024-01-15", "s") + (days * 86_400).astype(int)
    with analyse({"when": when, "x": random.normal(0, 1e6, 400)}, method="gecm") as analysis:
        assert analysis.dataset.dated == (0,) and analysis.choices["scale"]
        assert {text[:7] for text in analysis.summary()["centre when"]} == {"2024-01", "2024-04"}


@pytest.mark.parametrize(
    ("span", "texts"),
    [
        (3 * 3600, ["2024-03-25 15:00", "16:00", "17:00"]),
        (3 * 86_400, ["2024-03-26", "2024-03-27", "2024-03-28"]),
        (100 * 86_400, ["2024-04", "2024-05", "2024-06", "2024-07"]),
        (1200 * 86_400, ["2025", "2026", "2027"]),
    ],
)
def test_date_ticks_are_round(span, texts):
    assert axis_ticks(MOMENT, MOMENT + span, 220, dated=True)[1] == texts
