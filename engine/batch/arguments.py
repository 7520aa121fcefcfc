"""The command's flags, which derive from the settings, and where each file's outputs go.

All of it is settled before anything is read or written.
"""

import argparse
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from importlib import import_module
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from gridlens.engine.analysis import MEASURE, REVERSE
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.data.region import parse_region
from gridlens.engine.files.formats import (
    FORMATS,
    OUTLINE_SUFFIXES,
    TABLE_SUFFIXES,
    TEXT,
    WRITE_SUFFIXES,
    names_a_format,
    require_suffix,
)
from gridlens.engine.files.options import DECIMALS, SEPARATORS, ReadOptions
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.project.parts import file_names, files_among, split_name
from gridlens.engine.project.store import PROJECT_SUFFIX, is_project, sources_of
from gridlens.engine.recipe import BOUNDARY_PREFIX, flag_of, method_settings
from gridlens.engine.render.backdrop.underlay import Underlay
from gridlens.engine.render.figure_options import FIGURE_CHOICES, FigureOptions
from gridlens.engine.results.strength import Membership
from gridlens.engine.settings import Choice, Kind, Number, Switch
from gridlens.engine.units import Duration, Length

PICTURE_CHOICES = ("axes", "reverse", "z_axis", "turn", "underlay", *FIGURE_CHOICES)
_UNDERLAY_FLAGS = {f"underlay_{name}": name for name in Underlay.kinds() if name != "path"}
_SPELLINGS = {  # a mark may be typed in place of its name
    "separator": {mark: name for name, mark in SEPARATORS.items()} | {r"\t": "tab"},
    "decimal": {mark: name for name, mark in DECIMALS.items()},
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise GridLensError(f"{message} (see gridlens-batch --help)")


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        print("GridLens", import_module("importlib.metadata").version("gridlens"))
        parser.exit()


class _Compile(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *_: Any, **__: Any) -> None:
        parser.exit(import_module("gridlens.engine.precompile").compile_ahead())


def _path(word: str) -> str:
    """cmd passes single quotes on."""
    quoted = re.fullmatch("'(.+)'", word)
    return quoted[1] if quoted and not os.path.lexists(word) else word


def parse_arguments(words: list[str] | None) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Return what concerns the command itself, and the choices that make up the recipe."""
    own = _parser().parse_args(words)
    figure = {name: getattr(own, flag) for flag, name in FIGURE_CHOICES.items() if flag in own}
    for_print = FigureOptions(**figure).for_print
    if own.figure_size:
        Number("", "", 16, 20_000, many=True).check("--figure-size", own.figure_size)
        if for_print:
            raise GridLensError("Give the figure's size in pixels or for print, and not both.")
    names = {
        "method",
        "boundary",
        "columns",
        "weight",
        "time",
        "within",
        "where",
        *method_settings(),
    }
    names |= Geometry.kinds().keys() | ReadOptions.kinds().keys() | Membership.kinds().keys()
    names |= {"apply", "edits", *PICTURE_CHOICES, *LayerOptions.kinds()}
    choices = {name: value for name, value in vars(own).items() if name in names}
    for name, value in choices.items():
        if name == "within":
            choices[name] = [parse_region(*region) for region in value]
        elif name in ("method", "boundary") and value == "none":
            choices[name] = None
        elif name in _SPELLINGS:
            choices[name] = _SPELLINGS[name].get(value, value)
        elif name != "columns" and isinstance(value, list) and len(value) == 1:
            choices[name] = value[0]
    placing = {name: getattr(own, flag) for flag, name in _UNDERLAY_FLAGS.items() if flag in own}
    if "underlay" in own:
        choices["underlay"] = [Underlay(path=path, **placing) for path in own.underlay]
    elif placing:
        raise GridLensError("Name the layer or the image with --underlay PATH.")
    return own, choices


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        suggest_on_error=True,
        prog="gridlens-batch",
        usage="%(prog)s FILE... [--method NAME] [--columns A B ...] [--boundary] [...] --out PATH",
        description="Find clusters and boundaries in tables. Whatever is left out is guessed.",
        epilog="Exit codes: 0 done, 1 a file failed, 2 wrong flags, 130 interrupted.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = parser.add_argument
    sources = "A table, a folder of tables, a pattern such as *.csv, or a saved project."
    add("files", nargs="+", type=_path, metavar="FILE", help=sources)
    add("--quiet", action="store_true", default=False, help="Print only notices and errors.")
    rerun = "Label a project's rows afresh, also if its source has changed."
    add("--rerun", action="store_true", default=False, help=rerun)
    add("--compile", action=_Compile, nargs=0, help="Compile every method now, on all cores.")
    add("--version", action=_Version, nargs=0, help="Print the version.")

    add = parser.add_argument_group("outputs (with several files, PATH is a folder)").add_argument
    for name, output in OUTPUTS.items():
        formats = " ".join(output.suffixes)
        add(
            flag_of(name),
            type=_path,
            metavar="PATH",
            default=None,
            help=f"{output.help} ({formats})",
        )
    add("--heat-map-of", choices=MEASURE.options, default="median", help=MEASURE.help)
    apart = "Beside the heat map, draw the columns that set this cluster apart."
    add("--heat-map-cluster", type=int, default=None, metavar="N", help=apart)
    add(
        "--overwrite-source",
        action="store_true",
        default=False,
        help="Allow --out to replace the file that was read, if only its formatting is lost.",
    )

    group = parser.add_argument_group("figure")
    add = group.add_argument
    add(
        "--figure-size",
        nargs=2,
        type=int,
        default=None,
        metavar=("WIDTH", "HEIGHT"),
        help="In pixels. Without any size, 1600 1200.",
    )
    add("--axes", nargs=2, metavar=("X", "Y"), help="The figure's columns, clustered or not.")
    add("--z-axis", metavar="COLUMN", help="A third column, for a figure in 3-D.")
    turn = "Where that is seen from, in degrees. The default is 30 25."
    add("--turn", nargs=2, type=float, metavar=("AZIMUTH", "ELEVATION"), help=turn)
    add("--reverse", choices=REVERSE.options, help=REVERSE.help)
    for flag, name in FIGURE_CHOICES.items():
        _add_setting(group, flag, FigureOptions.kinds()[name])
    beneath = "A GIS layer or an image, to lie beneath the points. Repeat it for more."
    add("--underlay", action="append", metavar="PATH", help=beneath)
    for flag, name in _UNDERLAY_FLAGS.items():
        _add_setting(group, flag, Underlay.kinds()[name])

    add = parser.add_argument_group("series").add_argument
    add("--by", metavar="COLUMN", default=None, help="Cluster the rows of each value on their own.")
    same = "Choose what is left open on the first part, and give all the others the same."
    add("--same-settings", action="store_true", default=False, help=same)
    pooled = f"One table of the clusters of every file or value ({' '.join(TABLE_SUFFIXES)})"
    add("--pooled", type=_path, metavar="PATH", default=None, help=pooled)

    group = parser.add_argument_group("columns (by name, or by number from 1)")
    add = group.add_argument
    add(
        "--columns",
        nargs="+",
        metavar="COLUMN",
        help="2 to 6 coordinates, or up to 4,096 measurements. Alone, 'all' stands for every "
        "measurement, and 'markers' for those of a cytometer.",
    )
    add("--weight", metavar="COLUMN", help="How much each row counts.")
    add("--time", metavar="COLUMN", help="Cluster in space and in this column of time.")
    add(
        "--within",
        nargs=3,
        action="append",
        metavar=("X", "Y", "CORNERS"),
        help=(
            'Use only the rows inside a rectangle, "0,0 5,5", or a polygon, "0,0 5,0 5,5", '
            "on the columns X and Y."
        ),
    )
    add(
        "--where",
        action="append",
        metavar="CONDITION",
        help=(
            'Use only the rows that pass, such as "mag > 2", "kind in (a, b)", "day between '
            '2024-05-01 and 2024-05-31" or "depth is not missing". Repeat it for more conditions.'
        ),
    )
    for name, kind in Geometry.kinds().items():
        _add_setting(group, name, kind)

    group = parser.add_argument_group("methods")
    add = group.add_argument
    add("--method", choices=[*CLUSTERERS, "none"], help="How to cluster. The default is auto.")
    add(
        "--apply",
        type=_path,
        metavar="PROJECT",
        help="In place of a method, label the rows with a saved project's clusters and names.",
    )
    add(
        "--edit",
        dest="edits",
        action="append",
        metavar="EDIT",
        help=(
            'Correct the clusters: "merge 1 2", "split 0", "move 3 to noise", "move to 2 within x '
            'y 0,0 5,5" or "inside 0 method=hotspots". Repeat it for further edits.'
        ),
    )
    add(
        "--boundary",
        nargs="?",
        const=next(iter(BOUNDARY_FINDERS)),
        choices=[*BOUNDARY_FINDERS, "none"],
        help="Also find boundary points. The default is robust.",
    )
    for name, methods in method_settings().items():
        kind = methods[0].settings.kinds()[name.removeprefix(BOUNDARY_PREFIX)]
        _add_setting(group, name, kind, f" [{', '.join(method.key for method in methods)}]")

    group = parser.add_argument_group("strength (Auto and Hot spots)")
    for name, kind in Membership.kinds().items():
        _add_setting(group, name, kind)

    group = parser.add_argument_group("outlines, layers and the map")
    for name, kind in LayerOptions.kinds().items():
        _add_setting(group, name, kind)

    group = parser.add_argument_group("reading")
    for name, kind in ReadOptions.kinds().items():
        _add_setting(group, name, kind)
    return parser


def _add_setting(group: Any, name: str, kind: Kind, note: str = "") -> None:
    """Values are only read here. The settings themselves check them."""
    text = f"{kind.label}: {kind.help}{note}".replace("%", "%%")
    if isinstance(kind, Switch):
        group.add_argument(flag_of(name), action=argparse.BooleanOptionalAction, help=text)
        return
    shown = "N" if isinstance(kind, Number) else "NAME"
    if isinstance(kind, Length):
        shown = "DURATION" if isinstance(kind, Duration) else "LENGTH"
    if isinstance(kind, Choice):
        shown = "{" + ",".join(kind.options) + "}"
    many = "+" if kind.many else None
    group.add_argument(flag_of(name), type=kind.parse, nargs=many, metavar=shown, help=text)


class Output(NamedTuple):
    help: str
    suffixes: tuple[str, ...]  # the default first
    ending: str = ""  # of its name in a folder


OUTPUTS = {
    "out": Output("Every row, with its labels", tuple(WRITE_SUFFIXES)),
    "summary": Output("The cluster table", tuple(TABLE_SUFFIXES), "-summary"),
    "differences": Output("What sets each cluster apart", tuple(TABLE_SUFFIXES), "-differences"),
    "heat_map": Output("Clusters against columns", (".png", ".svg", ".pdf"), "-heat-map"),
    "outlines": Output("Polygons", OUTLINE_SUFFIXES, "-outlines"),
    "figure": Output("A picture", (".png", ".svg", ".pdf")),
    "paragraph": Output("The methods, as a paragraph for a paper", (".txt",), "-methods"),
    "project": Output("A project for the window", (PROJECT_SUFFIX, ".json")),
}
NAME = "{name}"  # in a path, stands for the file's name without its suffix


class Job(NamedTuple):
    source: Path
    name: str  # among several files
    targets: dict[str, Path]  # by output
    taken: set[object]  # what all the jobs read and write

    def target_of(self, key: str, part: str) -> Path:
        """For one part of a series within the source. These are known only once it is read."""
        path, word = self.targets[key], re.sub(r"[^\w.+-]+", "_", part)[:80]
        stem, suffix = split_name(path)
        numbered = (f"{stem}-{word}{f'-{n}' * (n > 1)}{suffix}" for n in count(1))
        target = next(one for one in map(path.with_name, numbered) if _place(one) not in self.taken)
        if _identity(target) in self.taken:
            raise GridLensError(f"{target} is one of the files to read. Choose another name.")
        self.taken.add(_place(target))
        return target


def plan_jobs(
    files: Sequence[str],
    asked: Mapping[str, str],
    overwrite: bool,
    applied: str | None = None,
    pooled: str | None = None,
    underlays: Sequence[str] = (),
) -> list[Job]:
    """Refuse a plan in which an output would replace a source or another output."""
    if not (asked or pooled) or not all(asked.values()):
        raise GridLensError("Say where the result goes, with --out PATH.")
    sources, taken = files_among(map(Path, files)), set[object]()
    several = len(files) > 1 or sources != [Path(files[0])]
    names = file_names(sources) if several else [""]
    jobs = [
        Job(source, name, {k: _target(k, asked[k], source, stem, several) for k in asked}, taken)
        for source, name, stem in zip(sources, names, _distinct_stems(sources), strict=True)
    ]
    last = Job(sources[0], "", {} if pooled is None else {"pooled": Path(pooled)}, taken)
    if pooled is not None and Path(pooled).suffix.lower() not in TABLE_SUFFIXES:
        raise GridLensError(
            f"The name for --pooled must end in one of {', '.join(TABLE_SUFFIXES)}."
        )
    read = [*sources, Path(applied)] if applied else sources
    protected = {_identity(path) for source in read for path in _files_read(source)}
    protected |= {_identity(Path(path)) for path in underlays}
    for job in (*jobs, last):
        for key, target in job.targets.items():
            own = key == "out" and not is_project(job.source)
            replaces_own = own and _identity(target) == _identity(job.source)
            if _identity(target) in protected and not (replaces_own and overwrite):
                advice = "is one of the files to read. Choose another name for it."
                if replaces_own:
                    advice = "is the source. Choose another --out, or add --overwrite-source."
                raise GridLensError(f"{target} {advice}")
            if (place := _place(target)) in taken:
                raise GridLensError(f"Two outputs would both be written to {target}.")
            taken.add(place)
    taken |= protected
    return jobs


def _place(path: Path) -> str:
    return os.path.realpath(path).casefold()


def _target(key: str, text: str, source: Path, stem: str, several: bool) -> Path:
    output, path = OUTPUTS[key], Path(text.replace(NAME, stem))
    known = (suffix := path.suffix.lower()) in output.suffixes
    if text.endswith(("/", os.sep)) or path.is_dir():
        folder = True
    elif several and NAME not in text and (known or not names_a_format(suffix)):
        require_suffix(path, output.suffixes)
        if known and key != "out":  # --figure plots/map.svg
            return path.with_name(f"{stem}-{path.name}")
        folder = True
    else:
        folder = key != "out" and not path.suffix
    if folder:
        if path.is_file():
            raise GridLensError(f"{path} is a file, where a folder is needed.")
        suffix = _own_suffix(source) if key == "out" else output.suffixes[0]
        return path / f"{stem}{output.ending}{suffix}"
    if not known and (key != "out" or (names_a_format(suffix) and suffix not in TEXT.reads)):
        formats = ", ".join(output.suffixes)
        raise GridLensError(f"The name for {flag_of(key)} must end in one of {formats}.")
    require_suffix(path, output.suffixes)  # such as a.xlsx.gz
    return path


def _own_suffix(source: Path) -> str:
    suffix = source.suffix.lower()
    own = next((one for one in FORMATS if suffix in one.reads and one.writes), TEXT)
    inner = Path(source.stem).suffix.lower()
    if suffix == ".gz" and names_a_format(inner) and inner not in TEXT.reads:
        return ".csv.gz"
    return split_name(source)[1] if suffix in own.writes else next(iter(own.writes))


def _distinct_stems(sources: Sequence[Path]) -> Iterator[str]:
    """A name that is used again gets -2, -3 and so on."""
    stems = [split_name(source)[0] for source in sources]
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
        if is_project(source):
            yield from sources_of(source)


def _identity(path: Path) -> object:
    """The same for every name of one file."""
    try:
        status = Path(os.path.realpath(path)).stat()  # new/../a.csv is a.csv once new/ exists
    except OSError, ValueError:
        return path.absolute()
    return status.st_dev, status.st_ino
