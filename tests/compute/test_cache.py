import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from gridlens.engine.compute import cache

PROGRAM = """
import numpy as np
from gridlens.engine.compute.kernel import COMPILATIONS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.counting_sort import sort_members

members = sort_members(np.array([1, 0, 1], np.int32), np.array([1, 2]), Progress())
assert members.points.tolist() == [1, 0, 2]
print(COMPILATIONS.started)
"""


def compilations(folder, **variables):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder), **variables}
    return int(subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment))


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [lambda content: content[:40], flip_a_byte])
def test_a_damaged_cache_costs_one_compilation_and_is_mended(tmp_path, damage):
    assert compilations(tmp_path) > 0
    for file in tmp_path.rglob("*.nbc"):
        file.write_bytes(damage(file.read_bytes()))
    assert compilations(tmp_path) > 0
    assert compilations(tmp_path) == 0


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert compilations(tmp_path / "file" / "cache") > 0


def test_shipped_kernels_are_used_and_new_ones_go_to_the_cache_of_the_user(tmp_path):
    shipped, user = tmp_path / "bundle" / "kernels", tmp_path / "user"
    assert compilations(shipped.parent) > 0
    assert compilations(user, GRIDLENS_KERNELS=str(shipped)) == 0 and not user.exists()
    for file in shipped.rglob("*.nbc"):
        file.unlink()
    assert compilations(user, GRIDLENS_KERNELS=str(shipped)) > 0
    assert not list(shipped.rglob("*.nbc")) and list(user.rglob("*.nbc"))


def test_kernels_serve_every_release_of_macos_but_one_processor(monkeypatch):
    def key(*target):
        codegen = cache.cpu_target.target_context.codegen()
        monkeypatch.setattr(codegen, "magic_tuple", lambda: target)
        return cache._hash()

    usual = key("arm64-apple-darwin24.6.0", "generic", "")
    assert usual == key("arm64-apple-darwin25.1.0", "generic", "")
    assert usual != key("arm64-apple-darwin24.6.0", "apple-m2", "")


CALLER = """
from gridlens.engine.compute.kernel import kernel
{statement}

@kernel
def answer():
    return {callee}()
"""
CALLEE = """
from gridlens.engine.compute.kernel import inline
from gridlens.engine.trial.constant import VALUE

@inline
def value():
    return VALUE
"""


@pytest.mark.parametrize(
    ("statement", "callee"),
    [
        ("from gridlens.engine.trial.callee import value", "value"),
        ("from gridlens.engine.trial import callee", "callee.value"),
        ("import gridlens.engine.trial.callee as other", "other.value"),
        ("from . import callee", "callee.value"),
    ],
)
def test_a_kernel_is_compiled_again_when_a_file_two_imports_away_changes(
    tmp_path, statement, callee
):
    engine = tmp_path / "gridlens" / "engine"
    shutil.copytree(Path(cache.__file__).parent, engine / "compute")
    (engine / "trial").mkdir()
    for package in engine.parent, engine, engine / "trial":
        (package / "__init__.py").touch()
    (engine / "trial" / "caller.py").write_text(CALLER.format(statement=statement, callee=callee))
    (engine / "trial" / "callee.py").write_text(CALLEE)
    program = "from gridlens.engine.trial.caller import answer; print(answer())"
    command = [sys.executable, "-B", "-c", program]
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(tmp_path / "cache")}
    for value in 1, 2:
        (engine / "trial" / "constant.py").write_text(f"VALUE = {value}")
        assert int(subprocess.check_output(command, env=environment, cwd=tmp_path)) == value


def test_only_long_unused_folders_of_other_versions_are_pruned(tmp_path):
    kernels = tmp_path / "kernels"
    old, recent = (kernels / f"spatial.counting_sort-{digit * 16}" for digit in "01")
    removed, foreign = kernels / f"no.such.module-{'0' * 16}", kernels / "my-notes"
    current = kernels / cache._folder_name("gridlens.engine.spatial.binning")
    for folder in old, recent, removed, foreign, current:
        folder.mkdir(parents=True)
        if folder != recent:
            os.utime(folder, (1e9, 1e9))
    compilations(tmp_path)
    assert not old.exists() and not removed.exists()
    assert recent.exists() and foreign.exists() and current.exists()


def test_loading_a_kernel_marks_its_folder_as_used(tmp_path):
    compilations(tmp_path)
    (folder,) = (tmp_path / "kernels").glob("spatial.counting_sort-*")
    os.utime(folder, (1e9, 1e9))
    assert compilations(tmp_path) == 0
    assert folder.stat().st_mtime > 1e9
