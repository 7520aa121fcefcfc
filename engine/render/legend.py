"""What a legend says, whether the window or a figure lays it out."""

from dataclasses import dataclass

from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.marks import Layer, Shape
from gridlens.engine.render.theme import Colour

TRIO = (-3.5, 2.5), (0.0, -3.0), (3.5, 2.5)  # the dots of a swatch of several colours

POINTS = Layer("points", tr_noop("Points"), tr_noop("One dot for each row."), "dot", "strong")
CLUSTERED = Layer(
    "points",
    tr_noop("In clusters"),
    tr_noop("Points in clusters. Neighbouring clusters have different colours."),
    "dot",
    "strong",
)
NOISE = Layer(
    "noise", tr_noop("Noise"), tr_noop("Points that belong to no cluster."), "dot", "muted"
)
WAITING = Layer(
    "waiting",
    tr_noop("Not reached yet"),
    tr_noop("Points that a later step decides."),
    "dot",
    "muted",
)
OUTLINES = Layer(
    "outlines",
    tr_noop("Outlines"),
    tr_noop("The polygon around each cluster, from which its area comes."),
    "line",
    "strong",
    on=False,
)
NAMES = Layer("names", tr_noop("Names"), tr_noop("The names given to clusters."), "dot", "strong")
NUMBERS = Layer(
    "numbers",
    tr_noop("Cluster numbers"),
    tr_noop("The numbers of the largest clusters, as in the table."),
    "dot",
    "strong",
    on=False,
)
SELECTION = Layer(
    "selection", tr_noop("Selected"), tr_noop("The selected points. Others fade."), "ring", "strong"
)


@dataclass(frozen=True)
class Entry:
    title: str
    shape: Shape
    colours: tuple[Colour, ...]
    count: int | None = None
    meaning: str = ""
    key: str = ""  # of the layer that it switches, if any
    on: bool = True
    letters: str = ""  # shown in place of the shape

    @property
    def count_text(self) -> str:
        return "" if self.count is None else f"{self.count:,}"


@dataclass(frozen=True)
class Key:
    """What the points' colours stand for: a bar from low to high, or a list."""

    title: str
    bar: tuple[Colour, ...] = ()
    ends: tuple[str, str] = ("", "")
    entries: tuple[Entry, ...] = ()


def more(count: int) -> Entry:
    """The line that ends a list cut short."""
    return Entry(tr("and {count:,} more", count=count), "dot", ())
