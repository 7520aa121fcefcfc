"""Plain text for figures: fonts that hold its characters, its width, and fitting it in."""

from collections.abc import Iterable
from functools import cache, lru_cache

from matplotlib.font_manager import FontProperties, fontManager, get_font
from matplotlib.textpath import text_to_path

FAMILY = "DejaVu Sans"  # it comes with matplotlib
POINT = 0.75  # for each of a figure's nominal pixels
_UNKNOWN = "\N{WHITE SQUARE}"


@cache
def _family_of(character: str) -> str | None:
    plain = (font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400)
    for font in sorted(plain, key=lambda f: (f.name != FAMILY, "Sans" not in f.name, f.name)):
        try:
            held = get_font(font.fname).get_char_index(ord(character))
        except (OSError, RuntimeError):  # removed since matplotlib listed it, or not scalable
            continue
        if held and not font.name.startswith("Last Resort"):
            return font.name
    return None


def printable(text: str) -> str:
    """One line, with a box for each character that no font on the system can draw."""
    words = " ".join(text.split())
    return "".join(one if one.isprintable() and _family_of(one) else _UNKNOWN for one in words)


def font_for(text: str, size: float) -> FontProperties:
    families: Iterable[str] = filter(None, map(_family_of, text))
    listed = [*dict.fromkeys([FAMILY, *families]), "sans-serif"]
    return FontProperties(family=listed, size=size * POINT)


@lru_cache(4096)
def width_of(text: str, size: float) -> float:
    text = printable(text)
    width = text_to_path.get_text_width_height_descent(text, font_for(text, size), ismath=False)[0]
    return float(width) / POINT


def _fitting(text: str, size: float, room: float) -> int:
    """How many characters fit."""
    count = min(len(text), 400)
    while count > 1 and (width := width_of(text[:count], size)) > room:
        count = max(min(int(count * room / width) + 1, count - 1), 1)
    return count


def elided(text: str, size: float, room: float) -> str:
    if _fitting(text, size, room) == len(text):
        return text
    return text[: _fitting(text, size, room - size)].rstrip() + "…"


def wrapped(text: str, size: float, room: float, lines: int) -> list[str]:
    """Break at spaces, or anywhere in a script that has none."""
    count = _fitting(text, size, room)
    if count == len(text) or lines == 1:
        return [elided(text, size, room)]
    space = text.rfind(" ", count * 2 // 3, count + 1)
    count = count if space < 0 else space
    return [text[:count], *wrapped(text[count:].lstrip(), size, room, lines - 1)]
