"""Full disks, kills, cancels and too little memory lose nothing and leave nothing behind."""

import os
import stat
import subprocess
import sys
import tempfile
from contextlib import contextmanager

import psutil
import pytest

from gridlens.engine import memory
from gridlens.engine.atomic import atomic_file, atomic_path, scratch_folder
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.files import source
from gridlens.engine.files.csv import reader
from gridlens.engine.files.read import read_table
from gridlens.engine.messages import GridLensError

linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and permissions")
formats = pytest.mark.parametrize("suffix", [".csv", ".csv.gz", ".xlsx", ".parquet"])
TEXT = "x,y\n" + "".join(f"{row * 0.37},{row % 17}\n" for row in range(300))


@pytest.fixture(autouse=True)
def temporary(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("temporary")
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    yield folder
    assert not list(folder.iterdir())


@contextmanager
def limited(kind, limit):
    process = psutil.Process()
    before = process.rlimit(kind)
    process.rlimit(kind, (limit, before[1]))
    try:
        yield
    finally:
        process.rlimit(kind, before)


class CancelledAfter(Progress):
    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    def check(self):
        self.checks -= 1
        if self.checks < 0:
            self.cancel()
        super().check()


def names_in(folder):
    return sorted(path.name for path in folder.iterdir())


@linux
@formats
@pytest.mark.parametrize("room", [100, 1000])
def test_a_full_disk_leaves_the_earlier_file(suffix, room, open_text, export, tmp_path):
    table = open_text(TEXT)
    path = export(table, "out" + suffix)
    path.write_text("earlier")
    with pytest.raises(GridLensError, match="too large"), limited(psutil.RLIMIT_FSIZE, room):
        export(table, path.name)
    assert path.read_text() == "earlier"
    assert names_in(tmp_path) == ["in.csv", path.name]


@formats
def test_a_cancel_at_any_point_leaves_the_earlier_file(suffix, open_text, export, tmp_path):
    table, counter = open_text(TEXT), CancelledAfter(10**6)
    path = export(table, "out" + suffix, progress=counter)
    checks = 10**6 - counter.checks
    for done in (0, checks // 2, checks - 3, checks - 1):
        path.write_text("earlier")
        with pytest.raises(Cancelled):
            export(table, path.name, progress=CancelledAfter(done))
        assert path.read_text() == "earlier"
        assert names_in(tmp_path) == ["in.csv", path.name]


@formats
def test_loading_can_be_cancelled(suffix, open_text, export):
    path = export(open_text(TEXT), "out" + suffix)
    with pytest.raises(Cancelled):
        read_table(path, progress=CancelledAfter(1))


@linux
def test_what_a_kill_leaves_is_private_and_gone_after_the_next_write(tmp_path, temporary):
    for name in "ab":
        (tmp_path / name).write_text("earlier")
    script = """
import os
from gridlens.engine.atomic import atomic_file, atomic_path, scratch_folder
with atomic_file("a") as file, atomic_path("b") as path, scratch_folder() as folder:
    file.write(bytes(100_000)), path.write_text("half"), (folder / "copy").write_text("rows")
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", script], cwd=tmp_path).returncode == -9
    assert [(tmp_path / name).read_text() for name in "ab"] == ["earlier"] * 2
    left = [*tmp_path.glob(".*"), *temporary.iterdir()]
    assert [stat.S_IMODE(path.stat().st_mode) for path in left] == [0o600, 0o600, 0o700]
    with scratch_folder() as mine, atomic_file(tmp_path / "a"), scratch_folder():
        assert mine.exists()
    assert names_in(tmp_path) == ["a", "b"]


@linux
@pytest.mark.parametrize("writer", [atomic_file, atomic_path])
def test_permissions_and_links_survive(writer, tmp_path):
    target, link, plain, new = (tmp_path / name for name in ("target", "link", "plain", "new"))
    target.write_text("earlier")
    target.chmod(0o640)
    link.symlink_to(target)
    plain.touch()
    for path in (link, new):
        with writer(path):
            pass
    assert link.is_symlink()
    assert (target.read_text(), stat.S_IMODE(target.stat().st_mode)) == ("", 0o640)
    assert new.stat().st_mode == plain.stat().st_mode


@linux
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with os.fdopen(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        with atomic_file(pipe) as file:
            file.write(b"rows")
        assert reader.read() == b"rows"


def test_impossible_paths_get_a_plain_message(open_text, export, tmp_path):
    for name in ("missing/out.csv", "."):
        with pytest.raises(GridLensError, match="could not be written"):
            export(open_text(TEXT), name)
        with pytest.raises(GridLensError, match="could not be read"):
            read_table(tmp_path / name)


@linux
def test_a_large_working_copy_has_no_name_and_needs_room(open_text, temporary, monkeypatch):
    monkeypatch.setattr(source, "_IN_MEMORY", 100)
    table = open_text(TEXT)
    assert not names_in(temporary)
    with pytest.raises(GridLensError, match="no room"), limited(psutil.RLIMIT_FSIZE, 1000):
        read_table(table.source)
    table.close()
    with pytest.raises(GridLensError, match="closed"):
        table.rows([0])


@pytest.mark.parametrize(
    ("module", "limit", "cause"),
    [(source, "MAX_ROWS", "more than 2 rows"), (source, "MAX_WIDTH", "the limit is 2")],
)
def test_a_table_past_a_limit_is_refused(module, limit, cause, open_text, monkeypatch):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(GridLensError, match=cause):
        open_text("1,2,3\n" * 4)


def test_an_endless_row_is_refused(open_text, tiny_blocks, monkeypatch):
    monkeypatch.setattr(reader, "MAX_ROW_BYTES", 64)
    with pytest.raises(GridLensError, match="Line 302 starts a row longer"):
        open_text(TEXT + '"' + TEXT)


@linux
def test_a_file_too_large_for_the_address_space_is_refused_unread(tmp_path):
    path, progress = tmp_path / "huge.csv", Progress()
    with path.open("wb") as file:  # sparse: only the parts that are sampled take room
        for offset in (0, 1 << 28):
            file.seek(offset)
            file.write(b"1,2\n" * 100_000)
        file.truncate(1 << 29)
    limit = psutil.Process().memory_info().vms + (1 << 30)
    with pytest.raises(GridLensError, match="MB of memory"), limited(psutil.RLIMIT_AS, limit):
        read_table(path, progress=progress)
    assert not progress.stage


@pytest.mark.parametrize(
    ("membership", "folder", "limit", "usage", "cached"),
    [
        ("0::/box/job", "box", "memory.max", "memory.current", "inactive_file"),
        (
            *("4:memory:/box/job", "memory/box"),
            *("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
        ),
    ],
)
def test_a_containers_limit_counts_and_its_file_cache_is_free(
    membership, folder, limit, usage, cached, tmp_path, monkeypatch
):
    (group := tmp_path / folder).mkdir(parents=True)
    (tmp_path / "membership").write_text(f"3:cpu:/other\n{membership}\n")
    for name, text in (
        (limit, "50000000"),
        (usage, "45000000"),
        ("memory.stat", f"{cached} 20000000"),
    ):
        (group / name).write_text(text + "\n")
    monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
    monkeypatch.setattr(memory, "_GROUPS", tmp_path)
    memory.require_memory(25_000_000, "This")
    with pytest.raises(GridLensError, match="This needs about 26 MB of memory, and 25 MB is free"):
        memory.require_memory(26_000_000, "This")
