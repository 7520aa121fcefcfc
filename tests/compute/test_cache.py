import os
import subprocess
import sys

import pytest

PROGRAM = """
import numpy as np
from gridlens.engine.compute.compiling import COMPILATIONS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.spatial.counting_sort import find_members

members = find_members(np.array([1, 0, 1], np.int32), 2, Progress())
assert members.points.tolist() == [1, 0, 2]
print(COMPILATIONS.started)
"""


def compilations(folder):
    environment = {**os.environ, "NUMBA_CACHE_DIR": str(folder)}
    return int(subprocess.check_output([sys.executable, "-c", PROGRAM], env=environment))


def flip_a_byte(content):
    middle = len(content) // 2
    return content[:middle] + bytes([content[middle] ^ 0xFF]) + content[middle + 1 :]


@pytest.mark.parametrize(("files", "damage"), [("*.nbi", lambda c: c[:40]), ("*.nbc", flip_a_byte)])
def test_a_damaged_cache_costs_one_compilation_and_is_mended(tmp_path, files, damage):
    assert compilations(tmp_path) > 0
    for file in tmp_path.rglob(files):
        file.write_bytes(damage(file.read_bytes()))
    assert compilations(tmp_path) > 0
    assert compilations(tmp_path) == 0


def test_kernels_run_where_no_cache_can_be_written(tmp_path):
    (tmp_path / "file").touch()
    assert compilations(tmp_path / "file" / "cache") > 0
