"""What a project holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from gridlens.engine.data.region import Region
from gridlens.engine.recipe import Recipe, map_columns

ColouringKind = Literal["cluster", "density", "boundary", "numbers", "categories"]
Stepping = Literal["clustering", "boundary"]


@dataclass(frozen=True, kw_only=True)
class ViewState:
    axes: tuple[int, int] = (0, 1)  # among the chosen columns
    range: tuple[float, float, float, float] | None = None  # x0, x1, y0, y1; None fits the data
    colouring: ColouringKind = "cluster"
    colour_column: int | str | None = None  # of the table, for numbers and categories
    layers: Mapping[str, bool] = field(default_factory=dict)  # switched by the user, by key
    outlines: bool = False
    stepping: Stepping | None = None  # whose timeline is shown; None is the first there is
    step: int | None = None  # None is the last


@dataclass(frozen=True, kw_only=True)
class Project:
    recipe: Recipe  # as asked: what was left to the data stays None
    resolved: Recipe  # gives the same labels, whatever a later version would suggest
    names: Mapping[int, str] = field(default_factory=dict)
    hidden: frozenset[int] = frozenset()
    selection: Region | None = None
    view: ViewState = field(default_factory=ViewState)

    def map_columns(self, convert: Callable[[int | str], int | str]) -> "Project":
        colour = self.view.colour_column
        return replace(
            self,
            recipe=map_columns(self.recipe, convert),
            resolved=map_columns(self.resolved, convert),
            selection=self.selection.map_columns(convert) if self.selection else None,
            view=replace(self.view, colour_column=None if colour is None else convert(colour)),
        )


@dataclass(frozen=True, kw_only=True)
class Source:
    """Either a path with a digest, or the text."""

    name: str
    path: str = ""  # from the project's folder, with forward slashes
    digest: str = ""
    text: str | None = None
