"""What the Steps panel shows: a method's rule, and one step's numbers put into it.

Working(
    line=1,
    formula="den(E) / den(C) > DDT",
    quantities={"e": Quantity("den(E)", tr("count of E"), 2, (cell_marks,)), ...},
    calculations=(Calculation("{e} / {c} = {ratio} ≤ {ddt}", tr("refused"), False),),
)
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from string import Formatter
from typing import NamedTuple

from gridlens.engine.methods.marks import Ink, Layer, Marks

# For the sources of quantities. Having no title, they stay out of the legend.
SOURCE_CELLS = Layer("source-cells", "", "", "fill", "purple")
SOURCE_POINTS = Layer("source-points", "", "", "ring", "purple")
SOURCE_LINES = Layer("source-lines", "", "", "line", "purple")


class Line(NamedTuple):
    """One numbered line of a rule."""

    title: str  # a word or two
    text: str


class Chapter(NamedTuple):
    """A stage has a title. A cluster has its label instead, and gets its name and colour."""

    title: str = ""
    cluster: int | None = None
    ink: Ink | None = None  # of the marks that a stage is about


@dataclass(frozen=True, eq=False)
class Quantity:
    symbol: str
    meaning: str  # without one, it appears only in calculations
    value: float
    source: tuple[Marks, ...] = ()  # lit while the user points at the number
    limit: float | None = None  # that it is compared with, and must not be rounded to

    @property
    def text(self) -> str:
        return number(self.value, self.limit)


class Calculation(NamedTuple):
    template: str  # its {fields} are keys of the quantities
    verdict: str = ""  # a word or two
    passed: bool | None = None


@dataclass(frozen=True, eq=False)
class Working:
    line: int  # of the rule, from 0
    formula: str = ""  # in symbols
    quantities: Mapping[str, Quantity] = field(default_factory=dict)
    calculations: tuple[Calculation, ...] = ()
    upcoming: str = ""  # the question that the next step answers

    def parts(self, calculation: Calculation) -> Iterator[tuple[str, str | None]]:
        """Its pieces of text, each with its key if it is a quantity."""
        for literal, key, _, _ in Formatter().parse(calculation.template):
            yield literal, None
            if key:
                yield self.quantities[key].text, key

    def written(self, calculation: Calculation) -> str:
        return "".join(text for text, _ in self.parts(calculation))


def number(value: float, limit: float | None = None) -> str:
    """Three digits or a whole number, with more where they are needed to tell it from `limit`."""
    exact = float(f"{value:.4g}") == value and value < 100  # such as 6.125, which has no nearest
    for extra in range(int(exact), 12):
        own, other = (
            f"{one:,.{extra}f}" if 100 <= abs(one) < 1e12 else f"{one:.{3 + extra}g}"
            for one in (value, value if limit is None else limit)
        )
        if own != other or limit is None or value == limit:
            break
    return own.replace("-", "−")
