"""Find the table in the first lines of a text: its separator, its header and its first row."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from gridlens.engine.tables.cells import split
from gridlens.engine.tables.limits import require_width
from gridlens.engine.tables.names import is_unit, unique
from gridlens.engine.tables.numerals import is_missing, is_number, is_numeric
from gridlens.engine.tables.reading import SEPARATORS, Reading

_PREFERENCE = ("tab", "semicolon", "bar", "comma", "spaces")
_FIRST_LOOK = 1 << 13  # bytes; more are read only if these hold too few rows of numbers
_ENOUGH_ROWS = 12
_JUDGED = 50  # columns that have a say in which lines are rows

Line = list[str]


@dataclass(frozen=True)
class Layout:
    separator: str  # by name
    top: list[Line]  # the lines above the first row: titles, then the header
    header: int
    width: int
    named_line: int | None  # which line of `top` holds the names
    unnamed: int = 0  # leading columns that the header leaves out, as R writes row names

    @property
    def skip(self) -> int:
        return len(self.top) - self.header

    @property
    def header_cells(self) -> Line:
        cells = [""] * self.unnamed + ([] if self.named_line is None else self.top[self.named_line])
        return (cells + [""] * self.width)[: self.width]

    @property
    def names(self) -> tuple[str, ...]:
        cells = [" ".join(cell.split()) for cell in _uncommented(self.header_cells, ",")]
        return tuple(unique([cell or f"column {at}" for at, cell in enumerate(cells, 1)]))


def _is_comment(line: Line) -> bool:
    return bool(line) and line[0].startswith(("#", "%", "//"))


def _uncommented(line: Line, separator: str) -> Line:
    if not line or not line[0].startswith(("#", "//")):
        return line
    first = line[0].lstrip("#/ ")
    return line[1:] if separator == "spaces" and not first else [first or line[0], *line[1:]]


def _filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line)


@lru_cache(maxsize=4096)
def _is_text(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell))


class _Trial:
    """The first lines, cut up by one separator."""

    def __init__(self, head: bytes, final: bool, separator: str, skip: int) -> None:
        cells = split(head, SEPARATORS[separator], final)
        self.separator = separator
        self.lines = [cells.record(record) for record in range(len(cells.widths))]
        filled = [line for line in self.lines[skip:] if _filled(line)]
        filled = [line for line in filled if not _is_comment(line)] or filled
        numbered = [line for line in filled if any(map(is_number, line[: _JUDGED * 20]))] or filled
        late = numbered[len(numbered) // 3 :][-100:]  # clear of titles and metadata
        widths = Counter(map(len, late))
        self.width = max(widths, key=lambda width: (widths[width], width), default=0)
        self.rows = [line for line in late if len(line) == self.width]
        last = filled[len(filled) // 3 :][-100:]
        self.evenness = sum(len(line) == self.width for line in last) / max(len(last), 1)
        self.numeric: list[int] = []
        for column, texts in enumerate(zip(*self.rows, strict=True)):
            if len(self.numeric) < _JUDGED and is_numeric(texts):
                self.numeric.append(column)

    def count(self, line: Line) -> tuple[int, int]:
        """The numbers and the texts that a line has in the columns of numbers."""
        cells = [line[column] for column in self.numeric if column < len(line)]
        return sum(map(is_number, cells)), sum(map(_is_text, cells))

    def score(self) -> tuple[float, ...]:
        lines = (_uncommented(line, self.separator) for line in self.lines)
        headed = any(len(line) == self.width > 1 and all(map(_is_text, line[1:])) for line in lines)
        cells = [cell for line in self.rows for cell in line[:_JUDGED]]
        share = 1 - sum(map(_is_text, cells)) / max(len(cells), 1)
        # Spaces also cut names and dates into words and numbers, so they must do better to win.
        plausible = self.separator != "spaces" or headed or share == 1
        return min(len(self.numeric), 2), self.width > 1, headed, plausible, self.evenness, share

    def has_labels(self, line: Line) -> bool:
        """Whether a line's numbers are names: years, or the 0, 1, 2 that pandas writes."""
        columns = [at for at in self.numeric if at < len(line) and is_number(line[at])]
        if len(columns) < 2 or not all(re.fullmatch(r"\d{1,4}", line[at]) for at in columns):
            return False
        labels = [int(line[at]) for at in columns]
        below = [row[at] for row in self.rows if row is not line for at in columns]
        if all(1900 <= a < b <= 2100 for a, b in pairwise(labels)):
            return not any(re.fullmatch(r"(18|19|20|21)\d\d([.,]\d*)?", cell) for cell in below)
        counted = labels == list(range(len(labels)))
        return counted and bool(below) and not any(re.fullmatch(r"-?\d+", cell) for cell in below)

    def first_row(self, skip: int) -> int:
        """Find a sound row, then take in the damaged rows above it."""
        lines = self.lines
        filled = [at for at in range(skip, len(lines)) if _filled(lines[at])]
        if not self.numeric:  # the first line of the usual width is then the header
            return next((at + 1 for at in filled if len(lines[at]) == self.width), skip)
        counts = sorted(self.count(row) for row in self.rows)
        usual, texts = counts[len(counts) // 2]
        first = next(
            at
            for at in filled
            if len(lines[at]) == self.width
            and self.count(lines[at])[0] >= usual
            and self.count(lines[at])[1] <= texts
        )
        if self.has_labels(lines[first]):
            return first + 1
        for at in reversed(range(skip, first)):
            line = lines[at]
            numbers, texts = self.count(line)
            topmost = at <= filled[0]
            if not _filled(line) or (_is_comment(line) and _is_text(line[0]) and numbers < usual):
                continue
            if self.separator == "spaces" and len(line) != self.width and any(map(_is_text, line)):
                break
            if texts and (texts > numbers or self.has_labels(line)):
                break
            if topmost and not any(re.search(r"\d[.,]\d", cell) for cell in line):
                if texts or (_filled(line) == 1 < self.width and len(line) != self.width):
                    break
                if not numbers and any(map(_is_text, line)):
                    break
            first = at
        return first

    def fits(self, line: Line) -> bool:
        """Whether a line could name the columns."""
        if _is_comment(line) or self.separator == "spaces":
            width = len(_uncommented(line, self.separator))
            return width == self.width or bool(self.unnamed(line))
        return _filled(line) > 1 or (len(line) == self.width and _filled(line[1:]) > 0)

    def unnamed(self, line: Line) -> int:
        if len(line) != self.width - 1 or len(line) < 2 or _is_comment(line):
            return 0
        labels = [row[0] for row in self.rows]
        if len(set(labels)) < len(labels) or not any(row[-1].strip() for row in self.rows):
            return 0
        if all(re.fullmatch(r"\d{1,18}", label) for label in labels):
            return int(len(labels) > 2 and all(int(a) < int(b) for a, b in pairwise(labels)))
        return int(all(map(_is_text, labels)))

    def header_lines(self, skip: int, first: int) -> range:
        lines = self.lines
        above = [at for at in range(skip, first) if _filled(lines[at])]
        plain = [at for at in above if not _is_comment(lines[at])]
        for last in [*plain[-1:], *above[-1:]]:
            if self.fits(lines[last]) or self.width == 1:
                start = last
                while start - 1 in plain[-10:] and self.fits(lines[start - 1]):
                    if len(lines[start - 1]) != len(lines[last]):
                        break
                    start -= 1
                return range(_best_names(lines, range(start, last + 1)), last + 1)
        return range(first, first)


def _best_names(lines: Sequence[Line], header: range) -> int:
    """The header line that tells most columns apart, rather than giving their groups or units."""

    def merit(at: int) -> tuple[int, int]:
        names = {cell.strip() for cell in lines[at]} - {""}
        return len(names) - sum(map(is_unit, names)), at

    return max(header, key=merit)


def _best_trial(head: bytes, final: bool, reading: Reading) -> _Trial:
    separators = [reading.separator] if reading.separator else _PREFERENCE
    skip, size = reading.skip or 0, _FIRST_LOOK
    while True:
        part, whole = head[:size], size >= len(head)
        present = [name for name in separators if SEPARATORS[name].encode() in part]
        trials = [
            _Trial(part, final and whole, name, skip + (reading.header or 0))
            for name in dict.fromkeys([*present, separators[-1]])
        ]
        best = max(trials, key=_Trial.score)
        if whole or (len(best.numeric) > 1 and len(best.rows) >= _ENOUGH_ROWS):
            return best
        size *= 4


def find_layout(head: bytes, final: bool, reading: Reading) -> Layout:
    """Fill in what `reading` leaves open. `final` says that `head` is the whole text."""
    trial = _best_trial(head, final, reading)
    lines, skip = trial.lines, reading.skip or 0
    if reading.skip is not None and reading.header is not None:
        header = range(skip, skip + reading.header)
    else:
        header = trial.header_lines(skip, trial.first_row(skip))
        if reading.header is not None:
            start = header.start if header else max(header.start - reading.header, 0)
            start = min(start, max(header.stop - reading.header, 0)) if reading.header else start
            header = range(start, start + reading.header)
        elif reading.skip is not None and header:
            header = range(skip, header.stop)
    header = range(min(header.start, len(lines)), min(header.stop, len(lines)))
    named_line = _best_names(lines, header) if header else None
    top, width, unnamed = lines[: header.stop], trial.width, 0
    if named_line is not None:
        if trial.separator == "spaces":
            top[named_line] = _uncommented(top[named_line], "spaces")
        unnamed = trial.unnamed(top[named_line])
        named = len(top[named_line]) + unnamed
        trailing = not any(_filled(row[named:]) for row in trial.rows)
        width = max(width, named) if trailing else named
    require_width(width)
    return Layout(trial.separator, top, len(header), width, named_line, unnamed)
