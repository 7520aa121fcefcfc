"""Numbers as people write them."""

import math
import re
import unicodedata
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

_MISSING = frozenset(
    {"", "-", "--", "---", ".", "?", "—", "na", "n/a", "n.a.", "<na>", "null", "none", "\\n", "nat"}
    | {"missing", "#n/a", "#nv", "#div/0!", "#value!", "#ref!", "#num!", "#name?", "#null!"}
    | {sign + word for sign in ("", "+", "-") for word in ("nan", "inf", "infinity", "∞")}
)
_TYPED = str.maketrans({"−": "-", "–": "-", "’": "'"})
_EITHER = re.compile(r"[+-]?[1-9]\d{0,2}[.,]\d{3}")


def _pattern(mark: str, groups: str, bare_end: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}([{groups}])\d{{3}}(?:\1\d{{3}})*"
    number = rf"(?:{grouped}|\d+)(?:{mark}\d+|{bare_end})?|{mark}\d+"
    return re.compile(rf"[+-]?(?:{number})(?:[eE][+-]?\d+|[dD][+-]\d+)?", re.ASCII)


_NUMBER = {".": _pattern(r"\.", ", '", r"\."), ",": _pattern(",", ". '", "")}
DMS, HMS = "d:m:s", "h:m:s"  # the units of columns in which 12 30 15 and 12:30:15 are angles
_PART = r"(\d{1,3}(?:[.,]\d+)?)"
_ANGLE = re.compile(
    rf"([-+NSEW]?) *{_PART} *([°dh:]?)"
    rf"(?:(?<!\d) *{_PART} *['m:]?(?:(?<!\d) *{_PART} *(?:[\"s]|'')?)?)?"
    r" *([NSEW]?)",
    re.ASCII,
)
_LETTERS = frozenset("NSEWd")  # plain ASCII with none of them is no angle
_SIGNS = {
    "º": "°",
    "˚": "°",
    "度": "°",
    "deg": "°",
    "′": "'",
    "´": "'",
    "分": "'",
    "″": '"',
    "”": '"',
}
_SIGNS |= {"秒": '"', "北纬": "N", "南纬": "S", "东经": "E", "西经": "W", "北緯": "N", "南緯": "S"}
_SIGNS |= {"東経": "E", "西経": "W", "с.ш.": "N", "ю.ш.": "S", "в.д.": "E", "з.д.": "W"}
_SIGN = re.compile("|".join(map(re.escape, _SIGNS)))


def _tidy(text: str, unit: str = "") -> str:
    if not text.isascii():
        wide = (
            unicodedata.normalize("NFKC", c) if c > "\uff00" or c.isspace() else c for c in text
        )
        text = "".join(wide).translate(_TYPED)
    text = text.strip()
    return text.removesuffix(unit).removesuffix("°").strip() or text


def _angle(text: str, mark: str, unit: str) -> float | None:
    """The degrees in 52°30'15"N, W 13.4°, 0.47W or -0°30'. South and west are negative."""
    if text.isascii() and unit not in (DMS, HMS) and _LETTERS.isdisjoint(text):
        return None
    text = _SIGN.sub(lambda sign: _SIGNS[sign[0]], text.translate(_TYPED)).strip()
    found = _ANGLE.fullmatch(text.replace("\xa0", " "))
    if not found or (found[1] and found[6]):
        return None
    sign, parts = (
        found[1] or found[6],
        [one.replace(mark, ".") for one in found.group(2, 4, 5) if one],
    )
    lettered = sign.isalpha() and (len(parts) > 1 or not parts[0].isdigit())  # N12 is a name
    if not (found[3] == "°" or lettered or unit in (DMS, HMS)):
        return None
    if found[3] == "°" and text[-1].isdigit() and len(parts) == 2 and parts[1].isdigit():
        return None  # 52°30 is also written for 52.30
    if not all(map(str.isdigit, parts[:-1])) or (mark == "," and "." in text) or "," in parts[-1]:
        return None
    degrees, *smaller = map(float, parts)
    if any(part > 60 for part in smaller):
        return None
    degrees += sum(part / 60**place for place, part in enumerate(smaller, start=1))
    degrees *= 15 if found[3] == "h" or (unit == HMS and found[3] in ("", ":")) else 1
    return -degrees if sign in ("-", "S", "W") else degrees


def is_missing(text: str) -> bool:
    return _tidy(text).lower() in _MISSING


def to_number(text: str, mark: str, unit: str = "") -> float | None:
    """The value under a decimal mark, NaN if it is missing, and None if the text is no number."""
    whole, text = text, _tidy(text, unit)
    found = _NUMBER[mark].fullmatch(text)
    if not found:
        return math.nan if text.lower() in _MISSING else _angle(whole, mark, unit)
    digits = text.replace(found[1], "") if found[1] else text
    value = float(digits.replace(",", ".").lower().replace("d", "e"))
    return value if math.isfinite(value) else math.nan


def is_number(text: str, unit: str = "") -> bool:
    """Whether it is one under either decimal mark."""
    plain = _tidy(text, unit)
    return any(
        _NUMBER[mark].fullmatch(plain) or _angle(text, mark, unit) is not None for mark in ".,"
    )


def is_numeric(texts: Iterable[str], unit: str = "") -> bool:
    """Whether at least half of the cells that hold something are numbers."""
    filled = [is_number(text, unit) for text in texts if not is_missing(text)]
    return 0 < len(filled) <= 2 * sum(filled)


def could_be_either(text: str, unit: str = "") -> bool:
    """Whether, like 1,234, it has a different value under each decimal mark."""
    return bool(_EITHER.fullmatch(_tidy(text, unit)))


def exact_number(mark: str) -> str:
    """A pattern for numbers that a float holds, as against codes like 007 and very long ids."""
    whole, exponent = "-?(0|[1-9][0-9]{0,14})", "([0-9]{1,2}|[12][0-8][0-9])"
    return f"{whole}([{mark}][0-9]{{1,20}}([eE][+-]?{exponent})?|[eE][+-]{exponent})?"


@dataclass(frozen=True)
class Convention:
    """A table's decimal mark, and the marks that leave a number like 1,234 in doubt."""

    mark: str
    doubts: Sequence[str]  # for each column

    def in_doubt(self, text: str, column: int, unit: str) -> bool:
        return any(mark in text for mark in self.doubts[column]) and could_be_either(text, unit)

    @classmethod
    def find(
        cls, columns: Sequence[Sequence[str]], units: Sequence[str], separator: str
    ) -> Convention:
        """Choose the mark that most cells call for. Columns that are not numeric come empty."""
        votes = {
            mark: [_votes(texts, unit, mark) for texts, unit in zip(columns, units, strict=True)]
            for mark in ".,"
        }
        points, commas = sum(votes["."]), sum(votes[","])
        # Semicolons are what spreadsheets write where the comma is the decimal mark.
        hinted = separator == ";" and any("," in text for texts in columns for text in texts)
        mark = "," if commas > points or (hinted and not points) else "."
        doubts = []
        for texts, own in zip(columns, votes[mark], strict=True):
            if own or (separator == "," and mark == "." and points):
                doubts.append("")
            elif mark == ",":
                doubts.append(".")
            else:
                # 950 beside 3.944. Semicolons alone come from where dots group thousands.
                shape = r"\s*\d+\s*" if separator == ";" else r"\s*-?[1-9]\d\d\s*"
                whole = not points and any(re.fullmatch(shape, text) for text in texts)
                doubts.append(".," if whole else ",")
        return cls(mark, doubts)


def _votes(texts: Sequence[str], unit: str, mark: str) -> int:
    """Count the cells that are numbers under this mark alone."""
    other = "," if mark == "." else "."
    return sum(
        to_number(text, other, unit) is None and to_number(text, mark, unit) is not None
        for text in texts
        if mark in text or other in text or not text.isascii()
    )
