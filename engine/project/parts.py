"""The parts of a series: several files, the values of a column, or each value in each file."""

import glob
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.conditions import MISSING, Filter
from gridlens.engine.data.distribution import count_values, natural_order
from gridlens.engine.data.filters import filter_rows
from gridlens.engine.files.formats import READ_SUFFIXES
from gridlens.engine.files.source import unreadable
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError
from gridlens.engine.recipe import Recipe
from gridlens.engine.results.corrections import Correction
from gridlens.engine.results.tags import Tag

MOST_PARTS = 1000  # of one table
_NO_TABLES = (".", "~$")  # how the names of hidden files begin, and those of Excel's locks


@dataclass(frozen=True)
class Part:
    file: str = ""  # its name among several
    source: Path | None = None
    filter: Filter | None = None  # with its column by name

    @property
    def value(self) -> str:
        return (self.filter.values[0] or "(missing)") if self.filter else ""

    @property
    def name(self) -> str:
        return "/".join(filter(None, (self.file, self.value)))

    @property
    def key(self) -> str:
        """Unlike its name, this tells it from the parts by another column."""
        return f"{self.file}/{self.filter.text() if self.filter else ''}"


class Aside(NamedTuple):
    """What the user has done to the clusters of a part that is not on show."""

    key: str
    tags: tuple[Tag, ...] = ()
    corrections: tuple[Correction, ...] = ()  # with their columns by name


@dataclass(frozen=True, eq=False)
class Packed:
    """A part's result as a project file spells it. It stays so until that part is wanted."""

    key: str
    digest: str  # of its file, if it has one
    held: dict[str, Any]


@dataclass(frozen=True)
class Series:
    """What a project holds beyond the part on show. The recipe's `part` names any column."""

    files: tuple[Path, ...] = ()
    aside: tuple[Aside, ...] = ()
    packed: tuple[Packed, ...] = ()
    packed_recipe: Recipe | None = None  # that those were saved with, its columns by name

    @cached_property
    def names(self) -> dict[Path | None, str]:
        return dict(zip(self.files, file_names(self.files), strict=True))

    def part_of(self, table: Table, recipe: Recipe) -> Part:
        own = recipe.part and recipe.part.map_columns(lambda at: table.names[table.column(at)])
        return Part(self.names.get(table.source, ""), table.source, own)


def by_column(column: int | str) -> Filter:
    """A recipe's `part` before the column's values are known."""
    return Filter(column, "in", (MISSING,))


def parts_of(table: Table, recipe: Recipe, file: str, progress: Progress) -> list[Part]:
    """The whole table, or a part for each value among the rows that pass the filters."""
    if recipe.part is None:
        return [Part(file, table.source)]
    column, (rows, _) = table.column(recipe.part.column), filter_rows(table, recipe.where, progress)
    name, values = table.names[column], count_values(table, column, progress, rows)
    if values.unlisted or len(values.counts) > MOST_PARTS:
        raise GridLensError(
            "“{name}” has {count:,} different values, and a series takes at most {most:,}. "
            "Choose another column, or filter it first.",
            name=name,
            count=len(values.counts) + values.unlisted,
            most=MOST_PARTS,
        )
    return [Part(file, table.source, Filter(name, "in", (value,))) for value in values.counts]


def files_among(paths: Iterable[Path]) -> list[Path]:
    """Each once. A folder stands for the tables directly in it, in the order of their names."""
    files = []
    for path in (one for pattern in paths for one in _matching(pattern)):
        files += _tables_in(path) if path.is_dir() else [path]
    return list(dict.fromkeys(files))


def _matching(path: Path) -> list[Path]:
    """The shells of Windows leave * and ? to the program."""
    if os.path.lexists(path):
        return [path]
    names = glob.glob(str(path).replace("[", "[[]"))  # noqa: PTH207 (the pattern may be absolute)
    found = map(Path, sorted(names, key=natural_order))
    return [one for one in found if not one.name.startswith(_NO_TABLES)] or [path]


def _tables_in(folder: Path) -> list[Path]:
    try:
        tables = [
            one
            for one in folder.iterdir()
            if one.suffix.lower() in READ_SUFFIXES and one.suffix.lower() != ".json"
            if one.is_file() and not one.name.startswith(_NO_TABLES)
        ]
    except OSError as error:
        raise unreadable(folder, error) from error
    if not tables:
        raise GridLensError("The folder {name} holds no tables.", name=folder)
    return sorted(tables, key=lambda one: natural_order(one.name))


def split_name(source: Path) -> tuple[str, str]:
    """("a", ".csv.gz") for a.csv.gz."""
    inner = Path(source.stem).suffix if source.suffix.lower() == ".gz" else ""
    return source.stem.removesuffix(inner), inner + source.suffix


def file_names(files: Sequence[Path]) -> list[str]:
    """As short as tells them apart: locs, or else cell-1/locs, or else cell-1/locs.csv."""
    paths = [Path(os.path.abspath(one)) for one in files]  # noqa: PTH100 (keeps links' names)
    for depth in range(1, max((len(one.parts) for one in paths), default=0)):
        for last in (lambda one: split_name(one)[0], lambda one: one.name):
            names = ["/".join([*one.parts[1:][-depth:-1], last(one)]) for one in paths]
            if len({*names}) == len(names):
                return names
    return [str(one) for one in files]
