"""A filter as a value and as text, such as `mag > 2`. The text is parsed, and never evaluated."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from gridlens.engine.messages import GridLensError

VALUES_TAKEN = {"<": 1, "<=": 1, ">": 1, ">=": 1, "between": 2, "in": None}  # None: any number
MISSING = ""  # as a value of `in`

_SYMBOLS = {"==": "=", "<>": "!=", "≠": "!=", "≤": "<=", "≥": ">="}
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
# A quote opens only at the start of a word, so that O'Hare needs none. Doubled, it is itself.
_QUOTED = re.compile(r"""(?<![^\s,(\[<>=≠≤≥])(?:"(?:[^"]|"")*+"|'(?:[^']|'')*+'|`[^`]*`|“[^”]*”)""")
_SYMBOL = re.compile(r"[<>=!]=|<>|[<>=≠≤≥]")
_WORDS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\sis\s+(?P<no>not\s+)?(?:missing|empty|null)$",
        r"\s(?P<no>not\s+)?between\s",
        r"\s(?P<no>not\s+)?in\s*(?=[(\[].*[)\]]$)",
        r"\s(?P<no>not\s+)?in\s",
    )
]
_AND, _COMMA = re.compile(r"\sand\s", re.IGNORECASE), re.compile(",")
_PLAIN = re.compile(r"""[^"'`“,<>=!≠≤≥]+""")
_LIMIT_FIRST = re.compile(r"[-+.\d][-.:\d ]*[<>≤≥]=?\s*[^\W\d]")  # as in 2 < mag
_KEYWORD = re.compile(r"\b(?:is|not|in|between|and)\b", re.IGNORECASE)


@dataclass(frozen=True)
class Filter:
    """Keeps the rows whose cell passes a test or, `negated`, exactly the others."""

    column: int | str  # of the table: an index from 0, or a name
    test: str
    values: tuple[str, ...]  # as they were written; the column's type gives them their meaning
    negated: bool = False

    def __post_init__(self) -> None:
        count = VALUES_TAKEN.get(self.test, 0)
        if (
            not self.values
            or count not in (None, len(self.values))
            or (self.negated and count == 1)
        ):
            raise GridLensError("A filter needs a column, a test and its values.")

    def map_columns(self, convert: Callable[[int | str], int | str]) -> Filter:
        return replace(self, column=convert(self.column))

    def text(self, names: tuple[str, ...] = ()) -> str:
        """What `parse_filter` reads back. An index is given by its name, or else as #1 and on."""
        column = self.column
        if isinstance(column, int):
            column = names[column] if names else f"#{column + 1}"
        name, no = _quoted(column), "not " * self.negated
        name = f'"{name}"' if _LIMIT_FIRST.match(f"{name} < x") else name
        values = [_quoted(value) for value in self.values]
        if self.test == "between":
            return f"{name} {no}between {values[0]} and {values[1]}"
        if self.test != "in":
            return f"{name} {self.test} {values[0]}"
        if self.values == (MISSING,):
            return f"{name} is {no}missing"
        if len(values) == 1:
            return f"{name} {'!' * self.negated}= {values[0]}"
        return f"{name} {no}in ({', '.join(values)})"


def parse_filter(text: str) -> tuple[Filter, ...]:
    """One condition. A chain such as `1 < x <= 2` makes two filters."""
    if not isinstance(text, str):
        raise _unreadable(repr(text))
    text = text.strip()
    # Marks and words are looked for outside quotes only.
    bare = _QUOTED.sub(lambda found: "_" * len(found[0]), text)

    def word(start: int, stop: int) -> str:
        piece = text[start:stop].strip()
        if _QUOTED.fullmatch(piece):
            return piece[1:-1].replace(2 * piece[0], piece[0]) if piece[0] in "\"'" else piece[1:-1]
        if not piece or piece[0] in '"`“':
            raise _unreadable(text)
        return piece

    def split(mark: re.Pattern[str], start: int, stop: int) -> tuple[str, ...]:
        cuts = [start, *(at for one in mark.finditer(bare, start, stop) for at in one.span()), stop]
        return tuple(map(word, cuts[::2], cuts[1::2], strict=False))

    if symbols := [_SYMBOLS.get(one, one) for one in _SYMBOL.findall(bare)]:
        words = split(_SYMBOL, 0, len(text))
        if len(symbols) == 1:
            if symbols[0] in _MIRRORED and _LIMIT_FIRST.match(bare):
                return (Filter(words[1], _MIRRORED[symbols[0]], words[:1]),)
            test = symbols[0] if symbols[0] in _MIRRORED else "in"
            return (Filter(words[0], test, words[1:], symbols[0] == "!="),)
        one_way = len(symbols) == 2 and {one[0] for one in symbols} in ({"<"}, {">"})
        if not one_way or re.search(r"\d\s+(and|or|&+|\|+)\s", bare, re.IGNORECASE):
            raise GridLensError(
                "{text} is more than one condition. Give each as a filter of its own, "
                "or put quotes round a name or value that holds <, > or =.",
                text=repr(text[:80]),
            )
        return (
            Filter(words[1], _MIRRORED[symbols[0]], words[:1]),
            Filter(words[1], symbols[1], words[2:]),
        )
    for kind, pattern in enumerate(_WORDS):
        if found := pattern.search(bare):
            start, stop = found.end() + (kind == 2), len(text) - (kind == 2)
            values = split(_AND if kind == 1 else _COMMA, start, stop) if kind else (MISSING,)
            if kind != 1 or len(values) == 2:
                test = "between" if kind == 1 else "in"
                return (Filter(word(0, found.start()), test, values, bool(found["no"])),)
            break
    raise _unreadable(text)


def _quoted(text: str) -> str:
    plain = _PLAIN.fullmatch(text) and text == text.strip() and text.isprintable()
    return text if plain and not _KEYWORD.search(text) else '"' + text.replace('"', '""') + '"'


def _unreadable(text: str) -> GridLensError:
    return GridLensError(
        "{text} is not a condition. Write one such as: mag > 2, kind in (a, b), "
        "day between 2024-05-01 and 2024-05-31, or depth is not missing.",
        text=repr(text[:80]),
    )
