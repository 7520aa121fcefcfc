"""What the shells and the file system of Windows do differently."""

import os
import subprocess
import sys

import pytest
from analysis.labelled import blobs, write_csv

from gridlens.engine import GridLensError, analyse
from gridlens.engine.atomic import atomic_file
from gridlens.engine.batch.command import main
from gridlens.engine.recipe import as_command, command_line

QUICK = ["--method", "grpc", "--cells", "9"]
on_windows = pytest.mark.skipif(os.name != "nt", reason="needs Windows")


@pytest.fixture(autouse=True)
def two_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.csv", "b [1].csv"):
        write_csv(tmp_path / name, "x,y", blobs())


def test_wildcards_are_expanded_without_the_locks_of_excel(tmp_path):
    (tmp_path / "~$a.csv").touch()
    assert main(["*.csv", *QUICK, "--out", "all"]) == 0
    assert sorted(file.name for file in (tmp_path / "all").iterdir()) == ["a.csv", "b [1].csv"]
    assert main(["? [1].csv", *QUICK, "--out", "one"]) == 0
    assert [file.name for file in (tmp_path / "one").iterdir()] == ["b [1].csv"]


def test_a_wildcard_that_matches_nothing_is_named(capsys):
    assert main(["*.tsv", *QUICK, "--out", "none/"]) == 1
    assert "*.tsv" in capsys.readouterr().err


def test_single_quotes_that_cmd_leaves_on_a_path_are_not_part_of_it(tmp_path):
    assert main(["'a.csv'", *QUICK, "--out", "'done/{name}.parquet'"]) == 0
    assert (tmp_path / "done" / "a.parquet").read_bytes().startswith(b"PAR1")


@pytest.mark.parametrize("stream", ["stdout", "stderr"])
def test_a_closed_stream_does_not_stop_the_other_files(tmp_path, stream):
    program = "import sys; from gridlens.engine.batch.command import main; exit(main(sys.argv[1:]))"
    command = [sys.executable, "-c", program, "absent.csv", "*.csv", *QUICK, "--out", "done"]
    reader, writer = os.pipe()
    os.close(reader)
    assert subprocess.run(command, **{stream: writer}).returncode == 1
    os.close(writer)
    assert len(list((tmp_path / "done").iterdir())) == 2


@pytest.mark.parametrize("word", ['say "x"', "a`b", "$x", "%PATH%", "folder\\", "“x”"])
def test_a_command_names_its_shell_only_if_the_others_would_misread_it(word, monkeypatch):
    monkeypatch.setattr("gridlens.engine.recipe.POWERSHELL", True)
    plain = command_line([], {"columns": ("it's 5% (a|b)", "x")})
    assert plain == """gridlens-batch --columns "it's 5% (a|b)" x"""
    assert command_line([], {"weight": word}).endswith(f"'{word}' # for PowerShell 7.3 or later")


@on_windows
def test_cmd_runs_a_copied_command(tmp_path):
    path = write_csv(tmp_path / "R&D (new).csv", "a > b,it's ^y", blobs())
    with analyse(path, method="grpc", cells=9) as found:
        found.export("expected.csv")
        flags = as_command(found.dataset, found.result).removeprefix("gridlens-batch")
    program = "from gridlens.engine.batch.command import main; exit(main())"
    subprocess.run(f'"{sys.executable}" -c "{program}" {flags}', shell=True, check=True)
    written = tmp_path / "R&D (new)-clustered.csv"
    assert written.read_bytes() == (tmp_path / "expected.csv").read_bytes()


@on_windows
def test_a_file_that_excel_holds_is_named_before_anything_is_written(tmp_path):
    import _winapi as system

    others_may_read = 1
    access = system.GENERIC_READ | system.GENERIC_WRITE
    held = system.CreateFile("a.csv", access, others_may_read, 0, system.OPEN_EXISTING, 0, 0)
    with pytest.raises(GridLensError, match="open in another program"), atomic_file("a.csv"):
        pytest.fail("Writing began.")
    system.CloseHandle(held)


@on_windows
def test_a_file_that_is_opened_during_the_write_is_named_and_kept(tmp_path):
    before = (tmp_path / "a.csv").read_bytes()
    with pytest.raises(GridLensError, match="open in another program"), atomic_file("a.csv"):
        held = (tmp_path / "a.csv").open()
    held.close()
    assert (tmp_path / "a.csv").read_bytes() == before and len(list(tmp_path.iterdir())) == 2
