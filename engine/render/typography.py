"""matplotlib's style and fonts, for text in any script. Sizes are in pixels at 96 dpi."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, lru_cache

import matplotlib.style
from matplotlib.font_manager import FontProperties, findSystemFonts, fontManager, get_font
from matplotlib.textpath import text_to_path

from gridlens.engine.arrays import ByteArray
from gridlens.engine.render.theme import Colour, Theme

DPI = 96
TEXT, SMALL, LINE, MARGIN = 13.0, 11.5, 18.0, 14.0
FAMILY = "DejaVu Sans"  # it comes with matplotlib
POINT = 0.75  # typographic points to a pixel
_UNKNOWN = "\N{WHITE SQUARE}"
_LOCK = threading.RLock()


@contextmanager
def figure_style(theme: Theme, scale: float = 1.0) -> Iterator[None]:
    """matplotlib's settings are global, and the user's own must not change a figure."""
    style = {
        "text.parse_math": False,
        "text.hinting": "no_hinting",  # or text is wider than it was measured
        "svg.fonttype": "none",
        "svg.hashsalt": "0",
        "pdf.fonttype": 42,
        "font.size": SMALL * POINT * scale,
        "axes.linewidth": 0.7 * scale,
        "axes.labelpad": 0,
        "legend.frameon": False,
        "legend.borderpad": 0,
        "legend.borderaxespad": 0,
        "legend.columnspacing": 1,
        "legend.handlelength": 1.2,
        "legend.handletextpad": 0.5,
        "legend.labelspacing": 0,
        "legend.handleheight": 1.9,  # it sets the rows' height, so columns stay level in any script
        "figure.facecolor": "none",
        "axes.facecolor": "none",
        "savefig.facecolor": hex_of(theme.background),
    }
    for name in ("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"):
        style[name] = hex_of(theme.inks["strong"])
    for name in ("axes.edgecolor", "xtick.color", "ytick.color"):
        style[name] = hex_of(theme.inks["muted"])
    for axis in ("xtick", "ytick"):
        for name, points in (("size", 3.0), ("pad", 2.5), ("width", 0.7)):
            style[f"{axis}.major.{name}"] = points * scale
    with _LOCK, matplotlib.style.context(["default", style]):
        yield


def hex_of(colour: Colour | ByteArray, opacity: float = 1.0) -> str:
    return "#" + bytes([*colour, round(255 * opacity)]).hex()


@cache
def _add_new_fonts() -> None:
    """matplotlib lists the system's fonts once, and would never see those installed later."""
    for path in {*findSystemFonts()} - {font.fname for font in fontManager.ttflist}:
        with suppress(OSError, RuntimeError):  # not scalable
            fontManager.addfont(path)


@cache
def _family_of(character: str) -> str | None:
    if not character.isascii():
        _add_new_fonts()
    plain = (font for font in fontManager.ttflist if font.style == "normal" and font.weight == 400)
    for font in sorted(plain, key=lambda f: (f.name != FAMILY, "Sans" not in f.name, f.name)):
        try:
            held = get_font(font.fname).get_char_index(ord(character))
        except OSError, RuntimeError:  # removed since matplotlib listed it, or not scalable
            continue
        if held and not font.name.startswith("Last Resort"):
            return font.name
    return None


def printable(text: str) -> str:
    """One line, with a box for each character that no font on the system can draw."""
    words = " ".join(text.split())
    return "".join(one if one.isprintable() and _family_of(one) else _UNKNOWN for one in words)


def font_for(text: str, size: float) -> FontProperties:
    """matplotlib takes each character from the first family that has it."""
    families = dict.fromkeys([FAMILY, *filter(None, map(_family_of, text)), "sans-serif"])
    return FontProperties(family=list(families), size=size * POINT)


@lru_cache(4096)
def width_of(text: str, size: float) -> float:
    width = text_to_path.get_text_width_height_descent(text, font_for(text, size), ismath=False)[0]
    return float(width) / POINT


def fitted(text: str, size: float, room: float, lines: int = 1) -> str:
    """Make text printable, and wrap it to `room`. What is over `lines` becomes an ellipsis.

    matplotlib wraps only at spaces, and Chinese has none.
    """
    text = printable(text[:2000])
    count = min(len(text), 400)
    while count > 1 and (width := width_of(text[:count], size)) > room:
        count = max(min(int(count * room / width) + 1, count - 1), 1)
    if count == len(text):
        return text
    if lines == 1:
        return text[: max(count - 2, 1)].rstrip() + "…"
    space = text.rfind(" ", count * 2 // 3, count + 1)
    count = count if space < 0 else space
    return f"{text[:count]}\n{fitted(text[count:], size, room, lines - 1)}"
