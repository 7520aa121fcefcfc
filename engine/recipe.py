"""Every choice between a file and its labels: as one value, as keywords, and as flags.

A resolved recipe, as a Python script or a command, gives exactly the same labels again.
"""

import re
import shlex
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.conditions import Filter, parse_filter
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.data.region import Region, region_words
from gridlens.engine.files.formats import require_suffix
from gridlens.engine.files.measurements import markers, measurements
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.auto.method import AutoSettings
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS, method_of
from gridlens.engine.results.corrections import Correction, parse_corrections
from gridlens.engine.results.result import Result
from gridlens.engine.results.strength import EVERY_ROW, Membership
from gridlens.engine.settings import Choice, Settings

BOUNDARY_PREFIX = "boundary_"  # BGN has `cells` too

_NUMBER = re.compile(r"#?([0-9]{1,9})")

COLUMN_SETS = {"all": measurements, "markers": markers}  # alone, a word can be no column's name
LONGEST_COMMAND = 32_000  # characters, as on Windows
SPELLED_OUT = 64  # a copied command says "all" for more measurements than these

POWERSHELL = sys.platform == "win32"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """A column is given by its name, or by its index from 0."""

    reading: ReadOptions = field(default_factory=ReadOptions)
    columns: tuple[int | str, ...] | None = None  # None: guessed
    weight: int | str | None = None
    time: int | str | None = None
    geometry: Geometry = field(default_factory=Geometry)
    within: tuple[Region, ...] = ()  # only the rows inside all of them take part
    where: tuple[Filter, ...] = ()  # and only those that pass all of these
    part: Filter | None = None  # in a series by a column: the value that is being looked at
    clustering: Settings | None = field(default_factory=AutoSettings)
    boundary: Settings | None = None
    corrections: tuple[Correction, ...] = ()  # in the order in which they were made

    @property
    def filters(self) -> tuple[Filter, ...]:
        return (*self.where, self.part) if self.part else self.where


def resolved_recipe(dataset: Dataset, result: Result) -> Recipe:
    """The recipe that gives this result with nothing left to guess."""
    return Recipe(
        reading=dataset.table.reading,
        columns=dataset.space_columns,
        time=dataset.time,
        weight=dataset.weight,
        geometry=dataset.geometry,
        within=dataset.within,
        where=dataset.where,
        clustering=result.clustering.settings if result.clustering else None,
        boundary=result.boundary.settings if result.boundary else None,
        corrections=result.history.corrections if result.history else (),
    )


def map_columns(recipe: Recipe, convert: Callable[[int | str], int | str]) -> Recipe:
    """The recipe with every mention of a column converted, such as from a name to an index."""
    return replace(
        recipe,
        columns=None if recipe.columns is None else tuple(map(convert, recipe.columns)),
        weight=None if recipe.weight is None else convert(recipe.weight),
        time=None if recipe.time is None else convert(recipe.time),
        corrections=tuple(one.map_columns(convert) for one in recipe.corrections),
        within=tuple(region.map_columns(convert) for region in recipe.within),
        where=tuple(one.map_columns(convert) for one in recipe.where),
        part=recipe.part.map_columns(convert) if recipe.part else None,
    )


def with_column_set(recipe: Recipe, table: Table) -> Recipe:
    """Spell out "all" or "markers", leaving out the weight and the time."""
    if recipe.columns is None or len(recipe.columns) != 1 or recipe.columns[0] not in COLUMN_SETS:
        return recipe
    words = (one for one in (recipe.weight, recipe.time) if one is not None)
    taken = {
        table.column(find_column(one, table.names) if isinstance(one, str) else one)
        for one in words
    }
    columns = COLUMN_SETS[str(recipe.columns[0])](table)
    return replace(recipe, columns=tuple(one for one in columns if one not in taken))


def name_or_index(table: Table, column: int | str) -> int | str:
    """A column's name, which outlasts a change of order, unless another column shares it."""
    index = table.column(column)
    name = table.names[index]
    return name if table.names.count(name) == 1 else index


def recipe_from_choices(choices: Mapping[str, Any]) -> Recipe:
    """`method` and `boundary` name the methods, or are None. Every other None is left open."""
    left = {name: value for name, value in choices.items() if value is not None}

    def take(group: type[Settings], prefix: str = "") -> Any:
        kinds = {name: kind for name, kind in group.kinds().items() if prefix + name in left}
        return group(
            **{
                name: kind.check(prefix + name, left.pop(prefix + name))
                for name, kind in kinds.items()
            }
        )

    def method(name: str, methods: Mapping[str, Method[Any]], prefix: str = "") -> Any:
        key = left.pop(name, False)
        if key is False or key == "none":
            return None
        key = next(iter(methods)) if key is True else key
        return take(methods[Choice("", "", tuple(methods)).check(name, key)].settings, prefix)

    project = left.pop("apply", None)
    if project is not None and (left.keys() & {"method", *clustering_settings()}):
        raise GridLensError("A project's clusters are applied in place of a method. Give only one.")
    if "method" not in choices and project is None:
        left["method"] = True
    columns, within = left.pop("columns", None), left.pop("within", ())
    if isinstance(columns, str):
        if columns not in COLUMN_SETS:
            raise GridLensError("columns must be a list of names or indices, or “all”.")
        columns = [columns]
    recipe = Recipe(
        reading=take(ReadOptions),
        columns=None if columns is None else tuple(columns),
        weight=left.pop("weight", None),
        time=left.pop("time", None),
        geometry=take(Geometry),
        within=(within,) if isinstance(within, Region) else tuple(within),
        where=_filters(left.pop("where", ())),
        clustering=method("method", CLUSTERERS) if project is None else applied(project),
        corrections=parse_corrections(left.pop("edits", ())),
        boundary=method("boundary", BOUNDARY_FINDERS, BOUNDARY_PREFIX),
    )
    for name in left:
        raise GridLensError(_misplaced(name))
    if recipe.geometry.time_window and recipe.time is None:
        raise GridLensError("A time window needs a column of time.")
    if recipe.corrections and recipe.clustering is None:
        raise GridLensError("Edits need a clustering method.")
    if recipe.clustering is None and recipe.boundary is None:
        raise GridLensError("Choose a clustering method, a boundary method or both.")
    return recipe


def applied(project: Any) -> Applied:
    if not isinstance(project, str | PathLike) or not str(project):
        raise GridLensError("apply must be the path of a project.")
    return Applied(apply=str(Path(project).absolute()))


def _filters(given: Any) -> tuple[Filter, ...]:
    conditions = given if isinstance(given, list | tuple) else [given]
    parsed = ((one,) if isinstance(one, Filter) else parse_filter(one) for one in conditions)
    return tuple(one for some in parsed for one in some)


def choices_of(recipe: Recipe) -> dict[str, Any]:
    """The inverse of `recipe_from_choices`, without what is left open."""
    parts: dict[str, Any] = {
        "columns": recipe.columns,
        "weight": recipe.weight,
        "time": recipe.time,
    }
    parts["within"] = recipe.within or None
    choices: dict[str, Any] = {name: part for name, part in parts.items() if part is not None}
    choices |= {"where": recipe.filters} if recipe.filters else {}
    choices |= recipe.geometry.given()
    choices["method"] = None
    if recipe.clustering:
        choices |= {"method": method_of(recipe.clustering).key, **recipe.clustering.given()}
    if isinstance(recipe.clustering, Applied):
        del choices["method"]
    if recipe.corrections:
        choices["edits"] = [one.text for one in recipe.corrections]
    if recipe.boundary:
        choices["boundary"] = method_of(recipe.boundary).key
        choices |= {BOUNDARY_PREFIX + name: one for name, one in recipe.boundary.given().items()}
    return choices | recipe.reading.given()


def method_settings() -> dict[str, list[Method[Any]]]:
    """The name of every method's every setting, and the methods that have it."""
    owners: dict[str, list[Method[Any]]] = {}
    for prefix, methods in (("", CLUSTERERS), (BOUNDARY_PREFIX, BOUNDARY_FINDERS)):
        for method in methods.values():
            for name in method.settings.kinds():
                owners.setdefault(prefix + name, []).append(method)
    return owners


def clustering_settings() -> set[str]:
    return {name for method in CLUSTERERS.values() for name in method.settings.kinds()}


def _misplaced(name: str) -> str:
    owners = method_settings().get(name)
    if not owners:
        return tr("There is no setting called {name}.", name=repr(name))
    keys = ", ".join(method.key for method in owners)
    return tr("{name} is a setting of another method. Choose one of: {keys}.", name=name, keys=keys)


def flag_of(name: str) -> str:
    return "--" + name.replace("_", "-")


def find_column(word: str, names: Sequence[str]) -> int | str:
    """A name, or a number from 1. A column's name wins over a number, unless that is written #3."""
    number = _NUMBER.fullmatch(word)
    if not number or (word in names and not word.startswith("#")):
        return word
    if not 1 <= int(number[1]) <= len(names):
        raise GridLensError(
            "There is no column {number}: they are numbered from 1 to {count}.",
            number=number[1],
            count=len(names),
        )
    return int(number[1]) - 1


def column_word(column: int | str, names: Sequence[str]) -> str:
    """The inverse of `find_column`, with no name that could pass for a flag or upset a terminal."""
    if isinstance(column, str) and column and column[0] not in "-#" and column.isprintable():
        return column
    return f"#{(names.index(column) if isinstance(column, str) else column) + 1}"


def save_source(table: Table, path: Path, progress: Progress = UNWATCHED) -> None:
    """Write pasted or generated data as text, for a script or a command to read."""
    require_suffix(path, (".csv",))
    text = table.to_csv(progress)
    with atomic_file(path) as file:
        for block in progress.blocks(len(text), tr("Saving the data")):
            file.write(text[block].encode())


def as_python(
    dataset: Dataset,
    result: Result,
    source: Path | None = None,
    membership: Membership = EVERY_ROW,
    options: LayerOptions | None = None,
) -> str:
    """A script that leaves the labels of the rows in `labels`, or their boundary in `fine`."""
    path, recipe = _job(dataset, result, source)
    members = membership.on(result.clustering).given()
    choices = choices_of(recipe) | members | (options.given() if options else {})
    lines = python_call("analysis", "analyse", str(path), choices)
    if recipe.clustering:
        lines.append("labels = analysis.labels  # -1 is noise, and -2 a row that took no part")
    if members:
        lines.append("strength, core = analysis.strength, analysis.core")
    if recipe.boundary:
        lines.append("coarse, fine, noise = analysis.coarse, analysis.fine, analysis.noise")
    return "\n".join(lines) + "\n"


def as_command(
    dataset: Dataset,
    result: Result,
    source: Path | None = None,
    membership: Membership = EVERY_ROW,
    options: LayerOptions | None = None,
) -> str:
    """A line for a POSIX shell, or on Windows for its shells, that writes NAME-clustered.csv."""
    path, recipe = _job(dataset, result, source)
    recipe = map_columns(recipe, partial(column_word, names=dataset.table.names))
    choices = choices_of(recipe) | membership.on(result.clustering).given()
    choices |= options.given() if options else {}
    return command_line([path], choices | {"out": f"{path.stem}-clustered.csv"})


def python_call(variable: str, function: str, data: object, choices: dict[str, Any]) -> list[str]:
    if "where" in choices:
        choices = choices | {"where": [one.text() for one in choices["where"]]}
    return [
        f"from gridlens.engine import {'Region, ' if 'within' in choices else ''}{function}",
        "",
        f"{variable} = {function}(",
        f"    {data!r},",
        *(f"    {name}={value!r}," for name, value in choices.items()),
        ")",
    ]


def command_line(paths: Sequence[Path], choices: dict[str, Any]) -> str:
    words = ["gridlens-batch", *map(str, paths)]
    for name, value in choices.items():
        words += _flag_words(name, value)
    line = _windows_line(words) if POWERSHELL else shlex.join(words)
    if len(line) > LONGEST_COMMAND:
        raise GridLensError(
            "This is too long for a command. Save the project, and give that to gridlens-batch."
        )
    return line


def _job(dataset: Dataset, result: Result, source: Path | None) -> tuple[Path, Recipe]:
    table = dataset.table
    recipe = map_columns(resolved_recipe(dataset, result), partial(name_or_index, table))
    if len(dataset.columns) > SPELLED_OUT and dataset.columns == measurements(table):
        recipe = replace(recipe, columns=("all",))
    if table.source:
        return (source or table.source).absolute(), recipe
    if source is None:
        raise GridLensError("This data is in no file yet. Save it, so that it can be read again.")
    return source.absolute(), replace(recipe, reading=replace(recipe.reading, encoding="utf-8"))


def _flag_words(name: str, value: Any) -> list[str]:
    flag = flag_of(name)
    if name == "within":
        return [word for region in value for word in (flag, *region_words(region))]
    if name == "edits":
        return [word for text in value for word in ("--edit", text)]
    if name == "where":
        return [word for one in value for word in (flag, one.text())]
    if isinstance(value, bool):
        return [flag if value else flag_of(f"no_{name}")]
    if isinstance(value, tuple):
        return [flag, *map(str, value)]
    word = "none" if value is None else str(value)
    return [f"{flag}={word}"] if word.startswith("-") else [flag, word]


def _windows_line(words: list[str]) -> str:
    """Double quotes suit cmd and every PowerShell, but for a few signs that each reads its way."""
    awkward = any(re.search(r'["“”„$`\n\r]|\\$|^$', word) for word in words)
    awkward |= "".join(words).count("%") > 1

    def quoted(word: str) -> str:
        if re.fullmatch(r"(--)?[A-Za-z][A-Za-z0-9_-]*", word):
            return word
        return "'" + re.sub("(['‘’‚‛])", r"\1\1", word) + "'" if awkward else f'"{word}"'

    return " ".join(map(quoted, words)) + " # for PowerShell 7.3 or later" * awkward
