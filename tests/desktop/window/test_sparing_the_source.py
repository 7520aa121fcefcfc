"""The window's exports refuse what would lose data or mislabel a file."""

import pytest
import xlsxwriter
from PySide6.QtWidgets import QFileDialog
from user import read_rows

from gridlens.desktop.dialogs import questions


def replace_source(user, path):
    user.paths.append(path)
    user.answers.append("Replace the original")
    user.keys("Ctrl+E")
    return user.window.messages.problem


def test_rows_added_since_opening_are_not_lost(user, blobs):
    with blobs.open("a") as file:
        file.write("99999,1,1,a,1\n")
    before = blobs.read_bytes()
    assert "has changed since it was opened" in replace_source(user, blobs)
    assert blobs.read_bytes() == before


def test_other_sheets_and_formulas_are_not_lost(newcomer, blobs, tmp_path):
    with xlsxwriter.Workbook(path := tmp_path / "book.xlsx") as book:
        page = book.add_worksheet()
        page.write_row(0, 0, ["x", "y"])
        for at, row in enumerate(read_rows(blobs), 1):
            page.write_row(at, 0, [float(row["x"]), float(row["y"])])
        book.add_worksheet().write_formula(0, 0, "=SUM(Sheet1!A:A)")
    before = path.read_bytes()
    newcomer.drop(path)
    assert "would lose its other sheets, its formulas" in replace_source(newcomer, path)
    assert path.read_bytes() == before


def test_an_unchanged_source_is_replaced(user, blobs):
    assert not replace_source(user, blobs)
    assert "cluster" in read_rows(blobs)[0]


def test_the_cluster_table_cannot_replace_the_source(user, blobs, monkeypatch):
    offered, before = [], blobs.read_bytes()
    monkeypatch.setattr(questions, "choose", lambda *asked: offered.extend(asked[-1]))
    user.paths.append(blobs)
    user.window.exporter.cluster_table()
    user.settle()
    assert (offered, blobs.read_bytes()) == (["Choose another name"], before)


@pytest.mark.parametrize("keys", ["Ctrl+E", "Ctrl+S"])
def test_a_format_that_is_not_written_is_refused(user, tmp_path, keys):
    user.paths.append(tmp_path / "a.shp")
    user.keys(keys)
    assert ".shp files cannot be written" in user.window.messages.problem
    assert not (tmp_path / "a.shp").exists()


def test_the_dialog_does_not_hide_such_a_suffix_under_its_own(qapp, monkeypatch, tmp_path):
    monkeypatch.setattr(QFileDialog, "exec", lambda dialog: True)
    path = tmp_path / "a.shp"
    assert questions.file_to_save(None, "", path, {"GeoJSON": (".geojson",)}) == path
