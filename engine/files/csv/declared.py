"""ARFF, PLY and PCD: text whose header declares the columns. Each becomes a plain table."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from gridlens.engine.files.columns import csv_record
from gridlens.engine.files.source import BLOCK_BYTES, Source
from gridlens.engine.messages import GridLensError

_ARFF = re.compile(
    r"(?:[ \t]*(?:%.*)?\r?\n)*[ \t]*@relation\b(?s:.*?)^[ \t]*@data\s*?\n", re.I | re.M
)
_PLY = re.compile(r"ply\s+format ascii(?s:.*?)^end_header\s*?\n", re.M)
_PCD = re.compile(r"(?:(?:#|VERSION).*\n)*FIELDS (?s:.*?)^DATA ascii\s*?\n", re.M)
_QUOTED = re.compile(rb"""(?m)(?:^|(?<=,))[ \t]*(['"])((?:\\.|(?!\1)[^\\\n])*)\1""")


class Declared(NamedTuple):
    format: str
    names: list[str]
    separator: str
    size: int  # of the header, in bytes
    before: int = 0  # lines between it and the rows
    rows: int | None = None  # where lines of another kind follow them

    def text(self, source: Source, chunks: Iterable[bytes]) -> Iterator[bytes]:
        """The table alone. Blank lines replace the header, so that rows keep their line numbers."""
        yield b"\n" * (source.read(0, self.size).count(b"\n") + self.before - 1)
        names = [
            csv_record([name])[:-1] if re.search(r'[,"\s]', name) else name for name in self.names
        ]
        yield (self.separator.join(names) + "\n").encode()
        seen, end = 0, None if self.rows is None else self.before + self.rows
        for block in _whole_lines(chunks, self.size):
            if end is None:
                yield _QUOTED.sub(_requoted, block) if b"'" in block or b"\\" in block else block
            elif seen < end:
                lines = block.splitlines(keepends=True)
                yield b"".join(lines[max(self.before - seen, 0) : end - seen])
                seen += len(lines)
        if end is not None and seen < end:
            raise GridLensError(
                "The header promises {count:,} points, but the file ends before that.",
                count=self.rows,
            )


def _whole_lines(chunks: Iterable[bytes], skipped: int) -> Iterator[bytes]:
    rest = b""
    for chunk in chunks:
        block, end, rest = (rest + chunk[skipped:]).rpartition(b"\n")
        skipped = 0
        yield block + end
    yield rest


def _requoted(cell: re.Match[bytes]) -> bytes:
    return b'"' + re.sub(rb"""\\(['"\\%])""", rb"\1", cell[2]).replace(b'"', b'""') + b'"'


def find_declared(source: Source) -> Declared | None:
    head = source.read(0, BLOCK_BYTES).decode(errors="ignore")
    if found := _ARFF.match(head):
        if re.match(r"(?:\s|%.*\n)*\{", head[found.end() :]):
            raise GridLensError(
                "This ARFF file is sparse, which is not read. Save it as a full one."
            )
        pattern = r"""(?im)^[ \t]*@attribute\s+(?:'(.*?)'|"(.*?)"|([^\s{]+))"""
        names = ["".join(name) for name in re.findall(pattern, found[0])]
        return Declared("ARFF", names, ",", len(found[0].encode()))
    if found := _PLY.match(head):
        before = 0
        for element in re.split(r"(?m)^element\s+", found[0])[1:]:
            if counted := re.match(r"(\S+)\s+(\d{1,12})", element):
                if counted[1] == "vertex":
                    names = re.findall(r"(?m)^property .*?(\S+)\s*$", element)
                    return Declared(
                        "PLY", names, " ", len(found[0].encode()), before, int(counted[2])
                    )
                before += int(counted[2])
    if found := _PCD.match(head):
        stated = {
            key: values for key, *values in map(str.split, filter(str.strip, found[0].splitlines()))
        }
        fields = stated["FIELDS"]
        counts = [int(n) if re.fullmatch("[0-9]{1,4}", n) else 1 for n in stated.get("COUNT", [])]
        pairs = zip(fields, counts + [1] * len(fields), strict=False)
        names = [name + f"_{at}" * (count > 1) for name, count in pairs for at in range(count)]
        points = re.search(r"(?m)^POINTS (\d{1,12})", found[0])
        return Declared(
            "PCD", names, " ", len(found[0].encode()), 0, int(points[1]) if points else None
        )
    return None
