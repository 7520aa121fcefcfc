"""Sniff how a text is written: its encoding and its separator."""

import codecs
from collections.abc import Iterable, Iterator

from gridlens.engine.files.csv.tokenizer import split
from gridlens.engine.files.options import DETECTED_ENCODINGS, SEPARATORS, Ambiguous, ReadOptions
from gridlens.engine.files.sniffing import LONGEST_TITLE, FirstLines, is_comment
from gridlens.engine.files.source import BLOCK_BYTES, Source

_PREFERENCE = ("tab", "semicolon", "bar", "comma", "spaces")
_FIRST_LOOK = 1 << 13  # bytes; more are read only if these hold too few rows of numbers
_COMMENT_WEIGHT = 0.1  # comments run much longer than titles
_MOST_LINES = 60_000  # that are looked at, below those that the options set aside


def sniff_separator(head: bytes, final: bool, options: ReadOptions) -> tuple[str, FirstLines]:
    """The separator's name, and the lines under it. `final` says that `head` is the whole text."""
    names, size = [options.separator] if options.separator else _PREFERENCE, _FIRST_LOOK
    most = _MOST_LINES + (options.skip or 0)
    while True:
        part, whole = head[:size], size >= len(head)
        present = [name for name in names if SEPARATORS[name].encode() in part]
        found, inside_a_record = {}, False
        for name in dict.fromkeys([*present, names[-1]]):
            cells = split(part, SEPARATORS[name], final and whole)
            lines = [cells.record(record) for record in range(min(len(cells.widths), most))]
            found[name] = FirstLines(lines, options, name == "spaces")
            # A long quoted cell must not pass for lines of a table under another separator.
            inside_a_record |= not found[name].enough and cells.records.starts[-1] < size / 2
        name = max(found, key=lambda name: found[name].score())
        best = found[name]
        seen = sum(_COMMENT_WEIGHT if is_comment(line) else 1 for line in best.lines[best.skip :])
        if whole or (not inside_a_record and (best.enough or seen > LONGEST_TITLE)):
            return name, best
        size *= 4


def detect_encoding(source: Source) -> str:
    import chardet

    # ASCII reads alike in most encodings, so the sample starts at the block where it ends.
    plain = source.ascii == source.size
    sample = source.read(0, 4096) if plain else source.read(source.ascii, 2 * BLOCK_BYTES)
    choices = ("ascii", *DETECTED_ENCODINGS)
    found = chardet.detect(sample, max_bytes=2 * BLOCK_BYTES, include_encodings=choices)["encoding"]
    if found is None:
        raise Ambiguous("The file is not text. Save it as CSV, xlsx or Parquet.")
    return "utf-8" if found == "ascii" else found


def codec_name(encoding: str) -> str:
    try:
        "1..2".encode(encoding)  # refuses codecs that are not for plain text, such as zip and idna
        return codecs.lookup(encoding).name
    except (LookupError, ValueError):
        raise Ambiguous(
            "{name} is not an encoding. Try utf-8 or cp1252.", name=repr(encoding)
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
            "Line {line:,} is not {encoding} text. Choose another encoding.",
            line=line,
            encoding=encoding,
        ) from None
