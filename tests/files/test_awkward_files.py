"""Each file in files/ has one oddity, and EXPECTED.tsv says how its last two columns read."""

import csv
import random
from pathlib import Path

import numpy as np
import pytest

from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.read import preview, read_table

FILES = Path(__file__).parent / "awkward"
EXPECTED = list(
    csv.DictReader(
        (FILES / "EXPECTED.tsv").read_text("utf-8").splitlines(),
        delimiter="\t",
        quoting=csv.QUOTE_NONE,
    )
)
LATE = {  # too large to keep: 60,000 rows, with the oddity on the last line but one
    "late_quote.csv": '1,"a, ""b""",1,2',
    "late_float.csv": "1,s,1.5,2",
    "late_na.csv": "1,s,n/a,2",
    "late_utf8.csv": "1,Köln,1,2",
    "late_cp1252.csv": "1,Köln,1,2",
    "late_extra.csv": "1,s,1,2,3",
}
LINES = {"extra_cell.csv": "4", "open_quote.csv": "3", "short_early.csv": "1"}
LINES |= {"ambig_points.csv": "2", "ambig_thousands.csv": "2", "late_extra.csv": "60,000"}


def cases(outcome):
    chosen = [case for case in EXPECTED if case["outcome"] == outcome]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case["file"])


def file_of(case, folder):
    if case["file"] not in LATE:
        return FILES / case["file"]
    draw = random.Random(0).randint
    lines = [f"{row},s,{draw(0, 98)},{draw(0, 98)}" for row in range(60_000)]
    lines[-2] = LATE[case["file"]]
    path = folder / case["file"]
    path.write_bytes("\n".join(["id,name,x,y", *lines, ""]).encode(case["encoding"]))
    return path


@cases("read")
def test_an_ordinary_file_is_read_and_comes_back_whole(case, tmp_path, export):
    path = file_of(case, tmp_path)
    table = read_table(path)
    width = len(table.names)
    values = table.numbers([width - 2, width - 1])
    assert table.row_count == int(case["rows"])
    assert guess_columns(table) == (width - 2, width - 1)
    assert np.nansum(values, axis=0).tolist() == [float(case["sum_x"]), float(case["sum_y"])]

    written = export(table)
    before, after = (p.read_bytes().decode(case["encoding"]).splitlines() for p in (path, written))
    assert all(new.startswith(old) for old, new in zip(before, after, strict=True))
    again = read_table(written)
    assert again.numbers([width])[:, 0].tolist() == list(range(-1, table.row_count - 1))
    if cell := case["cell_that_must_survive"]:
        assert any(cell in again.categories(column)[1] for column in range(width))


@cases("ask")
def test_a_broken_or_ambiguous_file_is_refused_by_line(case, tmp_path):
    path = file_of(case, tmp_path)
    with pytest.raises(Ambiguous, match=rf"^Line {LINES[case['file']]}\b") as refusal:
        read_table(path)
    shown = preview(path)
    assert shown.problem == str(refusal.value)
    assert shown.rows
