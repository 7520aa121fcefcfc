"""The user's edits, and the result that they stand for: saved labels, or else a new run."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.data.region import Region
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.recipe import Recipe, map_columns, resolved_recipe
from gridlens.engine.render.scene import ColouringKind
from gridlens.engine.results.result import (
    Arrays,
    Result,
    arrays_of,
    is_stored,
    labels_of,
    stored_boundary,
    stored_clustering,
)
from gridlens.engine.results.strength import EVERY_ROW, Membership
from gridlens.engine.results.tags import Match, Matcher, Placement, Tag

Stepping = Literal["clustering", "boundary"]

PARTS = ("clustering", "boundary")  # of a recipe, and of a result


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
    layer_options: LayerOptions = field(default_factory=LayerOptions, kw_only=True)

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
class Origin:
    """Either a path with a digest, or the text."""

    name: str
    path: str = ""  # from the project's folder, with forward slashes
    digest: str = ""
    text: str | None = None


@dataclass(frozen=True, eq=False)
class Answer:
    edits: Edits  # that it was found for
    dataset: Dataset
    result: Result
    matcher: Matcher | None = None  # with a clustering
    restored: Result | None = None  # the saved result, if it is on these points
    retraced: bool = False  # whether that was compared with a new run

    def has_points_of(self, table: Table | None, edits: Edits) -> bool:
        same = self.dataset.table is table and self.edits.saved is edits.saved
        return same and _same_points(self.edits.recipe, edits.recipe)

    def placement(self, edits: Edits) -> Placement:
        if self.matcher is None:
            return Placement(unplaced=dict.fromkeys(edits.tags))
        return self.matcher.place(edits.tags)

    def as_project(self, edits: Edits, view: ViewState, progress: Progress = UNWATCHED) -> Project:
        dataset, result = self.dataset, self.result
        arrays = {"rows": dataset.per_row(np.ones(len(dataset.points), np.bool_), False)}
        for outcome in result.outcomes:
            arrays |= arrays_of(outcome, progress)
        resolved, tags = resolved_recipe(dataset, result), self.placement(edits)
        finding, unplaced = (
            result.clustering.finding if result.clustering else "",
            (*tags.unplaced,),
        )
        saved = SavedResult(edits.recipe, resolved, arrays, tags.placed, unplaced, finding)
        return replace(Project(**vars(edits)), saved=saved, view=view)


def find_answer(
    table: Table, edits: Edits, progress: Progress, previous: Answer | None = None
) -> Answer:
    """Reuse what still holds of `previous`. A method whose settings are as saved is not run."""
    recipe, saved = edits.recipe, edits.saved
    if previous is None or not previous.has_points_of(table, edits):
        previous = find_points(table, edits, progress)
    dataset, restored = previous.dataset, previous.restored
    kept: dict[str, Any] = {
        part: getattr(restored, part)
        for part in PARTS
        if saved and restored and getattr(recipe, part) == getattr(saved.recipe, part)
    }
    clustering, boundary = (None if part in kept else getattr(recipe, part) for part in PARTS)
    result = replace(run(dataset.points, clustering, boundary, progress, previous.result), **kept)
    matcher = previous.matcher
    if result.clustering is not previous.result.clustering:
        matcher = Matcher(dataset, result.clustering, matcher) if result.clustering else None
    if matcher:
        matcher.match(edits.tags, progress)
        if saved and "clustering" in kept:  # the names too are as they were saved
            homes = {tag.fingerprint: label for label, tag in saved.placed.items()}
            for one in homes.keys() | {tag.fingerprint for tag in saved.unplaced}:
                if one is not None and one in matcher.matches:
                    label = homes.get(one, matcher.matches[one].likeliest)
                    matcher.matches[one] = Match(label, clear=one in homes)
    return replace(previous, edits=edits, result=result, matcher=matcher)


def retrace(answer: Answer, progress: Progress) -> Answer:
    """Give the saved outcomes their steps and reasons, where a new run gives the same labels."""
    restored, result = answer.restored, answer.result
    if restored is None or answer.retraced:
        return answer
    for part in PARTS:
        stored = getattr(restored, part)
        if is_stored(stored):
            with suppress(GridLensError):  # the saved labels stand, whether it can be run or not
                clustering, boundary = (stored.settings if one == part else None for one in PARTS)
                again = run(restored.points, clustering, boundary, progress)
                fresh = getattr(again, part)
                if all(map(np.array_equal, labels_of(stored).values(), labels_of(fresh).values())):
                    if part == "clustering":  # whatever was saved stands
                        strength, excess = stored.strength or fresh.strength, stored.excess
                        fresh = replace(fresh, strength=strength, excess=excess or fresh.excess)
                    restored = replace(restored, **{part: fresh})
                    if getattr(result, part) is stored:
                        result = replace(
                            result, seconds=result.seconds + again.seconds, **{part: fresh}
                        )
    return replace(answer, result=result, restored=restored, retraced=True)


def find_points(table: Table, edits: Edits, progress: Progress) -> Answer:
    """The points, before any method has run."""
    saved = edits.saved
    if saved is None or not _same_points(saved.recipe, edits.recipe):
        dataset = prepare(table, edits.recipe, progress)
        return Answer(edits, dataset, Result(dataset.points))
    resolved, arrays = saved.resolved, saved.arrays
    dataset = prepare(table, resolved, progress, only=arrays["rows"])
    if len(dataset.points) != np.count_nonzero(arrays["rows"]):
        raise GridLensError("Some rows with saved labels cannot be read now. Run it again.")
    clustering, boundary = resolved.clustering, resolved.boundary
    found = stored_clustering(clustering, arrays, saved.finding) if clustering else None
    restored = Result(
        dataset.points, found, stored_boundary(boundary, arrays) if boundary else None
    )
    return Answer(edits, dataset, Result(dataset.points), restored=restored)


def _same_points(first: Recipe, second: Recipe) -> bool:
    return replace(first, clustering=second.clustering, boundary=second.boundary) == second
