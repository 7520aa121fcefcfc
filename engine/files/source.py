"""What a reader is given: a private copy of the user's file, and the request with its limits."""

import gzip
import hashlib
import mmap
import re
import shutil
import tempfile
import threading
import weakref
import zipfile
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.files.formats import HEAD_BYTES, TEXT, ZIP, Format, format_of
from gridlens.engine.files.options import Ambiguous, ReadOptions
from gridlens.engine.files.table import Header
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError

MAX_ROWS, MAX_WIDTH, MAX_ROW_BYTES = 1_000_000_000, 100_000, 1 << 24
BLOCK_BYTES = 1 << 21
PREVIEW_ROWS = 100
PACKED_FRAME = "data:application/vnd.apache.arrow.stream;base64,"  # starts a frame saved as text
_IN_MEMORY = 1 << 25
_BYTES_PER_ROW = 64  # the least that clustering two columns takes
_PRIVATE_PATH = re.compile(r"[^\s'\"]*\.gridlens-[\w-]+[/\\]")
_GZIP = b"\x1f\x8b"
_LOOK = HEAD_BYTES  # from which a text's rows are estimated
SHAPEFILE_PARTS = (".shx", ".dbf", ".prj", ".cpg")


def unreadable(path: Path, error: OSError) -> GridLensError:
    cause = error.strerror or error
    return GridLensError("{path} could not be read: {cause}.", path=path, cause=cause)


def _no_room() -> GridLensError:
    return GridLensError(
        "There is no room for a working copy of the table in {folder}. "
        "Free some space, or set TMPDIR to another folder.",
        folder=tempfile.gettempdir(),
    )


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # a full disk fails the last flush too
        file.close()


class Source:
    """Bytes in memory, or beyond a size in a file with no name, so nothing outlives the process."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self.file = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._finalise = weakref.finalize(self, _discard, self.file)
        self._lock = threading.Lock()
        self._view: bytes | mmap.mmap | None = None
        self.size = 0
        self.ascii = 0  # the first so many bytes are plain ASCII
        try:
            for chunk in chunks:
                self._append(chunk)
        except BaseException:
            self.close()
            raise

    def _append(self, chunk: bytes) -> None:
        if self.ascii == self.size and chunk.isascii():
            self.ascii += len(chunk)
        self.size += len(chunk)
        try:
            self.file.write(chunk)
            self.file.flush()
        except OSError as error:
            raise _no_room() from error

    def close(self) -> None:
        with self._lock:
            self._view = None
            self._finalise()

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            if self.file.closed:
                raise GridLensError("The table has been closed. Open it again.")
            self.file.seek(offset)
            return self.file.read(size)

    def view(self) -> bytes | mmap.mmap:
        """All the bytes, for a library that reads them in any order."""
        if (view := self._view) is None:
            view = self.read(0, self.size if self.size <= _IN_MEMORY else 0)
            self._view = view = view or mmap.mmap(self.file.fileno(), 0, access=mmap.ACCESS_READ)
        return view

    @property
    def is_zip(self) -> bool:
        return self.read(0, len(ZIP)) == ZIP

    def members(self) -> list[zipfile.ZipInfo]:
        return zipfile.ZipFile(self.file).infolist() if self.is_zip else []

    def unpacked_size(self) -> int:
        return sum(member.file_size for member in self.members()) or self.size

    def chunks(self, stage: str, progress: Progress) -> Iterator[bytes]:
        for offset in range(0, self.size, BLOCK_BYTES):
            progress.report(stage, offset / self.size)
            yield self.read(offset, BLOCK_BYTES)


@dataclass
class ReadRequest:
    """A reader notes its findings here, so that a preview can show them if a later step fails."""

    name: str
    options: ReadOptions
    progress: Progress
    brief: bool = False  # the first rows are enough
    whole: bool = True  # false once `keep` has cut the input short
    sheets: tuple[str, ...] = ()  # the tables that the file offers
    path: Path | None = None
    format: Format = TEXT
    header: Header | None = None
    first_rows: list[list[str]] = field(default_factory=list)

    def damaged(self, error: BaseException) -> GridLensError:
        return GridLensError(
            "{name} is damaged or cut short ({cause}). Save or download it again.",
            cause=" ".join(_PRIVATE_PATH.sub("", str(error)).split())[:200] or type(error).__name__,
            name=self.name,
        )

    def keep(self, chunks: Iterable[bytes]) -> Source:
        def first() -> Iterator[bytes]:
            size, text = 0, True  # other formats cannot be read in part
            for chunk in chunks:
                text = text if size else format_of(chunk[:HEAD_BYTES]) is TEXT
                if text and size >= MAX_ROW_BYTES // 4:
                    self.whole = False
                    return
                size += len(chunk)
                yield chunk

        return Source(first() if self.brief else chunks)

    def require_size(self, rows: int, columns: int) -> None:
        if not rows or not columns:
            raise Ambiguous("{name} has no rows of data.", name=self.name)
        require_width(columns)
        self.require_rows(rows)

    def require_rows(self, count: int) -> None:
        if count > MAX_ROWS:
            raise GridLensError(
                "{name} has more than {limit:,} rows, which is the limit. Split the file.",
                name=self.name,
                limit=MAX_ROWS,
            )
        self.require_memory(count * _BYTES_PER_ROW)

    def require_memory(self, size: int) -> None:
        require_memory(size, tr("Reading {name}", name=self.name))

    def take_as(self, found: Format, source: Source) -> None:
        self.format = found
        self.require_memory(found.memory and found.memory * source.unpacked_size())

    def _require_room(self, found: Format | str, size: int, copied: int = 0) -> None:
        self.require_memory(0 if isinstance(found, str) else found.memory * size)
        if size > _IN_MEMORY and size - copied > shutil.disk_usage(tempfile.gettempdir()).free:
            raise _no_room()

    def copy(self, path: Path) -> tuple[Source, str]:
        """Copy a file, unpacked if it is gzipped, and give the SHA-256 of its bytes.

        Of a format that is not read, only as much is copied as tells its name.
        """
        digest, size = hashlib.sha256(), path.stat().st_size
        if path.is_file():  # a pipe can be read only once
            with path.open("rb") as file:
                head = file.read(_LOOK)
                if _is_unread(found := format_of(head)):
                    return Source([head]), ""
                if found is TEXT and not head.startswith(_GZIP):
                    file.seek(0 if self.brief else size // 2)
                    if self.brief:
                        return self.keep(iter(lambda: file.read(_LOOK), b"")), ""
                    fewest = min(head.count(b"\n"), file.read(_LOOK).count(b"\n"))
                    self.require_rows(size * fewest // _LOOK * 3 // 4)  # allowing for its error
            self._require_room(found, size)

        def chunks() -> Iterator[bytes]:
            with path.open("rb") as file, ThreadPoolExecutor(1) as hasher:
                while chunk := file.read(BLOCK_BYTES):
                    self.progress.report(
                        tr("Reading the file"), file.tell() / size if size else None
                    )
                    hashed = hasher.submit(digest.update, chunk)
                    yield chunk
                    hashed.result()

        source = Source(chunks())
        _hash_files(digest, companions(path).values(), self.progress)
        packed = source.read(0, 2) == _GZIP
        return self.keep(self._unpacked(source)) if packed else source, digest.hexdigest()

    def _unpacked(self, packed: Source) -> Iterator[bytes]:
        """A file that would pass a limit is refused as soon as its start shows that."""
        packed.file.seek(0)
        size = lines = row = 0
        with gzip.GzipFile(fileobj=packed.file, mode="rb") as file:
            chunk = file.read(BLOCK_BYTES)
            found = format_of(chunk[:HEAD_BYTES])
            while chunk:
                yield chunk
                if _is_unread(found):
                    return
                done = packed.file.tell() / packed.size
                self.progress.report(tr("Unpacking the file"), done)
                ahead = max(1, 0.75 / max(done, 0.01))  # the start can mislead
                size += len(chunk)
                self._require_room(found, int(size * ahead), size)
                if found is TEXT:
                    lines += chunk.count(b"\n")
                    row = 0 if b"\n" in chunk or b"\r" in chunk else row + len(chunk)
                    self.require_rows(int(lines * ahead))
                    if row > 4 * MAX_ROW_BYTES:  # in any encoding
                        raise endless_row(lines + 1)
                chunk = file.read(BLOCK_BYTES)


def _is_unread(found: Format | str) -> bool:
    return isinstance(found, str) and found != "ZIP"  # which its members decide


def endless_row(line: int) -> Ambiguous:
    return Ambiguous(
        "Line {line:,} starts a row longer than {limit} MB, which is the limit. "
        "Look for a quote that is never closed.",
        line=line,
        limit=MAX_ROW_BYTES >> 20,
    )


def require_width(count: int, limit: int | None = None) -> None:
    if count > (limit := limit or MAX_WIDTH):
        raise GridLensError(
            "The table has {count:,} columns, and the limit is {limit:,}. "
            "Put each point in a row of its own.",
            count=count,
            limit=limit,
        )


def companions(path: Path | None) -> dict[str, Path]:
    """The files that belong to this one, by how their names end after its stem."""
    endings = {
        ".shp": SHAPEFILE_PARTS,
        ".gpkg": (".gpkg-wal",),
    }  # the latter while a GIS has it open
    if path is None:
        return {}
    return {
        ending: own
        for ending in endings.get(path.suffix.lower(), ())
        for own in (path.with_suffix(ending.upper()), path.with_suffix(ending))
        if own.is_file()
    }


def _hash_files(digest: hashlib._Hash, paths: Iterable[Path], progress: Progress) -> None:
    for path in paths:
        with path.open("rb") as file:
            while chunk := file.read(1 << 22):
                progress.report(tr("Checking the data file"))
                digest.update(chunk)


def file_digest(path: Path, progress: Progress = UNWATCHED) -> str:
    """As `Table.digest`, for any file."""
    digest = hashlib.sha256()
    try:
        _hash_files(digest, [path, *companions(path).values()], progress)
    except OSError as error:
        raise unreadable(path, error) from error
    return digest.hexdigest()
