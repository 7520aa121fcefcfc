import csv
import datetime as dt
from decimal import Decimal

import numpy as np
import polars as pl
import pytest
import xlsxwriter
from python_calamine import CalamineWorkbook

from gridlens.engine.files import workbook as workbooks
from gridlens.engine.files.export import EMPTY, AddedColumn, export_rows
from gridlens.engine.files.options import Ambiguous, ReadOptions
from gridlens.engine.files.read import preview, read_table, table_from_columns, table_from_text
from gridlens.engine.messages import GridLensError

FORMULAS = ["=1+1", "+A1", "-2+3", "@SUM(A1)", ' =HYPERLINK("a")', "\t=1"]
MARKUP = [
    "<b>bold</b>",
    "<r><t>a</t></r>",
    '"; DROP TABLE t; --',
    "it's",
    "http://a.example",
    "{0}",
]


def cells_of(path):
    if path.suffix == ".xlsx":
        book = CalamineWorkbook.from_path(path)
        with book:
            return book.get_sheet_by_index(0, load_merged_cells=False).to_python()
    if path.suffix == ".parquet":
        frame = pl.read_parquet(path)
        return [frame.columns, *map(list, frame.rows())]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def workbook(path, **sheets):
    with xlsxwriter.Workbook(path, {"default_date_format": "yyyy-mm-dd"}) as book:
        for name, rows in sheets.items():
            page = book.add_worksheet(name)
            for at, row in enumerate(rows):
                page.write_row(at, 0, row)
    return path


def test_everything_around_the_new_cells_stays_byte_for_byte(open_text, tmp_path):
    text = 'Title\r\nid;x;y\r\n;m;m\r\n"007";1,10;2\r\n\r\n# note\r\nKöln;3\r\n8;5;6;\r\n9;7;8'
    table = open_text(text, encoding="cp1252")
    added = [
        AddedColumn("X", np.array([-1, EMPTY, 2**31 - 1, 0], np.int32)),
        AddedColumn("role", np.array([1, EMPTY, 0, 2], np.int32), ["fine", 'a;"b"', "=ß"]),
    ]
    assert export_rows(table, tmp_path / "out.csv", added) == ["X_2", "role"]
    assert (tmp_path / "out.csv").read_bytes().decode("cp1252") == (
        'Title\r\nid;x;y;X_2;role\r\n;m;m;;\r\n"007";1,10;2;-1;"a;""b"""\r\n\r\n# note\r\n'
        "Köln;3;;;\r\n8;5;6;2147483647;fine;\r\n9;7;8;0;'=ß"
    )


def test_an_empty_cell_between_spaces_is_quoted(open_text, tmp_path):
    added = [AddedColumn("cluster", np.array([EMPTY, 0], np.int32))]
    export_rows(open_text("# x y\nnan 2\n3 4\n"), tmp_path / "out.txt", added)
    assert (tmp_path / "out.txt").read_text() == '# x y cluster\nnan 2 ""\n3 4 0\n'


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_chosen_rows_keep_their_order(suffix, open_text, export, tiny_blocks):
    table = open_text("x,y\n" + "".join(f"{row},5\n" for row in range(30)))
    for source in (table, read_table(export(table, "all" + suffix))):
        written = cells_of(export(source, "some" + suffix, rows=np.array([29, 3, 4])))
        assert [(int(row[0]), int(row[-1])) for row in written[1:]] == [(3, 2), (4, 3), (29, 28)]
        assert len(cells_of(export(source, "none" + suffix, rows=np.array([], np.int64)))) == 1


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_export_is_right_after_the_source_changed_or_vanished(suffix, open_text, export):
    path = export(open_text("x,y\n1,2\n3,4\n"), "source" + suffix)
    table = read_table(path)
    expected = cells_of(export(table, "out" + suffix))
    path.write_text("x,y\n9,9\n")
    assert cells_of(export(table, "out" + suffix)) == expected
    path.unlink()
    assert cells_of(export(table, "out" + suffix)) == expected


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
def test_markup_and_formulas_in_a_csv_come_back_as_the_same_text(suffix, tmp_path, export):
    texts = FORMULAS[:4] + MARKUP
    with (tmp_path / "in.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["x", "y", *texts], [1, 2, *texts], [3, 4, *texts]])
    written = cells_of(export(read_table(tmp_path / "in.csv"), "out" + suffix))
    assert [row[2:-1] for row in written] == [texts] * 3


def write_table(path, names, rows):
    columns = dict(zip(names, np.array(rows, object).T, strict=True))
    export_rows(table_from_columns("ours", columns), path, ())


@pytest.mark.parametrize("origin", ["paste", ".xlsx", ".parquet", "ours"])
def test_any_other_formula_is_disarmed_in_a_csv(origin, tmp_path, export):
    names, rows = ["=name", "x", "y"], [[text, -1.5e-7, -2] for text in FORMULAS]
    if origin == "ours":
        write_table(path := tmp_path / "out.csv", names, rows)
    elif origin == "paste":
        lines = ["=name\tx\ty", *(f'"{t}"\t{x}\t{y}' for t, x, y in rows[-1:])]
        lines[1:1] = [f"{t}\t{x}\t{y}" for t, x, y in rows[:-1]]
        path = export(table_from_text("\n".join(lines), "pasted"))
    else:
        write_table(tmp_path / f"in{origin}", names, rows)
        path = export(read_table(tmp_path / f"in{origin}"))
    header, *written = cells_of(path)
    assert header[0] == "'=name"
    assert [(t, float(x), y) for t, x, y, *_ in written] == [
        (f"'{text}", -1.5e-7, "-2") for text in FORMULAS
    ]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_text_becomes_a_number_only_where_nothing_is_lost(suffix, open_text, export):
    table = open_text(
        "code;id;x;y\n007;42958067200388480011;0,30000000000000004;1\n08;2;1e-120;2\n"
    )
    first, second = cells_of(export(table, "out" + suffix))[1:]
    assert first == ["007", "42958067200388480011", 0.30000000000000004, 1, -1]
    assert second[2] == 1e-120


def test_parquet_keeps_its_types_and_values(tmp_path, export):
    frame = pl.DataFrame(
        {
            "x": pl.Series([1.5, float("nan"), 0.1], dtype=pl.Float32),
            "y": [0.1 + 0.2, None, 1e-300],
            "id": pl.Series([2**63 + 1, 1, 2], dtype=pl.UInt64),
            "when": pl.Series([1, 2, 10**18 + 1], dtype=pl.Datetime("ns", "UTC")),
            "price": [Decimal("1.10")] * 3,
            "text": ["", None, "a\r\nb"],
            "list": [[1], [2, 3], []],
            "raw": [b"\xff\0"] * 3,
        }
    )
    path = tmp_path / "x=5" / "a[1].parquet"
    path.parent.mkdir()
    frame.write_parquet(tmp_path / "plain.parquet")
    (tmp_path / "plain.parquet").replace(path)
    table = read_table(path)
    np.testing.assert_array_equal(table.numbers(["y"])[:, 0], [0.1 + 0.2, np.nan, 1e-300])
    written = pl.read_parquet(export(table, "out.parquet"))
    assert written.drop("cluster").schema == frame.schema
    assert written.drop("cluster").equals(frame)
    assert written["cluster"].to_list() == [-1, 0, 1]


def test_a_workbook_keeps_its_types_and_its_row_numbers(tmp_path, export):
    rows = [["name", "x", "y", "day", "ok"], ["12", 1.5, 2, dt.date(2020, 1, 2), True]]
    rows += [["a\nb", 3, 4.25, dt.datetime(2020, 1, 2, 3, 4, 5), False], ["c", 5, 6, "", ""]]
    path = workbook(tmp_path / "in.xlsx", Notes=[["Read me"]], Data=[["Title"], [], *rows])
    table = read_table(path)
    assert table.reading.sheet == "Data"
    assert table.lines([0, 2]) == [4, 6]
    written = cells_of(export(table, "out.xlsx"))
    assert [row[:-1] for row in written[2:]] == rows
    assert written[3][4] is True


def test_a_sheet_can_be_chosen(tmp_path):
    path = workbook(tmp_path / "in.xlsx", A=[[1, 2]], Empty=[], B=[[], ["", 3, 4]])
    assert preview(path).sheets == ("A", "Empty", "B")
    table = read_table(path, ReadOptions(sheet="B"))
    assert (table.rows([0]), table.lines([0])) == ([["", "3", "4"]], [2])
    with pytest.raises(Ambiguous, match="A, Empty, B"):
        read_table(path, ReadOptions(sheet="C"))


def test_what_a_format_cannot_hold_is_refused(open_text, export, tmp_path, monkeypatch):
    table = open_text("ort;x;y\nKöln;1;2\n", encoding="cp1252")
    with pytest.raises(GridLensError, match="cannot be written in cp1252"):
        export_rows(table, tmp_path / "o.csv", [AddedColumn("a", np.zeros(1, np.int32), ["北"])])
    with pytest.raises(GridLensError, match="xls files cannot be written"):
        export(table, "out.xls")
    monkeypatch.setattr(workbooks, "MAX_ROWS", 1)
    with pytest.raises(GridLensError, match="at most 1 rows"):
        export(table, "out.xlsx")
    assert [path.name for path in tmp_path.iterdir()] == ["in.csv"]
