"""Generated tables, checked against Python's csv module, and mangled files."""

import csv
import gzip
import io
import random
from contextlib import suppress
from pathlib import Path

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.guess_geometry import resolve_geometry
from gridlens.engine.files.csv import parser, writer
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.options import DECIMALS, SEPARATORS, ReadOptions
from gridlens.engine.files.read import preview, read_table
from gridlens.engine.messages import GridLensError

LETTERS = {
    "utf-8": "é北🙂",
    "utf-8-sig": "é北",
    "utf-16": "é北🙂",
    "cp1252": "éß€",
    "gb18030": "北京",
}
TRICKY = ["007", "1.10", "4295806720038848001", "=1+1", "NA", "<b>", "'; DROP TABLE t", '5"', ""]
PATIENT = settings(max_examples=60, suppress_health_check=list(HealthCheck))


@pytest.fixture(params=["compiled", "interpreted"])
def either_way(request, monkeypatch):
    for module in (parser, writer):
        compiled = request.param == "compiled"
        monkeypatch.setattr(module, "sized", lambda f, _, c=compiled: f if c else f.py_func)


@st.composite
def tables(draw):
    encoding = draw(st.sampled_from(list(LETTERS)))
    text = st.text("ab1 ,;|\t\"'\r\n.-" + LETTERS[encoding], max_size=8) | st.sampled_from(TRICKY)
    number = st.floats(-1e9, 1e9)
    rows = draw(st.lists(st.tuples(text, number, number, text), min_size=1, max_size=12))
    dialect = {
        "delimiter": draw(st.sampled_from(list(SEPARATORS.values()))),
        "quoting": draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL])),
    }
    if dialect["delimiter"] == " ":  # where an empty cell has to be quoted
        dialect["quoting"] = csv.QUOTE_ALL
    return encoding, rows, dialect, draw(st.sampled_from(["\n", "\r\n", "\r"]))


@PATIENT
@given(tables(), st.sampled_from(list(DECIMALS)), st.sampled_from(["", "Survey", "# a, b"]))
def test_any_dialect_comes_back_with_every_cell_unchanged(
    open_text, export, either_way, tiny_blocks, case, decimal, title
):
    encoding, rows, dialect, line_end = case
    mark = DECIMALS[decimal]
    grid = [[a, *(repr(v).replace(".", mark) for v in (x, y)), b] for a, x, y, b in rows]
    lines = [title + line_end] if title else []
    for row in [["name", "x", "y", "cluster"], *grid]:
        line = io.StringIO()
        csv.writer(line, **dialect).writerow(row)
        lines.append(line.getvalue()[:-2] + line_end)
    table = open_text("".join(lines), ReadOptions(encoding=encoding, decimal=decimal), encoding)

    assert table.rows(range(table.row_count)) == grid
    assert table.numbers(["x", "y"]).tolist() == [[x, y] for _, x, y, _ in rows]
    expected = [[*row, str(label)] for label, row in enumerate(grid, -1)]
    for name, delimiter in (("out.csv", dialect["delimiter"]), ("out.tsv", "\t")):
        with export(table, name).open(encoding=encoding, newline="") as file:
            written = list(csv.reader(file, delimiter=delimiter))[bool(title) :]
        assert written == [["name", "x", "y", "cluster", "cluster_2"], *expected]


def mangled(data, rng):
    pieces = [*(bytes([byte]) for byte in b'",;|\t\r\n #%-.0e\0\xff'), b"Total", b"\n\n", b"NA"]
    for _ in range(rng.randint(1, 6)):
        at = rng.randint(0, len(data))
        piece = rng.choice([*pieces, b"", data[rng.randint(0, at) : at]])
        data = data[:at] + piece + data[at + rng.choice([0, 0, 1, 5, 80]) :]
    return data


def try_everything(path, reading, export, name):
    preview(path, reading)
    with suppress(GridLensError):
        table = read_table(path, reading)
        assert len(table.lines(range(table.row_count))) == table.row_count
        assert all(len(row) == len(table.names) for row in table.rows(range(table.row_count)))
        assert table.description
        export(table, name)
        columns = guess_columns(table)
        names = [table.names[column] for column in columns]
        resolve_geometry(names, table.numbers(columns), Geometry())
        return True
    return False


def test_mangled_text_gives_a_table_or_a_plain_message(tmp_path, export, either_way):
    rng, path = random.Random(0), tmp_path / "in.csv"
    seeds = [file.read_bytes() for file in sorted((Path(__file__).parent / "awkward").glob("*.*v"))]
    choices = {
        "separator": list(SEPARATORS),
        "skip": [0, 1, 3, 99],
        "header": [0, 1, 2, 99],
        "encoding": ["utf-16", "cp1252", "zip", "nonsense"],
    }
    read = 0
    for _ in range(200):
        path.write_bytes(mangled(rng.choice(seeds), rng))
        reading = {name: rng.choice(some) for name, some in choices.items() if rng.random() < 0.1}
        read += try_everything(path, ReadOptions(**reading), export, rng.choice(["o.csv", "o.tsv"]))
    assert 20 < read < 180


@pytest.mark.parametrize("suffix", [".csv.gz", ".xlsx", ".parquet"])
def test_mangled_binary_files_give_a_table_or_a_plain_message(suffix, open_text, export):
    table = open_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in np.arange(60.0).reshape(-1, 2)))
    path, rng = export(table, "in" + suffix), random.Random(0)
    data = path.read_bytes()
    assert try_everything(path, None, export, "out" + suffix)
    for _ in range(12):
        path.write_bytes(mangled(data, rng))
        try_everything(path, None, export, "out" + suffix)


def test_a_byte_order_mark_is_no_part_of_the_first_cell(open_text):
    table = open_text("1,2\n3,4\n", ReadOptions(encoding="UTF8"), "utf-8-sig")
    assert table.numbers([0]).tolist() == [[1], [3]]


def test_gzip_is_known_by_content_and_written_by_name(tmp_path, export):
    path = tmp_path / "points"
    path.write_bytes(gzip.compress("ort;x;y\r\nKöln;1,5;2\r\n".encode("utf-16")))
    written = gzip.decompress(export(read_table(path), "out.csv.gz").read_bytes())
    assert written.decode("utf-16") == "ort;x;y;cluster\r\nKöln;1,5;2;-1\r\n"
