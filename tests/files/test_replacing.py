"""No output gets another format's suffix, and none replaces the source at a loss."""

import pytest
import xlsxwriter

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.files import export as exporting
from gridlens.engine.files.read import read_table

GRPC = {"method": "grpc", "cells": 4, "levels": 0, "min_cluster_size": 1}
FLAGS = ["--method=grpc", "--cells=4", "--levels=0", "--min-cluster-size=1"]
ROWS = [[row % 2 * 9 + row / 100, row % 7 / 10] for row in range(40)]
TEXT = "Survey\nx,y\n" + "".join(f"{x},{y}\n" for x, y in ROWS) + "# checked\n"
EXTRAS = {
    "other sheets": lambda book, page: book.add_worksheet().write(0, 0, "notes"),
    "formulas": lambda book, page: page.write_formula(2, 1, "=1-1", None, 0),
    "comments": lambda book, page: page.write_comment(2, 1, "doubtful"),
    "links": lambda book, page: page.write_url(0, 0, "internal:A3", string="Survey"),
    "coloured cells": lambda book, page: page.write(2, 1, 0, book.add_format({"bg_color": "red"})),
    "merged cells": lambda book, page: page.merge_range(0, 0, 0, 1, "Survey"),
    "named ranges": lambda book, page: book.define_name("first", "=Sheet1!$A$3"),
    "pictures": lambda book, page: page.insert_textbox(0, 5, "Read me"),
}


def write_book(path, extra=None):
    with xlsxwriter.Workbook(path) as book:
        page = book.add_worksheet()
        for at, row in enumerate([["Survey"], ["x", "y"], *ROWS]):
            page.write_row(at, 0, row)
        if extra:
            EXTRAS[extra](book, page)
    return path


@pytest.fixture
def text(tmp_path):
    (tmp_path / "in.csv").write_text(TEXT)
    return tmp_path / "in.csv"


@pytest.mark.parametrize("extra", EXTRAS)
def test_a_workbook_that_holds_more_than_the_table_is_not_replaced(extra, tmp_path, capsys):
    path = write_book(tmp_path / "in.xlsx", extra)
    before = path.read_bytes()
    with analyse(path, **GRPC) as found, pytest.raises(GridLensError, match=f"lose .*{extra}"):
        found.export(path, overwrite_source=True)
    assert main([str(path), *FLAGS, "--out", str(path), "--overwrite-source"]) == 1
    assert extra in capsys.readouterr().err
    assert path.read_bytes() == before


def test_a_plain_source_is_replaced_with_its_title_again_and_again(text, tmp_path):
    for path in (text, write_book(tmp_path / "in.xlsx")):
        with analyse(path, **GRPC) as found:
            found.export(path, overwrite_source=True)
            found.export(path, overwrite_source=True)
        table = read_table(path)
        assert (table.header.top[0][0], table.names) == ("Survey", ("x", "y", "cluster"))
    assert text.read_text().endswith("# checked\n")


def test_rows_added_since_opening_are_not_lost(text):
    with analyse(text, **GRPC) as found:
        text.write_text(TEXT + "5,5\n")
        with pytest.raises(GridLensError, match="has changed since it was opened"):
            found.export(text, overwrite_source=True)
    assert text.read_text() == TEXT + "5,5\n"


def test_rows_added_while_the_batch_command_writes_are_not_lost(text, monkeypatch, capsys):
    codes = exporting.Export.codes
    monkeypatch.setattr(
        exporting.Export, "codes", lambda *both: text.write_text(TEXT + "5,5\n") and codes(*both)
    )
    assert main([str(text), *FLAGS, "--out", str(text), "--overwrite-source"]) == 1
    assert "has changed" in capsys.readouterr().err
    assert text.read_text() == TEXT + "5,5\n"


def test_some_rows_or_another_format_never_replace_the_source(text, export):
    with pytest.raises(GridLensError, match="the rows that are not exported"):
        export(read_table(text), text.name, rows=[0, 1])
    for name, lost in (("in.tsv", "comments"), ("in.parquet", "its format")):
        text = text.rename(text.with_name(name))
        with pytest.raises(GridLensError, match=lost):
            export(read_table(text), name)
    assert text.read_text() == TEXT


@pytest.mark.parametrize("name", ["a.shp", "a.SHP", "a.h5", "a.csv.zip", "a.xlsx.gz", "a.xls"])
def test_a_format_that_is_not_written_is_refused_for_every_output(name, text, tmp_path):
    path = tmp_path / name
    with analyse(text, **GRPC) as found:
        for output in (
            "export",
            "export_summary",
            "export_outlines",
            "save_figure",
            "save_project",
        ):
            with pytest.raises(GridLensError):
                getattr(found, output)(path)
    other = write_book(tmp_path / "in.xlsx")
    for flag in ("--out", "--summary", "--outlines", "--figure", "--project"):
        assert main([str(text), flag, str(path)]) == 2
        assert main([str(text), str(other), flag, str(path)]) == 2
    assert sorted(tmp_path.iterdir()) == [text, other]


@pytest.mark.parametrize("name", ["a.dat", "a.labels", "a", "a 0.5"])
def test_a_suffix_that_names_no_format_gets_text(name, text, export):
    assert export(read_table(text), name).read_text().startswith("Survey\nx,y,cluster\n")
