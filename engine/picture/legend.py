"""What a legend says, whether the window or a figure lays it out."""

from dataclasses import dataclass

from gridlens.engine.language import later, tr
from gridlens.engine.methods.marks import Layer, Shape
from gridlens.engine.picture.theme import Colour

TRIO = (-3.5, 2.5), (0.0, -3.0), (3.5, 2.5)  # the dots of a swatch of several colours

POINTS = Layer("points", later("Points"), later("One dot for each row."), "dot", "strong")
CLUSTERED = Layer(
    "points",
    later("In clusters"),
    later("Points in clusters. Neighbouring clusters have different colours."),
    "dot",
    "strong",
)
NOISE = Layer("noise", later("Noise"), later("Points that belong to no cluster."), "dot", "muted")
WAITING = Layer(
    "waiting", later("Not reached yet"), later("Points that a later step decides."), "dot", "muted"
)
OUTLINES = Layer(
    "outlines",
    later("Outlines"),
    later("The polygon around each cluster, from which its area comes."),
    "line",
    "strong",
    on=False,
)
NAMES = Layer("names", later("Names"), later("The names given to clusters."), "dot", "strong")
NUMBERS = Layer(
    "numbers",
    later("Cluster numbers"),
    later("The numbers of the largest clusters, as in the table."),
    "dot",
    "strong",
    on=False,
)
SELECTION = Layer(
    "selection", later("Selected"), later("The selected points. Others fade."), "ring", "strong"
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
