"""Find the table in the first lines of a text: its separator, its header and its first row."""

from dataclasses import dataclass

from gridlens.engine.files.limits import require_width
from gridlens.engine.files.names import unique
from gridlens.engine.files.options import MAX_HEADER, SEPARATORS, Ambiguous, ReadOptions
from gridlens.engine.files.trial import Line, Trial, best_names, filled, is_comment
from gridlens.engine.language import tr

_PREFERENCE = ("tab", "semicolon", "bar", "comma", "spaces")
_FIRST_LOOK = 1 << 13  # bytes; more are read only if these hold too few rows of numbers
_ENOUGH_ROWS = 12
_LONGEST_TITLE = 3000  # lines
_COMMENT_WEIGHT = 0.1  # comments run much longer than titles


@dataclass(frozen=True)
class Layout:
    separator: str  # by name
    top: list[Line]  # the lines above the first row: titles, then the header
    header: int
    width: int
    named_line: int | None  # which line of `top` holds the names
    unnamed: int = 0  # leading columns that the header leaves out

    @classmethod
    def under(cls, names: Line) -> "Layout":
        """Of text that we made ourselves."""
        return cls("comma", [names], 1, len(names), 0)

    @property
    def skip(self) -> int:
        return len(self.top) - self.header

    @property
    def header_cells(self) -> Line:
        cells = [""] * self.unnamed + ([] if self.named_line is None else self.top[self.named_line])
        return (cells + [""] * self.width)[: self.width]

    @property
    def names(self) -> tuple[str, ...]:
        cells = [" ".join(cell.split()) for cell in self.header_cells]
        cells[:1] = [cell.lstrip("#/ ") or cell for cell in cells[:1]]  # a header in a comment
        return tuple(unique([cell or f"column {at}" for at, cell in enumerate(cells, 1)]))


def _best_trial(head: bytes, final: bool, reading: ReadOptions) -> Trial:
    separators = [reading.separator] if reading.separator else _PREFERENCE
    skip, size = (reading.skip or 0) + (reading.header or 0), _FIRST_LOOK
    while True:
        part, whole = head[:size], size >= len(head)
        present = [name for name in separators if SEPARATORS[name].encode() in part]
        trials = [
            Trial(part, final and whole, name, skip)
            for name in dict.fromkeys([*present, separators[-1]])
        ]
        best = max(trials, key=Trial.score)
        found = len(best.numeric) > 1 and len(best.rows) >= _ENOUGH_ROWS
        seen = sum(_COMMENT_WEIGHT if is_comment(line) else 1 for line in best.lines[skip:])
        if found or whole or seen > _LONGEST_TITLE:
            return best
        size *= 4


def _header(trial: Trial, reading: ReadOptions) -> range:
    skip, count = reading.skip, reading.header
    if skip is not None and count is not None:
        return range(skip, skip + count)
    found = trial.header_lines(skip or 0, trial.first_row(skip or 0))
    if skip is not None:
        return range(max(skip, found.stop - MAX_HEADER), found.stop) if found else range(skip, skip)
    if count is None:
        return found
    # Lines that were taken for titles join the header before any row does.
    start = min(found.start, max(found.stop - count, 0))
    return range(start, start + count)


def find_layout(head: bytes, final: bool, reading: ReadOptions) -> Layout:
    """Fill in what `reading` leaves open. `final` says that `head` is the whole text."""
    trial = _best_trial(head, final, reading)
    header = _header(trial, reading)
    top = trial.lines[: header.stop]
    if len(top) < header.stop and not final:
        raise Ambiguous(tr("Only {count:,} lines can be set aside in this file.", count=len(top)))
    header = range(min(header.start, len(top)), len(top))
    width, unnamed = trial.width, 0
    named_line = best_names(top, header) if header else None
    if named_line is not None:
        top[named_line] = trial.names_in(top[named_line])
        unnamed = trial.unnamed(top[named_line])
        named = len(top[named_line]) + unnamed
        spare = not any(filled(row[named:]) for row in trial.rows)  # after a trailing separator
        width = max(width, named) if spare and trial.evenness > 0.9 else max(named, 1)
    require_width(width)
    return Layout(trial.separator, top, len(header), width, named_line, unnamed)
