import base64
import csv
import json
import re
import shlex
import shutil
import zlib
from pathlib import Path

import numpy as np
import pytest

from gridlens.engine import GridLensError, analyse, analyse_series
from gridlens.engine.batch.command import main
from gridlens.engine.project.parts import file_names
from gridlens.engine.project.store import open_project
from gridlens.engine.series import series_as_command, series_as_python


def region(blobs, each=150):
    random = np.random.default_rng(blobs)
    centres = 20 * np.arange(blobs).repeat(each)
    return (random.normal(0, 1, (len(centres), 2)) + centres[:, None]).round(3).tolist()


def read(path):
    return list(csv.DictReader(Path(path).read_text("utf-8-sig").splitlines()))


def batch(line):
    return main(shlex.split(line))


@pytest.fixture(autouse=True)
def regions(tmp_path, monkeypatch):
    """A folder of three regions, and one table of them all with their rows shuffled."""
    monkeypatch.chdir(tmp_path)
    Path("cells").mkdir()
    lines = []
    for blobs, each in ((2, 150), (3, 600), (10, 100)):
        points = region(blobs, each)
        Path(f"cells/r{blobs}.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
        lines += [f"{x},{y},r{blobs},{at % 5}\n" for at, (x, y) in enumerate(points)]
    Path("all.csv").write_text(
        "x,y,cell,k\n" + "".join(np.random.default_rng(0).permutation(lines))
    )


def test_a_folder_gives_the_cluster_tables_of_its_files_in_one():
    Path("cells/.hidden.csv").write_text("junk")
    Path("cells/picture.png").write_text("junk")
    assert batch("cells --pooled pooled.csv --summary each") == 0
    pooled = read("pooled.csv")
    assert next(iter(pooled[0])) == "part"
    assert [row["part"] for row in pooled] == ["r2"] * 2 + ["r3"] * 3 + ["r10"] * 10
    for name in ("r2", "r3", "r10"):
        own, alone = (
            [row for row in pooled if row["part"] == name],
            read(f"each/{name}-summary.csv"),
        )
        assert [{key: row[key] for key in alone[0]} for row in own] == alone
        labels = analyse(f"cells/{name}.csv").labels
        assert (own[0]["part points"], own[0]["part clusters"]) == (str(len(labels)), str(len(own)))
        assert float(own[0]["part share clustered"]) == pytest.approx((labels >= 0).mean())


def test_a_bad_file_and_a_file_without_clusters_each_keep_a_row(capsys):
    Path("cells/r1.csv").write_text("x,y\n1,2\n3,oops\n5,6\n")
    assert batch("cells --pooled p.csv --columns x y --method gecm --min-cluster-size 400") == 1
    rows = {row["part"]: row for row in read("p.csv")}
    assert "not a number" in rows["r1"]["part problem"] and not rows["r1"]["part points"]
    assert (rows["r2"]["part clusters"], rows["r2"]["cluster"]) == ("0", "")
    assert (rows["r3"]["part clusters"], rows["r3"]["cluster"]) == ("3", "2")
    assert "r1.csv: error" in capsys.readouterr().err


def test_parts_on_other_columns_say_so():
    assert "part columns" not in analyse_series("cells").pooled()
    Path("cells/r2.csv").write_text(Path("cells/r2.csv").read_text().replace("x,y", "x_nm,y_nm"))
    assert set(analyse_series("cells").pooled()["part columns"]) == {"x, y", "x_nm, y_nm"}


def test_the_values_of_a_column_are_clustered_as_their_own_files_are():
    by, files = analyse_series("all.csv", by="cell"), analyse_series("cells")
    assert [part.name for part in by.parts] == ["r2", "r3", "r10"]
    for key in ("part", "part points", "size", "centre x"):
        assert by.pooled()[key].tolist() == pytest.approx(files.pooled()[key].tolist())
    assert batch("all.csv --by cell --out out.csv --figure map.png --figure-size 300 200") == 0
    labels = np.array([int(row["cluster"]) for row in read("out.csv")])
    assert all(np.array_equal(labels[part.rows], part.labels) for part in by.parts)
    assert {path.name for path in Path().glob("*.png")} == {f"map-r{n}.png" for n in (2, 3, 10)}


def test_one_export_accounts_for_every_row_of_a_divided_table():
    with Path("all.csv").open("a") as file:
        file.write(",,lost,1\n,1,r2,1\n5,5,,1\n")
    assert batch("all.csv --by cell --where 'k > 0' --columns x y --out out.csv") == 1
    rows = read("out.csv")
    assert len(rows) == 3103
    assert [row["excluded_by"] for row in rows[-3:]] == ["failed part", "missing value", ""]
    for row in rows[:-3]:
        assert row["excluded_by"] == ("filter: k > 0" if row["k"] == "0" else "")
        assert bool(row["cluster"]) != bool(row["excluded_by"])


def test_spellings_of_one_number_make_one_part_and_no_value_makes_another():
    cells = ["1", "1.0", "2", "", "NA", "10"]
    lines = [f"{x},{y},{cells[at % 6]}\n" for at, (x, y) in enumerate(region(2, 300))]
    Path("t.csv").write_text("x,y,t\n" + "".join(lines))
    parts = analyse_series("t.csv", by="t").parts
    sizes = [("1", 200), ("2", 100), ("10", 100), ("(missing)", 200)]
    assert [(part.name, part.points) for part in parts] == sizes
    with pytest.raises(GridLensError, match="at most 1,000"):
        analyse_series("all.csv", by="x")


@pytest.mark.parametrize(("method", "setting"), [("gecm", "cell_size"), ("dbscan", "eps")])
def test_the_same_settings_are_the_first_parts_with_cells_of_one_size(method, setting, capsys):
    def used(flags):
        assert batch(f"all.csv --by cell --method {method} --pooled p.csv {flags}") == 0
        return re.findall(rf"\({method} (.*)\)", capsys.readouterr().out)

    assert len(set(used(""))) == 3
    first, *others = used("--same-settings")
    assert others == [first] * 2 and f"{setting}=" in first
    shared = read("p.csv")
    used(" ".join(f"--{one.replace('_', '-')}" for one in first.split()))
    assert read("p.csv") == shared


def test_a_project_and_the_copies_give_the_same_pooled_table(monkeypatch):
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", False)
    assert batch("all.csv --by 3 --where 'k != 2' --pooled first.csv --project s.gridlens") == 0
    assert batch("s.gridlens --pooled second.csv") == 0
    assert batch("s.gridlens --method auto --pooled third.csv") == 0
    table, project = open_project(Path("s.gridlens"))
    assert main(shlex.split(series_as_command(table, project))[1:]) == 0
    assert read("first.csv") == read("second.csv") == read("third.csv") == read("pooled.csv")
    variables = {}
    exec(series_as_python(table, project), variables)
    assert [*map(str, variables["pooled"]["size"])] == [row["size"] for row in read("first.csv")]


def as_by_another_release(path):
    """Give the parts that are not on show other labels than a run gives: all in one cluster."""
    document = json.loads(Path(path).read_text("utf-8"))
    for part in document["other_results"]:
        labels = part["arrays"]["labels"]
        packed = base64.b64encode(zlib.compress(bytes(labels["length"]))).decode()
        part["arrays"] = {"rows": part["arrays"]["rows"], "labels": labels | {"zlib": packed}}
    Path(path).write_text(json.dumps(document))


def clusters_of(source, **choices):
    return [part.clusters for part in analyse_series(source, **choices).parts]


def test_a_project_keeps_the_labels_of_every_part():
    assert batch("all.csv --by cell --method dbscan --eps 3 --project s.gridlens") == 0
    assert clusters_of("s.gridlens") == [2, 3, 10]
    as_by_another_release("s.gridlens")
    assert batch("s.gridlens --project again.gridlens") == 0
    analyse("s.gridlens").save_project("once more.gridlens")
    for name in ("s", "again", "once more"):
        assert clusters_of(f"{name}.gridlens") == [2, 1, 1]
    assert clusters_of("s.gridlens", rerun=True) == clusters_of("s.gridlens", eps=4) == [2, 3, 10]


def test_a_part_with_damaged_labels_fails_alone():
    assert batch("all.csv --by cell --project s.gridlens") == 0
    document = json.loads(Path("s.gridlens").read_text("utf-8"))
    document["other_results"][0]["arrays"]["labels"]["length"] += 1
    Path("s.gridlens").write_text(json.dumps(document))
    problems = [part.problem for part in analyse_series("s.gridlens").parts]
    assert ["damaged" in one for one in problems] == [False, True, False]


def test_a_project_keeps_the_settings_that_its_parts_shared():
    line = "all.csv --by cell --method dbscan --same-settings --pooled a.csv --project s.gridlens"
    assert batch(line) == batch("s.gridlens --rerun --pooled b.csv") == 0
    assert read("a.csv") == read("b.csv")


def test_long_arrays_are_saved_in_pieces(monkeypatch):
    monkeypatch.setattr("gridlens.engine.project.format.PIECE", 16)
    (first := analyse("all.csv")).save_project("s.gridlens")
    assert json.loads(Path("s.gridlens").read_bytes())["arrays"]["labels"]["zlib"][1]["text"]
    assert (analyse("s.gridlens").labels == first.labels).all()


def test_no_output_replaces_a_source_or_leaves_its_folder():
    before = Path("cells/r2.csv").read_text()
    assert batch("cells --pooled cells/r2.csv") == 2
    with pytest.raises(GridLensError, match="is the source"):
        analyse_series("cells").export_pooled("cells/r2.csv")
    assert Path("cells/r2.csv").read_text() == before
    values = ["../up", "A", "a", "b"]
    text = "".join(f"{x},{y},{values[at % 4]}\n" for at, (x, y) in enumerate(region(2, 400)))
    Path("cells/s-b.csv").write_text("x,y,v\n" + text)
    assert batch("cells/s-b.csv --by v --summary cells/s.csv") == 1
    assert Path("cells/s-b.csv").read_text() == "x,y,v\n" + text
    assert len({path.name.lower() for path in Path("cells").glob("s-*.csv")}) == 4


def test_files_of_one_name_are_told_apart_by_their_folders():
    assert file_names([Path("a/x.csv.gz"), Path("a/y.csv")]) == ["x", "y"]
    assert file_names([Path("a/x.csv"), Path("a/x.tsv")]) == ["x.csv", "x.tsv"]
    assert file_names([Path("a/x.csv"), Path("b/x.csv")]) == ["a/x", "b/x"]


def test_files_and_a_column_combine():
    shutil.copy("all.csv", "more.csv")
    assert batch("all.csv more.csv --by cell --pooled p.csv --out done --summary done") == 0
    names = [f"{file}/r{n}" for file in ("all", "more") for n in (2, 3, 10)]
    assert list(dict.fromkeys(row["part"] for row in read("p.csv"))) == names
    assert read("done/all.csv") == read("done/more.csv")
    assert len(read("done/more-summary-r10.csv")) == 10


def test_a_frame_is_divided_and_saved_clusters_are_applied_to_every_part():
    x, y = np.array(region(2)).T
    halves = analyse_series({"x": x, "y": y, "odd": np.arange(300) % 2 == 1}, by="odd").parts
    assert [(part.name, part.points) for part in halves] == [("false", 150), ("true", 150)]
    assert batch("cells/r2.csv --project first.gridlens") == 0
    first, _, last = analyse_series("cells", apply="first.gridlens").parts
    assert (first.clusters, last.clusters) == (2, 2)
    assert first.share_clustered > 0.9 and 0.15 < last.share_clustered <= 0.2
