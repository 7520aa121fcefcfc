"""Find a table among lines of cells, from a text or a sheet: its header, first row and footer."""

import math
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import pairwise, takewhile

from gridlens.engine.files.columns import text_of
from gridlens.engine.files.guess import names_an_axis
from gridlens.engine.files.names import is_unit
from gridlens.engine.files.numerals import is_missing, is_number, is_numeric
from gridlens.engine.files.options import MAX_HEADER, Ambiguous, ReadOptions
from gridlens.engine.files.source import require_width
from gridlens.engine.files.table import Header, Table
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice

Line = list[str]

LONGEST_TITLE = 3000  # lines
SECOND_HEAD = 60  # lines from the end of one table to the rows of the next
_JUDGED = 50  # columns that have a say in which lines are rows
_LONGEST_HEADER, _LONGEST_FOOTER = 10, 20
_TOTALS = re.compile(
    r"(grand )?totals?|sum|summe|gesamt|mean|average|totaal|totale|итого|[合总總][计計]",
    re.IGNORECASE,
)
_COMMENT_MARKS = ("#", "%", "//")
_MEASUREMENT = re.compile(r"\s*[-+−]?\d[\d ]*[.,°]\d|\s*[-+−]?\d+ ")  # whatever follows it


def filled(line: Line) -> int:
    return sum(bool(cell.strip()) for cell in line)


def is_comment(line: Line) -> bool:
    return bool(line) and line[0].startswith(_COMMENT_MARKS) and not is_missing(line[0])


def is_remark(line: Line, width: int, labelled: bool) -> bool:
    """Whether a line among the rows is a comment. Ids such as #8 start rows too.

    Where rows are `labelled`, starting with text, so does `# 12 Main St,,`.
    """
    if not is_comment(line):
        return False
    if line[0] in _COMMENT_MARKS:
        return len(line) != width or not any(map(is_number, line))
    spaced = line[0].lstrip("#%/").startswith(" ")
    if any(map(is_number, line[1:])):
        return spaced and len(line) != width
    return len(line) != width or (spaced and not (labelled and any(map(is_missing, line[1:]))))


def _is_word(cell: str) -> bool:
    return not (is_number(cell) or is_missing(cell) or _MEASUREMENT.match(cell))


def _holds_units(line: Line) -> bool:
    return all(is_unit(cell) or not cell.strip("- ") for cell in line)


def second_table(lines: Sequence[Line]) -> bool:
    """Whether lines that follow a gap start a table: a title or two, names, and then numbers."""
    numbered = next((at for at, line in enumerate(lines) if any(map(is_number, line))), 0)
    named = (line for line in lines[:numbered][:3] if len(line) > 1 and not is_comment(line))
    rows = [line for line in lines[numbered : numbered + 2] if sum(map(is_number, line)) > 1]
    return len(rows) == 2 and any(
        len(line) == len(rows[0]) == len(rows[1]) and all(map(_is_word, line[1:])) for line in named
    )


def _first_table(lines: list[Line], skip: int) -> list[Line]:
    """Cut the lines before a second table, if the first names its axes."""
    named = rows = 0
    for at, line in enumerate(lines[skip:], skip):
        if rows > 2 and (not filled(line) or is_comment(line)):
            if second_table(
                [one for one in lines[at : at + SECOND_HEAD] if filled(one) and not is_comment(one)]
            ):
                return lines[:at]
        elif len(line) == named and rows <= 2:
            rows += sum(map(is_number, line[:_JUDGED])) > 1
        elif not rows and sum(map(names_an_axis, line[:_JUDGED])) > 1:
            named = len(line)
    return lines


def _as_names(line: Line) -> Line:
    """The names in a line cut at spaces: `# x (m) y (m)` has two."""
    names: Line = []
    for cell in line[1:] if line and line[0] in _COMMENT_MARKS else line:
        if names and cell.startswith(("(", "[")) and is_unit(cell):
            names[-1] += " " + cell
        else:
            names.append(cell)
    return names


def best_names(lines: Sequence[Line], header: range) -> int:
    """The header line that tells most columns apart, rather than giving their groups or units."""

    def merit(at: int) -> tuple[int, bool, int]:
        names = {cell.strip() for cell in lines[at][: 10 * _JUDGED]} - {""}
        return len(names) - sum(map(is_unit, names)), any(map(names_an_axis, names)), at

    return max(header, key=merit)


class FirstLines:
    """The start of a table, cut into cells. With `spaces`, runs of spaces did the cutting."""

    def __init__(self, lines: list[Line], options: ReadOptions, spaces: bool = False) -> None:
        self.lines = _first_table(lines, options.skip or 0)
        self._options, self._spaces = options, spaces
        self.skip = skip = (options.skip or 0) + (options.header or 0)
        used = [line for line in self.lines[skip:] if filled(line)]
        used = [line for line in used if not is_comment(line)] or used
        numbered = [line for line in used if any(map(is_number, line))] or used
        late = numbered[len(numbered) // 3 :][-100:]  # clear of titles and metadata
        widths = Counter(map(len, late))
        self.width = max(widths, key=lambda width: (widths[width], width), default=1)
        self.rows = [line for line in late if len(line) == self.width]
        last = used[len(used) // 3 :][-100:]
        self.evenness = sum(len(line) == self.width for line in last) / max(len(last), 1)
        self.numeric: list[int] = []
        for column, texts in enumerate(zip(*self.rows, strict=True)):
            if len(self.numeric) < _JUDGED and is_numeric(texts):
                self.numeric.append(column)
        self.labelled = 0 not in self.numeric
        self.enough = len(self.numeric) > 1 and len(self.rows) >= 12  # to judge by

    def _names_in(self, line: Line) -> Line:
        return _as_names(line) if self._spaces else line

    def _is_heading(self, line: Line) -> bool:
        """Whether a line has the table's width and holds names alone."""
        names = self._names_in(line)
        if len(names) != self.width:
            return False
        names = [name for name in names[:_JUDGED] if name.strip()]
        return len(names) > 1 and all(_is_word(n) and not re.search(r"\d[.,]\d", n) for n in names)

    def score(self) -> tuple[float, ...]:
        """How much the lines look like a table, to compare separators by."""
        headed = any(map(self._is_heading, self.lines)) and not all(
            map(self._is_heading, self.rows)
        )
        cells = [cell for line in self.rows for cell in line[:_JUDGED]]
        share = sum(is_number(cell) or is_missing(cell) for cell in cells) / max(len(cells), 1)
        # Spaces also cut addresses and dates into numbers, so they must do better to win.
        neat = headed and self.evenness > 0.9
        plain = neat and not self._spaces
        plausible = not self._spaces or headed or share == 1
        numeric = min(len(self.numeric), 2)
        return neat and numeric == 2, plain, numeric, headed, plausible, self.evenness, share

    def _count(self, line: Line) -> tuple[int, int]:
        """The numbers and the words that a line has in the columns of numbers."""
        cells = [line[column] for column in self.numeric if column < len(line)]
        return sum(map(is_number, cells)), sum(map(_is_word, cells))

    def _has_labels(self, line: Line) -> bool:
        """Whether a line's numbers are names: years, or the 0, 1, 2 that pandas writes."""
        columns = [at for at in self.numeric if at < len(line) and is_number(line[at])]
        if len(columns) < 2 or not all(re.fullmatch(r"\d{1,4}", line[at]) for at in columns):
            return False
        labels = [int(line[at]) for at in columns]
        below = [row[at] for row in self.rows if row is not line for at in columns]
        if all(1900 <= a < b <= 2100 for a, b in pairwise(labels)):
            alike = r"(18|19|20|21)\d\d([.,]\d*)?"
        else:
            alike = r"-?\d+" if labels == list(range(len(labels))) else ".*"
        return bool(below) and not any(re.fullmatch(alike, cell) for cell in below)

    def _is_above_rows(self, line: Line, before: Line) -> bool:
        """Whether a line is a header or a title, rather than a row that may be damaged."""
        numbers, words = self._count(line)
        if words > numbers or (self._spaces and len(line) != self.width and _is_word(line[0])):
            return True
        if self._is_heading(before) and not is_comment(before):
            return False
        if self._has_labels(line):
            return True
        if before or any(map(_MEASUREMENT.match, line)):
            return False
        return bool(words or len(line) == 1 < self.width or (not numbers and _is_word(line[0])))

    def _first_row(self, skip: int) -> int:
        """Find a sound row, then take in the damaged rows above it."""
        lines = self.lines
        used = [at for at in range(skip, len(lines)) if filled(lines[at])]
        full = [at for at in used if len(lines[at]) == self.width]
        if not self.numeric:
            units = takewhile(lambda at: _holds_units(lines[at]), full[1:-1])
            return max([*full[:1], *units], default=skip - 1) + 1
        usual, words = sorted(map(self._count, self.rows))[len(self.rows) // 2]
        # Metadata can look like a row, but not if the first names of axes come after it.
        headings = (at for at in full[:-1] if self._is_heading(lines[at]))
        start = next(headings, -1)
        start = start if start >= 0 and sum(map(names_an_axis, lines[start])) > 1 else -1
        counts = ((at, *self._count(lines[at])) for at in full if at > start)
        first = next((at for at, n, w in counts if n >= usual and w <= words), full[-1]) + 1
        for before, at in reversed(list(pairwise([-1, *(at for at in used if at < first)]))):
            line = lines[at]
            if is_comment(line) and (
                is_remark(line, self.width, self.labelled) or self._count(line)[1]
            ):
                continue
            if self._is_above_rows(line, lines[before] if before >= 0 else []):
                break
            first = at
        return first

    def _unnamed(self, names: Line) -> int:
        """1 if the header leaves out a first column of row names, as R writes them."""
        labels = [row[0] for row in self.rows]
        if len(names) != self.width - 1 or len(names) < 2 or is_comment(names):
            return 0
        if len(set(labels)) < len(labels) or not any(row[-1].strip() for row in self.rows):
            return 0
        if all(re.fullmatch(r"\d{1,18}", label) for label in labels):
            return int(len(labels) > 2 and all(int(a) < int(b) for a, b in pairwise(labels)))
        return int(all(map(_is_word, labels)))

    def _could_be_header(self, line: Line) -> bool:
        if is_comment(line):
            return len(self._names_in(line)) == self.width
        if self._spaces:
            return len(self._names_in(line)) == self.width or bool(self._unnamed(line))
        return filled(line) > 1 or (len(line) == self.width and filled(line[1:]) > 0)

    def _header_lines(self, skip: int, first: int) -> range:
        """The lines from the names down to the first row. Empty if there are no names."""
        lines = self.lines
        above = [at for at in range(skip, first) if filled(lines[at])][-_LONGEST_HEADER:]
        plain = [at for at in above if not is_comment(lines[at])]
        for last in [*plain[-1:], *above[-1:]]:
            if self._could_be_header(lines[last]) or self.width == 1:
                start, width = last, len(lines[last])
                while start - 1 in plain and len(lines[start - 1]) == width:
                    start -= 1
                stop = last + 1
                while stop in above and len(lines[stop]) == width:  # units in a comment
                    stop += 1
                return range(best_names(lines, range(start, last + 1)), stop)
        return range(first, first)

    def _header_range(self) -> range:
        skip, count = self._options.skip, self._options.header
        if skip is not None and count is not None:
            return range(skip, skip + count)
        found = self._header_lines(skip or 0, self._first_row(skip or 0))
        if skip is not None:
            stop = found.stop if found else skip
            return range(max(skip, stop - MAX_HEADER), stop)
        if count is None:
            return found
        # Lines that were taken for titles join the header before any row does.
        start = min(found.start, max(found.stop - count, 0))
        return range(start, start + count)

    def header(self, final: bool) -> Header:
        """Fill in what the options leave open. `final` says that no more lines follow."""
        header = self._header_range()
        top = self.lines[: header.stop]
        if len(top) < header.stop and not final:
            raise Ambiguous("Only {count:,} lines can be set aside in this file.", count=len(top))
        header = range(min(header.start, len(top)), len(top))
        width, unnamed = self.width, 0
        named_line = best_names(top, header) if header else None
        if named_line is not None:
            top[named_line] = self._names_in(top[named_line])
            unnamed = self._unnamed(top[named_line])
            named = len(top[named_line]) + unnamed
            spare = not any(filled(row[named:]) for row in self.rows)  # after a trailing separator
            width = max(width, named) if spare and self.evenness > 0.9 else max(named, 1)
        require_width(width)
        return Header(top, len(header), width, named_line, unnamed)


def review(table: Table, short_rows: int = 0, first_short: int = 0) -> None:
    """Set the footer of a table whose header was sniffed, and say what was taken for no row."""
    table.footer = _count_footer(table)
    table.notices = tuple(map(Notice, _remarks(table, short_rows, first_short)))


def _remarks(table: Table, short_rows: int, first_short: int) -> Iterator[str]:
    header = table.header
    above = ([*map(text_of, line[:_JUDGED])] for line in header.top[: header.skip])
    shapes = Counter(
        len(line) for line in above if not is_comment(line) and sum(map(is_number, line)) > 1
    )
    if table.given.skip is None and max(shapes.values(), default=0) > 2:
        yield tr(
            "Lines 1 to {line:,} were set aside, though some hold numbers. If they are a table, "
            "save it in a file of its own.",
            line=header.skip,
        )
    below = header.top[header.skip + 1 :]
    unitless = below and not any(is_unit(str(cell)) for line in below for cell in line)
    numbered = any(map(is_number, header.cells)) and not any(map(names_an_axis, table.names))
    if table.given.header is None and (unitless or numbered):
        yield tr(
            "Line {line:,} was read as part of the header. If it is a row, "
            "change the number of header lines.",
            line=len(header.top),
        )
    end = table.lines([table.row_count - table.footer])[0] if table.footer else math.inf
    if 0 < first_short < end:
        yield tr(
            "Rows with too few cells: {count:,}, the first on line {line:,}. "
            "Their last cells were taken to be empty.",
            count=short_rows,
            line=first_short,
        )
    if table.footer:
        yield tr("From line {line:,} on, rows hold totals or notes and are skipped.", line=end)


def _count_footer(table: Table) -> int:
    last = table.rows(range(max(table.row_count - _LONGEST_FOOTER, 1), table.row_count))
    footer = 0
    for count, row in enumerate(reversed(last), 1):
        label, *rest = [cell.strip(" :") for cell in row if not is_missing(cell)] or [""]
        if any(map(is_number, [label, *rest])) and not _TOTALS.fullmatch(label):
            break
        # A name whose coordinates are blank is a row like any other.
        if _TOTALS.fullmatch(label) or (label and _is_note(table, row)):
            footer = count
    return footer


def _is_note(table: Table, row: list[str]) -> bool:
    """Whether its only cell stands in a column of numbers."""
    [first] = table.rows([0])
    filled = [at for at, cell in enumerate(row) if cell.strip()]
    return len(filled) == 1 and is_number(first[filled[0]])
