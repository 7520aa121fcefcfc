"""Where each file's outputs go. All of it is settled before anything is read or written."""

import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import NamedTuple

from gridlens.engine.files.formats import (
    FORMATS,
    TEXT,
    WRITE_SUFFIXES,
    names_a_format,
    require_suffix,
)
from gridlens.engine.messages import GridLensError
from gridlens.engine.project.store import PROJECT_SUFFIX, is_project, source_of
from gridlens.engine.recipe import flag_of


class Output(NamedTuple):
    help: str
    suffixes: tuple[str, ...]  # the default first
    ending: str = ""  # of its name in a folder


_TABLES = tuple(WRITE_SUFFIXES)
OUTPUTS = {
    "out": Output("Every row, with its labels", _TABLES),
    "summary": Output("The cluster table", _TABLES, "-summary"),
    "outlines": Output("Polygons", (".geojson", ".json", *_TABLES), "-outlines"),
    "figure": Output("A picture", (".png", ".svg", ".pdf")),
    "project": Output("A project for the window", (PROJECT_SUFFIX, ".json")),
}
NAME = "{name}"  # in a path, stands for the file's name without its suffix


class Job(NamedTuple):
    source: Path
    targets: dict[str, Path]  # by output


def plan_jobs(files: Sequence[str], asked: Mapping[str, str], overwrite: bool) -> list[Job]:
    """Refuse a plan in which an output would replace a source or another output."""
    if not asked or not all(asked.values()):
        raise GridLensError("Say where the result goes, with --out PATH.")
    sources = list(dict.fromkeys(map(Path, files)))
    jobs = [
        Job(source, {key: _target(key, asked[key], source, stem, len(files) > 1) for key in asked})
        for source, stem in zip(sources, _distinct_stems(sources), strict=True)
    ]
    protected = {_identity(path) for source in sources for path in _files_read(source)}
    taken = set()
    for job in jobs:
        for key, target in job.targets.items():
            own = key == "out" and not is_project(job.source)
            replaces_own = own and _identity(target) == _identity(job.source)
            if _identity(target) in protected and not (replaces_own and overwrite):
                advice = "is one of the files to read. Choose another name for it."
                if replaces_own:
                    advice = "is the source. Choose another --out, or add --overwrite-source."
                raise GridLensError(f"{target} {advice}")
            if (place := os.path.realpath(target).casefold()) in taken:
                raise GridLensError(f"Two outputs would both be written to {target}.")
            taken.add(place)
    return jobs


def _target(key: str, text: str, source: Path, stem: str, several: bool) -> Path:
    output, path = OUTPUTS[key], Path(text.replace(NAME, stem))
    known = (suffix := path.suffix.lower()) in output.suffixes
    if text.endswith(("/", os.sep)) or os.path.isdir(path):  # noqa: PTH112 (never raises)
        folder = True
    elif several and NAME not in text and (known or not names_a_format(suffix)):
        require_suffix(path, output.suffixes)
        if known and key != "out":  # --figure plots/map.svg
            return path.with_name(f"{stem}-{path.name}")
        folder = True
    else:
        folder = key != "out" and not path.suffix
    if folder:
        if os.path.isfile(path):  # noqa: PTH113
            raise GridLensError(f"{path} is a file, where a folder is needed.")
        suffix = _own_suffix(source) if key == "out" else output.suffixes[0]
        return path / f"{stem}{output.ending}{suffix}"
    if not known and (key != "out" or (names_a_format(suffix) and suffix not in TEXT.reads)):
        formats = ", ".join(output.suffixes)
        raise GridLensError(f"The name for {flag_of(key)} must end in one of {formats}.")
    require_suffix(path, output.suffixes)  # such as a.xlsx.gz
    return path


def _split(source: Path) -> tuple[str, str]:
    """("a", ".csv.gz") for a.csv.gz."""
    inner = Path(source.stem).suffix if source.suffix.lower() == ".gz" else ""
    return source.stem.removesuffix(inner), inner + source.suffix


def _own_suffix(source: Path) -> str:
    suffix = source.suffix.lower()
    own = next((one for one in FORMATS if suffix in one.reads and one.writes), TEXT)
    inner = Path(source.stem).suffix.lower()
    if suffix == ".gz" and names_a_format(inner) and inner not in TEXT.reads:
        return ".csv.gz"
    return _split(source)[1] if suffix in own.writes else next(iter(own.writes))


def _distinct_stems(sources: Sequence[Path]) -> Iterator[str]:
    """A name that is used again gets -2, -3 and so on."""
    stems = [_split(source)[0] for source in sources]
    reserved, used = {stem.casefold() for stem in stems}, set()
    for stem in stems:
        if stem.casefold() in used:
            numbered = (f"{stem}-{number}" for number in count(2))
            stem = next(name for name in numbered if name.casefold() not in reserved)
            reserved.add(stem.casefold())
        used.add(stem.casefold())
        yield stem


def _files_read(source: Path) -> Iterator[Path]:
    yield source
    with suppress(GridLensError):  # a bad project is reported in its turn
        if is_project(source) and (data := source_of(source)):
            yield data


def _identity(path: Path) -> object:
    """The same for every name of one file."""
    try:
        status = Path(os.path.realpath(path)).stat()  # new/../a.csv is a.csv once new/ exists
    except (OSError, ValueError):
        return path.absolute()
    return status.st_dev, status.st_ino
