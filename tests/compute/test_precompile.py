import os
import subprocess
import sys
from contextlib import suppress

import numpy as np
import psutil
import pytest

from gridlens.engine import precompile
from gridlens.engine.batch.command import main
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS

USE = f"""
import sys
from gridlens.engine.batch.command import main
from gridlens.engine.compute.kernel import COMPILATIONS

job = ["a.csv", "--quiet", "--out", "b.csv"]
for method in {list(CLUSTERERS)}:
    assert main([*job, "--method", method]) == 0
    assert "numba.np.arraymath" not in sys.modules, "numba's compiler is slow to import"
for method in {list(BOUNDARY_FINDERS)}:
    assert main([*job, "--boundary", method]) == 0
print(COMPILATIONS.started)
"""
BACKGROUND = """
import psutil
from gridlens.engine.precompile import compile_in_background

compile_in_background()
compile_in_background()
print(*(child.pid for child in psutil.Process().children()))
"""


def python(program, folder, **variables):
    command = [sys.executable, "-c", program]
    return subprocess.check_output(command, cwd=folder, env=os.environ | variables).split()


def test_after_compiling_ahead_no_method_compiles_and_nothing_runs_behind(tmp_path):
    with pytest.raises(SystemExit, match="0"):
        main(["--compile"])
    points = np.random.default_rng(1).normal([[0, 0], [8, 3]], 1, (700, 2, 2)).reshape(-1, 2)
    np.savetxt(tmp_path / "a.csv", points, "%.5f", ",", header="x,y", comments="")
    assert python(USE, tmp_path) == [b"0"]
    assert python(BACKGROUND, tmp_path) == []


def test_one_process_compiles_in_the_background_and_ends_with_the_program(tmp_path):
    (child,) = python(BACKGROUND, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))
    assert not psutil.pid_exists(int(child))


def test_the_background_ends_with_a_program_that_crashes(tmp_path):
    crash = BACKGROUND + "import os, sys; sys.stdout.flush(); os._exit(0)"
    (child,) = python(crash, tmp_path, NUMBA_CACHE_DIR=str(tmp_path))
    with suppress(psutil.NoSuchProcess):
        psutil.Process(int(child)).wait(300)
    assert not list(tmp_path.glob("kernels/complete-*"))


def test_nothing_is_compiled_ahead_where_it_cannot_be_kept(tmp_path, monkeypatch, capsys):
    (tmp_path / "file").touch()
    nowhere = str(tmp_path / "file" / "cache")
    assert python(BACKGROUND, tmp_path, NUMBA_CACHE_DIR=nowhere) == []
    monkeypatch.setattr("numba.config.CACHE_DIR", nowhere)
    assert precompile.compile_ahead() == 1
    assert "Nothing can be kept" in capsys.readouterr().err
