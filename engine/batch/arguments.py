"""The command's flags, derived from the declarations of the settings."""

import argparse
from importlib import import_module
from typing import Any, NoReturn

from gridlens.engine.batch.outputs import OUTPUTS
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.options import DECIMALS, SEPARATORS, ReadOptions
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.recipe import BOUNDARY_PREFIX, flag_of, method_settings, parse_region
from gridlens.engine.results.strength import Membership
from gridlens.engine.settings import Choice, Kind, Number, Switch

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


def parse_arguments(words: list[str] | None) -> tuple[argparse.Namespace, dict[str, Any]]:
    """Return what concerns the command itself, and the choices that make up the recipe."""
    own = _parser().parse_args(words)
    Number("", "", 16, 20_000, many=True).check("--figure-size", own.figure_size)
    names = {"method", "boundary", "columns", "weight", "within", *method_settings()}
    names |= Geometry.kinds().keys() | ReadOptions.kinds().keys() | Membership.kinds().keys()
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
    return own, choices


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="gridlens-batch",
        usage="%(prog)s FILE... [--method NAME] [--columns A B ...] [--boundary] [...] --out PATH",
        description="Find clusters and boundaries in tables. Whatever is left out is guessed.",
        epilog="Exit codes: 0 done, 1 a file failed, 2 wrong flags, 130 interrupted.",
        argument_default=argparse.SUPPRESS,
        allow_abbrev=False,
    )
    add = parser.add_argument
    add("files", nargs="+", metavar="FILE", help="A table, or a saved project.")
    add("--quiet", action="store_true", default=False, help="Print only notices and errors.")
    rerun = "Label a project's rows afresh, also if its source has changed."
    add("--rerun", action="store_true", default=False, help=rerun)
    add("--version", action=_Version, nargs=0, help="Print the version.")

    add = parser.add_argument_group("outputs (with several files, PATH is a folder)").add_argument
    for name, output in OUTPUTS.items():
        formats = " ".join(output.suffixes)
        add(flag_of(name), metavar="PATH", default=None, help=f"{output.help} ({formats})")
    add(
        "--figure-size",
        nargs=2,
        type=int,
        default=(1600, 1200),
        metavar=("WIDTH", "HEIGHT"),
        help="In pixels. The default is 1600 1200.",
    )
    add(
        "--overwrite-source",
        action="store_true",
        default=False,
        help="Allow --out to replace the file that was read, if only its formatting is lost.",
    )

    group = parser.add_argument_group("columns (by name, or by number from 1)")
    add = group.add_argument
    add("--columns", nargs="+", metavar="COLUMN", help="The 2 to 6 coordinates.")
    add("--weight", metavar="COLUMN", help="How much each row counts.")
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
    for name, kind in Geometry.kinds().items():
        _add_setting(group, name, kind)

    group = parser.add_argument_group("methods")
    add = group.add_argument
    add("--method", choices=[*CLUSTERERS, "none"], help="How to cluster. The default is auto.")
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
    if isinstance(kind, Choice):
        shown = "{" + ",".join(kind.options) + "}"
    many = "+" if kind.many else None
    group.add_argument(flag_of(name), type=kind.parse, nargs=many, metavar=shown, help=text)
