"""Cells keep their types from a workbook, Parquet or a data frame, through to the export."""

import csv
import datetime as dt
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from gridlens.engine import GridLensError, analyse
from gridlens.engine.files import table as table_module
from gridlens.engine.files.columns import ColumnType
from gridlens.engine.files.csv.reader import CsvTable
from gridlens.engine.files.read import (
    read_table,
    table_from_columns,
    table_from_frame,
    table_from_text,
)

GRPC = {"method": "grpc", "cells": 8, "levels": 0, "min_cluster_size": 1}
POINTS = np.random.default_rng(0).normal(size=(90, 2)) + np.repeat([[0, 0], [40, 40]], 45, axis=0)
SHEET = [
    ["name", "took", "day", "when", "clock", "ok", "x", "y"],
    [
        "007",
        dt.timedelta(hours=36),
        dt.date(2020, 1, 2),
        dt.datetime(2020, 1, 2, 3, 4),
        dt.time(5, 6),
        True,
        1.5,
        2,
    ],
    [
        "TRUE",
        dt.timedelta(minutes=5),
        dt.date(1999, 1, 2),
        dt.datetime(2021, 1, 2, 3),
        dt.time(7),
        False,
        3,
        4.25,
    ],
]
EVERY_TYPE = pa.table(
    {
        "x": pa.array([0.1, None, 2.5], pa.float32()),
        "X": [1e-300, float("nan"), 3.0],
        "": pa.array([2**63 + 1, 1, None], pa.uint64()),
        "zoned": pa.array([1, 2, 10**12], pa.timestamp("ms", "Asia/Tokyo")),
        "fine": pa.array([1, None, 10**18 + 1], pa.timestamp("ns")),
        "far": pa.array([2**31 - 1, None, -(10**6)], pa.date32()),
        "took": pa.array([129_600, None, -90], pa.duration("s")),
        "clock": pa.array([1, 2, None], pa.time32("ms")),
        "long": pa.array([Decimal("1" * 50 + ".10"), None, Decimal(1)], pa.decimal256(60, 2)),
        "kind": pa.DictionaryArray.from_arrays(
            pa.array([2, None, 0], pa.int8()), ["a", "unused", "c"], ordered=True
        ),
        "nested": [{"a": [1], "b": "u"}, None, {"a": [], "b": None}],
        "map": pa.array([[("k", 1)], [], None], pa.map_(pa.string(), pa.int8())),
        "a.b": pa.array(["", None, 'say "a,b"\n'], pa.string_view()),
        "raw": [b"\xff\0", None, b""],
        "nothing": pa.nulls(3),
        "ok": [True, None, False],
    },
    metadata={"made by": "a survey"},
)


def sheet_of(path):
    with CalamineWorkbook.from_path(path) as book:
        return book.get_sheet_by_index(0, load_merged_cells=False).to_python()


@pytest.fixture
def book(tmp_path):
    shown = {dt.timedelta: "[h]:mm", dt.date: "d.m.yy", dt.datetime: "d.m.yy h:mm", dt.time: "h:mm"}
    with xlsxwriter.Workbook(tmp_path / "in.xlsx") as made:
        page = made.add_worksheet("Runs")
        page.write_row(0, 0, [2024])
        for row, cells in enumerate(SHEET, 1):
            for column, cell in enumerate(cells):
                style = made.add_format({"num_format": shown.get(type(cell), "General")})
                page.write(row, column, cell, style)
    return read_table(tmp_path / "in.xlsx")


@pytest.fixture
def parquet(tmp_path):
    pq.write_table(EVERY_TYPE, tmp_path / "in.parquet", row_group_size=2)
    return read_table(tmp_path / "in.parquet")


def test_a_duration_is_one_cell_and_moves_no_other(book):
    assert book.rows([0])[0][1] == "36:00:00"
    assert book.numbers(["x", "y"]).tolist() == [[1.5, 2], [3, 4.25]]
    assert [kind.name for kind in book.types[1:7]] == [
        "DURATION",
        "TIME",
        "TIME",
        "TIME",
        "TRUTH",
        "NUMBER",
    ]


def test_a_workbooks_cells_stay_what_they_are(book, export):
    title, *written = sheet_of(path := export(book, "out.xlsx"))
    assert (title[0], [row[:-1] for row in written]) == (2024, SHEET)
    assert written[1][5] is True
    assert read_table(path).reading.sheet == "Runs"
    rows = pq.read_table(export(book, "out.parquet")).drop_columns("cluster").to_pylist()
    assert [list(row.values()) for row in rows] == SHEET[1:]


def test_a_workbooks_dates_are_seconds_since_1970(book):
    assert book.numbers(["day"])[0, 0] == dt.datetime(2020, 1, 2, tzinfo=dt.UTC).timestamp()


def test_a_coordinate_that_a_spreadsheet_made_a_date_is_refused():
    table = table_from_columns("t", {"x": np.array([1.5, dt.date(2020, 1, 2), 2.5], object)})
    with pytest.raises(GridLensError, match="Line 3, “x”: '2020-01-02' is not a number"):
        table.numbers(["x"])


@pytest.mark.parametrize("rows", [None, [0, 2]])
def test_parquet_keeps_every_name_type_and_value(parquet, export, rows):
    before = pq.read_table(parquet.source)
    after = pq.read_table(export(parquet, "out.parquet", rows=rows)).drop_columns("cluster")
    assert after.schema.equals(before.schema, check_metadata=True)
    for at, row in enumerate(rows or range(3)):
        for old, new in zip(before.columns, after.columns, strict=True):
            assert new[at : at + 1].to_string() == old[row : row + 1].to_string()


def test_x_and_X_are_two_columns(parquet):
    np.testing.assert_array_equal(
        parquet.numbers(["X", "x"]), [[1e-300, np.float32(0.1)], [np.nan, np.nan], [3, 2.5]]
    )


def test_every_parquet_type_can_be_shown_grouped_and_exported(parquet, export):
    first = dict(zip(parquet.names, parquet.rows([2, 0])[1], strict=True))
    assert (first["x"], first["took"], first["kind"]) == ("0.1", "36:00:00", "c")
    assert first["zoned"] == "1970-01-01 09:00:00.001000+09:00"
    assert all(len(parquet.categories(at)[0]) == 3 for at in range(len(first)))
    assert parquet.categories("kind")[0].tolist() == [0, -1, 1]
    with export(parquet, "out.csv").open(newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    assert [row["took"] for row in rows] == ["36:00:00", "", "'-0:01:30"]
    assert (rows[1]["X"], rows[2]["a.b"], rows[2]["cluster"]) == ("", 'say "a,b"\n', "1")
    cells = dict(zip(*sheet_of(export(parquet, "out.xlsx"))[:2], strict=True))
    assert (cells["took"], cells["ok"], cells[""]) == (dt.timedelta(hours=36), True, str(2**63 + 1))


def test_numbers_stored_as_text_are_read_and_a_bad_one_is_named():
    table = table_from_frame({"x": ["1.5", " 2", "", "1,234.5"], "y": ["1", "2", "3", "no"]})
    np.testing.assert_array_equal(table.numbers(["x"])[:, 0], [1.5, 2, np.nan, 1234.5])
    with pytest.raises(GridLensError, match="Line 5, “y”: 'no' is not"):
        table.numbers(["y"])


def test_derived_columns_sit_beside_the_files_own_and_are_not_exported(open_text, export):
    own = open_text("x,y\n1,2\n3,4\n")
    days = np.array(["2020-01-02", "NaT"], "datetime64[ns]")
    table = own.derive({"x": np.array([0.5, np.nan]), "day": days})
    assert (own.names, table.names) == (("x", "y"), ("x", "y", "x_2", "day"))
    assert (table.numeric, table.types[3]) == ((0, 1, 2), ColumnType.TIME)
    np.testing.assert_array_equal(table.numbers(["x_2", "y"]), [[0.5, 2], [np.nan, 4]])
    assert table.rows([0, 1]) == [["1", "2", "0.5", "2020-01-02 00:00:00"], ["3", "4", "", ""]]
    assert export(table).read_text() == "x,y,cluster\n1,2,-1\n3,4,0\n"


def test_the_summary_of_a_wide_file_reads_it_once_more(tmp_path, monkeypatch):
    values = np.hstack([POINTS, np.arange(300) + POINTS[:, :1].round()])
    header = ",".join(["x", "y", *(f"gene{at}" for at in range(300))])
    np.savetxt(tmp_path / "wide.csv", values, "%g", ",", header=header, comments="")
    with analyse(tmp_path / "wide.csv", **GRPC) as found:
        passes, records = [], CsvTable.records
        monkeypatch.setattr(CsvTable, "records", lambda *both: passes.append(1) or records(*both))
        means = found.summary()["mean gene299"]
        assert len(passes) == 1
        assert means[0] == pytest.approx(values[found.labels == 0, -1].mean())
        monkeypatch.setattr(table_module, "_PASS_BYTES", 100 * 8 * len(values))
        assert (found.summary()["mean gene299"].tolist(), len(passes)) == (means.tolist(), 4)


FRAMES = {
    "pandas": lambda: pd.DataFrame(
        {
            "x": POINTS[:, 0],
            "y": POINTS[:, 1],
            "mixed": [1, "a", None] * 30,
            7: pd.Timedelta(36, "h"),
        },
        pd.Index(["007", "Total", "# c"] * 30, name="id"),
    ),
    "polars": lambda: pl.DataFrame(POINTS, ["x", "y"]).with_columns(
        id=pl.lit("007"), on=dt.date(2020, 1, 2)
    ),
    "array": POINTS.copy,
    "list": POINTS.tolist,
    "records": lambda: np.rec.fromarrays(POINTS.T, names="x,y"),
}


@pytest.mark.parametrize("kind", FRAMES)
def test_a_frame_is_analysed_and_its_project_reopens_whole(kind, tmp_path):
    with analyse(FRAMES[kind](), **GRPC) as found:
        assert sorted(found.labels[[0, -1]]) == [0, 1]
        np.testing.assert_array_equal(found.dataset.points.shown, POINTS)
        found.export(tmp_path / "first.parquet")
        found.save_project(tmp_path / "work.gridlens")
    with analyse(tmp_path / "work.gridlens") as again:
        again.export(tmp_path / "again.parquet")
    first, second = (pq.read_table(tmp_path / f"{name}.parquet") for name in ("first", "again"))
    assert first.equals(second)
    if kind == "pandas":
        assert list(first.to_pylist()[0].values())[:-1] == [
            "007",
            *POINTS[0],
            "1",
            dt.timedelta(1.5),
        ]
        assert first["mixed"].null_count == 30


def test_a_frame_may_change_after_it_was_read():
    array, frame = np.asfortranarray(POINTS.copy()), pd.DataFrame(POINTS.copy())
    tables = [table_from_frame(array), table_from_frame(frame)]
    array[:], frame.iloc[0] = 0, 0.0
    assert all((table.numbers([0, 1]) == POINTS).all() for table in tables)


def test_masked_values_are_missing():
    table = table_from_frame(np.ma.masked_equal([[1.0, 2.0], [-99.0, 4.0]], -99))
    np.testing.assert_array_equal(table.numbers([0, 1]), [[1, 2], [np.nan, 4]])


@pytest.mark.parametrize(
    "given",
    [None, 5, [1, 2], [[1, 2], [3]], np.zeros((2, 2, 2)), pd.DataFrame({"x": []}), pl.Series([1])],
)
def test_what_is_no_table_gets_a_plain_message(given):
    with pytest.raises(GridLensError, match=r"Give a path|no rows"):
        analyse(given)


def test_a_damaged_frame_in_a_project_gets_a_plain_message():
    with pytest.raises(GridLensError, match="is damaged"):
        table_from_text(table_from_frame(POINTS).to_text()[:-200], "frame")
