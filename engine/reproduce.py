"""A result as a Python script or a command that gives exactly the same labels."""

import re
import shlex
import sys
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.files.formats import require_suffix
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.recipe import (
    Recipe,
    choices_of,
    column_word,
    flag_of,
    map_columns,
    name_or_index,
    region_words,
    resolved_recipe,
)
from gridlens.engine.results.result import Result
from gridlens.engine.results.strength import EVERY_ROW, Membership

POWERSHELL = sys.platform == "win32"


def save_source(table: Table, path: Path, progress: Progress = UNWATCHED) -> None:
    """Write pasted or generated data as text, for a script or a command to read."""
    require_suffix(path, (".csv",))
    text = table.to_csv(progress)
    with atomic_file(path) as file:
        for block in progress.blocks(len(text), tr("Saving the data")):
            file.write(text[block].encode())


def as_python(
    dataset: Dataset, result: Result, source: Path | None = None, membership: Membership = EVERY_ROW
) -> str:
    """A script that leaves the labels of the rows in `labels`, or their boundary in `fine`."""
    path, recipe = _job(dataset, result, source)
    members = membership.on(result.clustering).given()
    lines = [
        f"from gridlens.engine import {'Region, ' if recipe.within else ''}analyse",
        "",
        "analysis = analyse(",
        f"    {str(path)!r},",
        *(f"    {name}={value!r}," for name, value in (choices_of(recipe) | members).items()),
        ")",
    ]
    if recipe.clustering:
        lines.append("labels = analysis.labels  # -1 is noise, and -2 a row that took no part")
    if members:
        lines.append("strength, core = analysis.strength, analysis.core")
    if recipe.boundary:
        lines.append("coarse, fine, noise = analysis.coarse, analysis.fine, analysis.noise")
    return "\n".join(lines) + "\n"


def as_command(
    dataset: Dataset, result: Result, source: Path | None = None, membership: Membership = EVERY_ROW
) -> str:
    """A line for a POSIX shell, or on Windows for PowerShell, that writes NAME-clustered.csv."""
    path, recipe = _job(dataset, result, source)
    recipe = map_columns(recipe, partial(column_word, names=dataset.table.names))
    words = ["gridlens-batch", str(path)]
    for name, value in (choices_of(recipe) | membership.on(result.clustering).given()).items():
        words += _flag_words(name, value)
    words += _flag_words("out", f"{path.stem}-clustered.csv")
    return " ".join(map(_powershell_quote if POWERSHELL else shlex.quote, words))


def _job(dataset: Dataset, result: Result, source: Path | None) -> tuple[Path, Recipe]:
    table = dataset.table
    recipe = map_columns(resolved_recipe(dataset, result), partial(name_or_index, table))
    if table.source:
        return (source or table.source).absolute(), recipe
    if source is None:
        raise GridLensError("This data is in no file yet. Save it, so that it can be read again.")
    return source.absolute(), replace(recipe, reading=replace(recipe.reading, encoding="utf-8"))


def _flag_words(name: str, value: Any) -> list[str]:
    flag = flag_of(name)
    if name == "within":
        return [word for region in value for word in (flag, *region_words(region))]
    if isinstance(value, bool):
        return [flag if value else flag_of(f"no_{name}")]
    if isinstance(value, tuple):
        return [flag, *map(str, value)]
    word = "none" if value is None else str(value)
    return [f"{flag}={word}"] if word.startswith("-") else [flag, word]


def _powershell_quote(word: str) -> str:
    if re.fullmatch(r"(--)?[A-Za-z][A-Za-z0-9_-]*", word):
        return word
    return "'" + re.sub("['‘’‚‛]", lambda quote: quote[0] * 2, word) + "'"
