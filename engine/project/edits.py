"""The user's edits, and the result that they stand for: saved labels, or else a new run."""

import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np

from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.data.region import Region
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.applied import Applied
from gridlens.engine.pipeline import prepare, run
from gridlens.engine.project.correcting import correct
from gridlens.engine.project.parts import Aside, Packed, Part, Series
from gridlens.engine.recipe import Recipe, map_columns, resolved_recipe
from gridlens.engine.render.backdrop.underlay import Underlay
from gridlens.engine.render.figure_options import FigureOptions
from gridlens.engine.render.scene import ColouringKind
from gridlens.engine.render.three_d.camera import Camera
from gridlens.engine.results.history import History, Stage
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
from gridlens.engine.spatial.placing import is_wide

Stepping = Literal["clustering", "boundary"]

PARTS = ("clustering", "boundary")  # of a recipe, and of a result


@dataclass(frozen=True, kw_only=True)
class ViewState:
    axes: tuple[int, int] = (0, 1)  # among the chosen columns
    columns: tuple[int | str, int | str] | None = None  # of the table, shown in their place
    reversed: tuple[bool, bool] = (False, False)  # across, and up
    z_column: int | str | None = None  # of the table; with one, the view has three dimensions
    camera: Camera = field(default_factory=Camera)
    range: tuple[float, float, float, float] | None = None  # x0, x1, y0, y1; None fits the data
    colouring: ColouringKind = "cluster"
    colour_column: int | str | None = None  # of the table, for numbers and categories
    layers: Mapping[str, bool] = field(default_factory=dict)  # switched by the user, by key
    outlines: bool = False
    stepping: Stepping | None = None  # whose timeline is shown; None is the first there is
    step: int | None = None  # None is the last
    figure: FigureOptions = field(default_factory=FigureOptions)


@dataclass(frozen=True, eq=False)
class SavedResult:
    """What a project showed when it was saved."""

    recipe: Recipe  # as asked
    resolved: Recipe  # with the values that were used
    arrays: Arrays  # of its outcomes, and as "rows" the mask of the table's rows that are points
    placed: Mapping[int, Tag]  # by cluster
    unplaced: tuple[Tag, ...]
    finding: str = ""
    given_names: tuple[str, ...] = ()  # of the clusters of an applied project
    stages: tuple[Stage, ...] = ()  # of the corrections, for the arrays' "pieces"


@dataclass(frozen=True)
class Edits:
    """What the user has decided about a table. Undo exchanges it as a whole."""

    recipe: Recipe = field(default_factory=Recipe)  # what was left to the data stays None
    tags: tuple[Tag, ...] = ()
    selection: Region | None = None
    saved: SavedResult | None = None  # stands in for a run while the recipe is its own
    membership: Membership = field(default=EVERY_ROW, kw_only=True)
    layer_options: LayerOptions = field(default_factory=LayerOptions, kw_only=True)
    series: Series = field(default_factory=Series, kw_only=True)
    underlays: tuple[Underlay, ...] = field(default=(), kw_only=True)  # the lowest first
    drawn: bool = field(default=False, kw_only=True)  # the table is a drawing, open to more strokes

    def turned(self, shown: Part, part: Part) -> Self:
        """For another part of the series, with its own names and edits. Columns go by name."""
        if part.key == shown.key:
            return self
        aside = {one.key: one for one in self.series.aside}
        own = aside.pop(part.key, Aside(part.key))
        if self.tags or self.recipe.corrections:
            aside[shown.key] = Aside(shown.key, self.tags, self.recipe.corrections)
        return replace(
            self,
            recipe=replace(self.recipe, part=part.filter, corrections=own.corrections),
            tags=own.tags,
            selection=None,
            saved=None,
            series=replace(self.series, aside=tuple(aside[key] for key in sorted(aside))),
        )

    def afresh(self) -> Self:
        """With no saved labels, of any part."""
        return replace(self.with_parts(()), saved=None)

    def with_parts(self, packed: Iterable[Packed]) -> Self:
        return replace(self, series=replace(self.series, packed=tuple(packed)))

    def with_tag(self, new: Tag, *replaced: Tag | None) -> Edits:
        tags = (*(tag for tag in self.tags if tag not in replaced), new)
        return replace(self, tags=tuple(tag for tag in tags if tag.name or tag.hidden))


@dataclass(frozen=True)
class Project(Edits):
    view: ViewState = field(default_factory=ViewState)

    def map_recipes(self, convert: Callable[[Recipe], Recipe]) -> Project:
        if saved := self.saved:
            saved = replace(saved, recipe=convert(saved.recipe), resolved=convert(saved.resolved))
        return replace(self, recipe=convert(self.recipe), saved=saved)

    def map_columns(self, convert: Callable[[int | str], int | str]) -> Project:
        colour, shown = self.view.colour_column, self.view.columns
        view = replace(self.view, columns=shown and (convert(shown[0]), convert(shown[1])))
        view = replace(view, z_column=None if view.z_column is None else convert(view.z_column))
        return replace(
            self.map_recipes(lambda recipe: map_columns(recipe, convert)),
            selection=self.selection.map_columns(convert) if self.selection else None,
            view=replace(view, colour_column=None if colour is None else convert(colour)),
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
    history: History | None = None  # of its corrections
    model: object = None  # of an applied project, which is read again unless it is held

    def has_points_of(self, table: Table | None, edits: Edits) -> bool:
        same = self.dataset.table is table and self.edits.saved is edits.saved
        return same and _same_points(self.edits.recipe, edits.recipe)

    def placement(self, edits: Edits) -> Placement:
        if self.matcher is None:
            return Placement(unplaced=dict.fromkeys(edits.tags))
        return self.matcher.place(edits.tags)

    def bound(self, recipe: Recipe) -> Recipe:
        """With the corrections that were typed for any labels tied to these."""
        if (history := self.result.history) is None:
            return recipe
        basis = history.corrections[0].basis
        tied = (replace(one, basis=one.basis or basis) for one in recipe.corrections)
        return replace(recipe, corrections=tuple(tied))

    def as_project(self, edits: Edits, view: ViewState, progress: Progress = UNWATCHED) -> Project:
        dataset, result = self.dataset, self.result
        rows = dataset.per_row(np.ones(len(dataset.points), np.bool_), False)
        arrays: dict[str, Any] = {"rows": rows}
        if dataset.wide:
            arrays["map"] = dataset.points.shown.ravel()
        for outcome in result.unedited.outcomes:
            arrays |= arrays_of(outcome, progress)
        resolved, tags = resolved_recipe(dataset, result), self.placement(edits)
        recipe = self.bound(edits.recipe)
        placed = {label: tag for label, tag in tags.placed.items() if tag.fingerprint}
        saved = SavedResult(recipe, resolved, arrays, placed, (*tags.unplaced,))
        if found := result.clustering:
            saved = replace(saved, finding=found.finding, given_names=found.names)
        if history := result.history:
            saved = replace(
                saved, arrays=arrays | {"pieces": history.pieces}, stages=history.stages
            )
        return replace(Project(**vars(edits)), recipe=recipe, saved=saved, view=view)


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
    asked: dict[str, Any] = {part: getattr(recipe, part) for part in PARTS if part not in kept}
    result = replace(_find(dataset, asked, previous.result.unedited, progress), **kept)
    known = previous.result.history, previous.history
    result = correct(dataset, result, recipe.corrections, known, progress)
    matcher = previous.matcher
    if result.clustering is not previous.result.clustering:
        found = result.clustering
        matcher = Matcher(dataset, found, matcher, result.history) if found else None
    if matcher:
        matcher.match(edits.tags, progress)
        if saved and "clustering" in kept and recipe.corrections == saved.recipe.corrections:
            # The names too are as they were saved.
            homes = {tag.fingerprint: label for label, tag in saved.placed.items()}
            for one in homes.keys() | {tag.fingerprint for tag in saved.unplaced}:
                if one is not None and one in matcher.matches:
                    label = homes.get(one, matcher.matches[one].likeliest)
                    matcher.matches[one] = Match(label, clear=one in homes)
    return replace(previous, edits=edits, result=result, matcher=matcher)


def _find(dataset: Dataset, asked: dict[str, Any], previous: Result, progress: Progress) -> Result:
    """Run the methods for these parts, or apply a project in place of the first."""
    clustering, boundary, found = (
        asked.get("clustering"),
        asked.get("boundary"),
        previous.clustering,
    )
    if not isinstance(clustering, Applied):
        return run(dataset.points, clustering, boundary, progress, previous)
    from gridlens.engine.project.applying import apply_model, load_model  # it opens a project

    start = time.perf_counter()
    if found is None or found.settings != clustering or is_stored(found):
        model = load_model(Path(clustering.apply), progress)
        found = apply_model(model, dataset, clustering, progress)
    result = run(dataset.points, None, boundary, progress, previous)
    return replace(result, clustering=found, seconds=time.perf_counter() - start)


def retrace(answer: Answer, progress: Progress) -> Answer:
    """Give the saved outcomes their steps and reasons, where a new run gives the same labels."""
    restored, result = answer.restored, answer.result.unedited
    if restored is None or answer.retraced:
        return answer
    for part in PARTS:
        stored = getattr(restored, part)
        if is_stored(stored):
            with suppress(GridLensError):  # the saved labels stand, whether it can be run or not
                asked = {part: stored.settings}
                again = _find(answer.dataset, asked, Result(restored.points), progress)
                fresh = getattr(again, part)
                saved, found = labels_of(stored).values(), labels_of(fresh).values()
                if all(map(np.array_equal, saved, found, strict=False)):
                    if part == "clustering":  # whatever was saved stands
                        strength, excess = stored.strength or fresh.strength, stored.excess
                        fresh = replace(fresh, strength=strength, excess=excess or fresh.excess)
                        fresh = replace(fresh, names=stored.names, parents=stored.parents)
                    restored = replace(restored, **{part: fresh})
                    if getattr(result, part) is stored:
                        result = replace(
                            result, seconds=result.seconds + again.seconds, **{part: fresh}
                        )
    corrections, known = answer.edits.recipe.corrections, [answer.result.history]
    result = correct(answer.dataset, result, corrections, known, progress)
    return replace(answer, result=result, restored=restored, retraced=True)


def find_points(table: Table, edits: Edits, progress: Progress) -> Answer:
    """The points, before any method has run."""
    saved = edits.saved
    if saved is None or not _same_points(saved.recipe, edits.recipe):
        recipe = edits.recipe
        if isinstance(recipe.clustering, Applied) and recipe.columns is None:
            from gridlens.engine.project.applying import load_model  # it opens a project

            model = load_model(Path(recipe.clustering.apply), progress)
            dataset = prepare(table, model.fit_recipe(recipe, table), progress)
            return Answer(edits, dataset, Result(dataset.points), model=model)
        dataset = prepare(table, recipe, progress)
        return Answer(edits, dataset, Result(dataset.points))
    resolved, arrays = saved.resolved, saved.arrays
    places = arrays["map"].reshape(-1, 2) if "map" in arrays else None
    dataset = prepare(table, resolved, progress, arrays["rows"], places)
    if len(dataset.points) != np.count_nonzero(arrays["rows"]):
        raise GridLensError("Some rows with saved labels cannot be read now. Run it again.")
    clustering, boundary = resolved.clustering, resolved.boundary
    found = history = None
    if clustering:
        found = stored_clustering(clustering, arrays, saved.finding, saved.given_names)
    if found and saved.stages:
        counts = np.bincount(arrays["pieces"], minlength=len(saved.stages[0].labels))
        history = History(found, resolved.corrections, arrays["pieces"], counts, saved.stages)
    restored = Result(
        dataset.points, found, stored_boundary(boundary, arrays) if boundary else None
    )
    return Answer(edits, dataset, Result(dataset.points), restored=restored, history=history)


def first_look(table: Table, edits: Edits, progress: Progress) -> Answer:
    """As `find_points`, but with principal components in place of a map that takes time."""
    recipe = edits.recipe
    if edits.saved is None and is_wide(len(recipe.columns or ()), recipe.geometry):
        quick = replace(recipe, geometry=replace(recipe.geometry, map="components"))
        edits = replace(edits, recipe=quick)
    return find_points(table, edits, progress)


def _same_points(first: Recipe, second: Recipe) -> bool:
    labelling: dict[str, Any] = {name: getattr(second, name) for name in (*PARTS, "corrections")}
    return replace(first, **labelling) == second
