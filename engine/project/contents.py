"""What a project holds."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Literal

from gridlens.engine.data.region import Region
from gridlens.engine.recipe import Recipe, map_columns
from gridlens.engine.results.stored import Arrays
from gridlens.engine.results.strength import EVERY_ROW, Membership
from gridlens.engine.results.tags import Tag

ColouringKind = Literal["cluster", "density", "strength", "boundary", "numbers", "categories"]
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


@dataclass(frozen=True, eq=False)
class SavedResult:
    """What a project showed when it was saved."""

    recipe: Recipe  # as asked
    resolved: Recipe  # with the values that were used
    arrays: Arrays  # of its outcomes, and as "rows" the mask of the table's rows that are points
    placed: Mapping[int, Tag]  # by cluster
    unplaced: tuple[Tag, ...]
    finding: str = ""


@dataclass(frozen=True)
class Edits:
    """What the user has decided about a table. Undo exchanges it as a whole."""

    recipe: Recipe = field(default_factory=Recipe)  # what was left to the data stays None
    tags: tuple[Tag, ...] = ()
    selection: Region | None = None
    saved: SavedResult | None = None  # stands in for a run while the recipe is its own
    membership: Membership = field(default=EVERY_ROW, kw_only=True)

    def with_tag(self, new: Tag, *replaced: Tag | None) -> "Edits":
        tags = (*(tag for tag in self.tags if tag not in replaced), new)
        return replace(self, tags=tuple(tag for tag in tags if tag.name or tag.hidden))


@dataclass(frozen=True)
class Project(Edits):
    view: ViewState = field(default_factory=ViewState)

    def map_columns(self, convert: Callable[[int | str], int | str]) -> "Project":
        colour, saved = self.view.colour_column, self.saved
        if saved:
            asked, resolved = (map_columns(one, convert) for one in (saved.recipe, saved.resolved))
            saved = replace(saved, recipe=asked, resolved=resolved)
        return replace(
            self,
            recipe=map_columns(self.recipe, convert),
            saved=saved,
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
