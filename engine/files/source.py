"""The private copy of a user's file, which keeps it as it was until export."""

import codecs
import gzip
import hashlib
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path
from typing import IO

from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.limits import require_rows_about
from gridlens.engine.files.options import CHOICE_LABELS, DETECTED_ENCODINGS, Ambiguous, ReadOptions
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

BLOCK_BYTES = 1 << 21
_IN_MEMORY = 1 << 25


class Kind(Enum):
    """Where a table came from."""

    TEXT = auto()
    PASTED = auto()
    WORKBOOK = auto()
    PARQUET = auto()
    MADE = auto()

    @property
    def typed(self) -> bool:
        """Whether its cells had types. The copy then has quotes around text, and only there."""
        return self not in (Kind.TEXT, Kind.PASTED)

    def describe(self, reading: ReadOptions) -> str:
        if self is Kind.MADE:
            return tr("Generated data")
        if self is Kind.PARQUET:
            return "Parquet"
        if self is Kind.WORKBOOK:
            parts = [tr("Sheet {sheet}", sheet=reading.sheet)]
        else:
            parts = [
                reading.encoding or tr("Pasted"),
                tr("separator: {name}", name=tr(CHOICE_LABELS[str(reading.separator)]).lower()),
                tr("decimal point") if reading.decimal == "point" else tr("decimal comma"),
            ]
        if reading.skip:
            parts.append(tr("lines set aside: {count:,}", count=reading.skip))
        if reading.header == 0:
            parts.append(tr("no header"))
        elif reading.header != 1:
            parts.append(tr("{count} header lines", count=reading.header))
        return " · ".join(parts)


def unreadable(path: Path, error: OSError) -> GridLensError:
    cause = error.strerror or error
    return GridLensError(tr("{path} could not be read: {cause}.", path=path, cause=cause))


def _no_room() -> GridLensError:
    return GridLensError(
        tr(
            "There is no room for a working copy of the table in {folder}. "
            "Free some space, or set TMPDIR to another folder.",
            folder=tempfile.gettempdir(),
        )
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
            self._finalise()

    def read(self, offset: int, size: int) -> bytes:
        with self._lock:
            if self.file.closed:
                raise GridLensError(tr("The table has been closed. Open it again."))
            self.file.seek(offset)
            return self.file.read(size)

    def chunks(self, stage: str, progress: Progress) -> Iterator[bytes]:
        for offset in range(0, self.size, BLOCK_BYTES):
            progress.report(stage, offset / self.size)
            yield self.read(offset, BLOCK_BYTES)


def copy_of(path: Path, progress: Progress) -> tuple[Source, str]:
    """Copy a file, and give the SHA-256 of its bytes."""
    digest, size = hashlib.sha256(), path.stat().st_size
    if size > _IN_MEMORY and size > shutil.disk_usage(tempfile.gettempdir()).free:
        raise _no_room()

    def chunks() -> Iterator[bytes]:
        with path.open("rb") as file, ThreadPoolExecutor(1) as hasher:
            while chunk := file.read(BLOCK_BYTES):
                progress.report(tr("Reading the file"), file.tell() / size if size else None)
                hashed = hasher.submit(digest.update, chunk)
                yield chunk
                hashed.result()

    return Source(chunks()), digest.hexdigest()


def unpacked(packed: Source, name: str, progress: Progress) -> Iterator[bytes]:
    packed.file.seek(0)
    lines = 0
    with gzip.GzipFile(fileobj=packed.file, mode="rb") as file:
        while chunk := file.read(BLOCK_BYTES):
            done = packed.file.tell() / packed.size
            progress.report(tr("Unpacking the file"), done)
            lines += chunk.count(b"\n")
            require_rows_about(int(lines / max(done, 0.01)), name)  # the start can mislead
            yield chunk


def detect_encoding(source: Source) -> str:
    import chardet

    # ASCII reads alike in most encodings, so the sample starts at the block where it ends.
    plain = source.ascii == source.size
    sample = source.read(0, 4096) if plain else source.read(source.ascii, 2 * BLOCK_BYTES)
    choices = ("ascii", *DETECTED_ENCODINGS)
    found = chardet.detect(sample, max_bytes=2 * BLOCK_BYTES, include_encodings=choices)["encoding"]
    if found is None:
        raise Ambiguous(tr("The file is not text. Save it as CSV, xlsx or Parquet."))
    return "utf-8" if found == "ascii" else found


def codec_name(encoding: str) -> str:
    try:
        "1..2".encode(encoding)  # refuses codecs that are not for plain text, such as zip and idna
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise Ambiguous(
            tr("{name} is not an encoding. Try utf-8 or cp1252.", name=repr(encoding))
        ) from None


def as_utf8(chunks: Iterable[bytes], encoding: str, final: bool = True) -> Iterator[bytes]:
    decoder, line = codecs.getincrementaldecoder(encoding)(), 1
    try:
        for chunk in chunks:
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text.encode()
        yield decoder.decode(b"", final).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object[: error.start].count(b"\n")
        raise Ambiguous(
            tr(
                "Line {line:,} is not {encoding} text. Choose another encoding.",
                line=line,
                encoding=encoding,
            )
        ) from None
