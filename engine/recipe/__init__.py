"""Every choice between a file and its labels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.region import Region
from gridlens.engine.files.reading import Reading
from gridlens.engine.files.table import Table
from gridlens.engine.methods.auto import AutoSettings
from gridlens.engine.results.result import Result
from gridlens.engine.settings import Settings


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A column is given by its name, or by its index from 0."""

    reading: Reading = field(default_factory=Reading)
    columns: tuple[int | str, ...] | None = None  # None: guessed
    weight: int | str | None = None
    geometry: Geometry = field(default_factory=Geometry)
    within: tuple[Region, ...] = ()  # only the rows inside all of them take part
    clustering: Settings | None = field(default_factory=AutoSettings)
    boundary: Settings | None = None


def resolved_recipe(dataset: Dataset, result: Result) -> Recipe:
    """The recipe that gives this result with nothing left to guess."""
    return Recipe(
        reading=dataset.table.reading,
        columns=dataset.columns,
        weight=dataset.weight,
        geometry=dataset.geometry,
        within=dataset.within,
        clustering=result.clustering.settings if result.clustering else None,
        boundary=result.boundary.settings if result.boundary else None,
    )


def map_columns(recipe: Recipe, convert: Callable[[int | str], int | str]) -> Recipe:
    """The recipe with every mention of a column converted, such as from a name to an index."""
    return replace(
        recipe,
        columns=None if recipe.columns is None else tuple(map(convert, recipe.columns)),
        weight=None if recipe.weight is None else convert(recipe.weight),
        within=tuple(region.map_columns(convert) for region in recipe.within),
    )


def name_or_index(table: Table, column: int | str) -> int | str:
    """A column's name, which outlasts a change of order, unless another column shares it."""
    index = table.column(column)
    name = table.names[index]
    return name if table.names.count(name) == 1 else index
