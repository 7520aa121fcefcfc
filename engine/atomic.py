"""Replace a file only once its successor is whole, and clear up after runs that were killed."""

import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from errno import EACCES, EISDIR
from pathlib import Path
from typing import BinaryIO

from gridlens.engine.messages import GridLensError

_LEFTOVER = re.compile(r"\.gridlens-(\d{1,9})-[0-9a-f]{12}(\.[^.]*)?")


def _new_name() -> str:
    return f".gridlens-{os.getpid()}-{secrets.token_hex(6)}"


def sweep(folder: Path | None = None) -> None:
    """Remove what dead processes left in a folder, by default the one for temporary files."""
    with suppress(OSError):
        for path in (folder or Path(tempfile.gettempdir())).glob(".gridlens-*"):
            import psutil

            found = _LEFTOVER.fullmatch(path.name)
            if found and not psutil.pid_exists(int(found[1])):
                shutil.rmtree(path, ignore_errors=True)
                with suppress(OSError):
                    path.unlink()


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A private folder, for libraries that work on named files."""
    sweep()
    folder = Path(tempfile.gettempdir(), _new_name())
    folder.mkdir(0o700)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def _naming_a_lock(target: Path) -> Iterator[None]:
    """Windows says only "Access is denied" of a file that another program holds."""
    try:
        yield
    except PermissionError as error:
        if sys.platform != "win32":
            raise
        raise GridLensError(
            "{path} is open in another program, such as Excel, or is protected. "
            "Close it there, or choose another name.",
            path=target,
        ) from error


@contextmanager
def _replacing(target: Path, suffix: str) -> Iterator[Path]:
    earlier = target.stat() if target.exists() else None
    if earlier and not os.access(target, os.W_OK):
        raise OSError(EACCES, os.strerror(EACCES))
    if earlier:
        with _naming_a_lock(target):
            os.close(os.open(target, os.O_WRONLY))  # so that a long write is not in vain
    sweep(target.parent)
    temporary = target.with_name(_new_name() + suffix)
    temporary.touch(0o600 if earlier else 0o666, exist_ok=False)
    try:
        yield temporary
        with temporary.open("rb+") as written:
            os.fsync(written.fileno())
        if earlier:
            if sys.platform != "win32":
                with suppress(OSError):
                    os.chown(temporary, -1, earlier.st_gid)
                    os.chown(temporary, earlier.st_uid, -1)
            with suppress(OSError):  # some drives have no permissions
                temporary.chmod(earlier.st_mode)
        with _naming_a_lock(target):
            temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)


@contextmanager
def atomic_path(path: Path | str) -> Iterator[Path]:
    """Give a path with the same suffix to write to. It becomes `path` if the block succeeds."""
    path = Path(path)
    try:
        if path.is_dir():
            raise OSError(EISDIR, os.strerror(EISDIR))
        if path.exists() and not path.is_file():  # a pipe or a device must not be replaced
            yield path
        else:
            with _replacing(Path(os.path.realpath(path)), path.suffix) as temporary:
                yield temporary
    except OSError as error:
        cause = error.strerror or error
        raise GridLensError(
            "{path} could not be written: {cause}.", path=path, cause=cause
        ) from error


@contextmanager
def atomic_file(path: Path | str) -> Iterator[BinaryIO]:
    with atomic_path(path) as temporary, temporary.open("wb") as file:
        yield file
