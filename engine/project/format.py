"""A project as JSON. Nothing that is read is trusted until it has been checked."""

import json
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any, TypeVar, get_args

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.region import Region
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import unreadable
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS, method_of
from gridlens.engine.project.contents import ColouringKind, Project, Source, Stepping, ViewState
from gridlens.engine.recipe import Recipe
from gridlens.engine.settings import Choice, Number, Settings

T = TypeVar("T")

FORMAT = "gridlens-project"
VERSION = 1
PIECE = 1 << 20  # characters of embedded data: other threads get a turn between pieces
_INDEX = Number("", "", 0, 2**31 - 1, whole=True)


def write_project(path: Path, source: Source, project: Project, progress: Progress) -> None:
    where = {"path": source.path, "digest": source.digest} if source.text is None else {}
    document = {
        "format": FORMAT,
        "version": VERSION,
        "source": {"name": source.name, **where},
        "recipe": _recipe_to_json(project.recipe),
        "resolved": _recipe_to_json(project.resolved),
        "names": {str(label): name for label, name in sorted(project.names.items()) if name},
        "hidden": sorted(project.hidden),
        "selection": asdict(project.selection) if project.selection else None,
        "view": vars(project.view) | {"layers": dict(project.view.layers)},
    }
    with atomic_file(path) as file:
        file.write(_encode(document).removesuffix(b"\n}"))
        if source.text is not None:
            file.write(b',\n  "data": [')
            for block in progress.blocks(len(source.text), tr("Saving the project"), PIECE):
                file.write(b"," * bool(block.start) + _encode({"text": source.text[block]}))
            file.write(b"]")
        file.write(b"\n}\n")


def _encode(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=2, default=lambda number: number.item())
    return text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def _recipe_to_json(recipe: Recipe) -> dict[str, Any]:
    def method(settings: Settings | None) -> dict[str, Any] | None:
        return {"method": method_of(settings).key, **settings.given()} if settings else None

    return {
        "reading": recipe.reading.given(),
        "columns": recipe.columns,
        "weight": recipe.weight,
        "geometry": recipe.geometry.given(),
        "within": [asdict(region) for region in recipe.within],
        "clustering": method(recipe.clustering),
        "boundary": method(recipe.boundary),
    }


def read_project(path: Path, progress: Progress) -> tuple[Source, Project]:
    document = _load(path, progress)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise GridLensError(tr("{name} is not a GridLens project.", name=path.name))
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise GridLensError(
            tr(
                "{name} was saved by a newer GridLens, as version {version} of the project "
                "format. This one reads up to version {known}; update GridLens to open it.",
                name=path.name,
                version=version,
                known=VERSION,
            )
        )
    try:
        Number("", "", 1, VERSION, whole=True).check("version", version)
        return _source(document), _project(document)
    except GridLensError as error:
        cause = str(error)[:200]
        raise GridLensError(tr("{name} is damaged: {cause}", name=path.name, cause=cause)) from None


def _load(path: Path, progress: Progress) -> object:
    def each_object(pairs: dict[str, Any]) -> dict[str, Any]:
        progress.report(tr("Opening the project"))
        return pairs

    try:
        require_memory(4 * path.stat().st_size, tr("Opening the project"))
        return json.loads(path.read_bytes(), object_hook=each_object)
    except OSError as error:
        raise unreadable(path, error) from error
    except GridLensError:
        raise
    except (ValueError, RecursionError):
        text = tr("{name} is not a GridLens project, or is cut short.", name=path.name)
        raise GridLensError(text) from None


def _refuse(name: str) -> GridLensError:
    return GridLensError(tr("“{name}” is missing or not valid.", name=name))


def _as(kind: type[T], name: str, value: object) -> T:
    if not isinstance(value, kind):
        raise _refuse(name)
    return value


def _text(name: str, value: object) -> str:
    """JSON can spell half of a surrogate pair, which nothing can show or write."""
    return _as(str, name, value).encode(errors="replace").decode()


def _field(holder: Mapping[str, Any], name: str, read: Callable[[str, Any], T]) -> T | None:
    return None if holder.get(name) is None else read(name, holder[name])


def _items(holder: Mapping[str, Any], name: str, read: Callable[[str, Any], T]) -> tuple[T, ...]:
    return tuple(read(name, item) for item in _as(list, name, holder.get(name) or []))


def _source(document: dict[str, Any]) -> Source:
    source = _as(dict, "source", document.get("source"))
    name = _text("name", source.get("name"))
    if "data" in document:
        pieces = _items(
            document, "data", lambda key, one: _text(key, _as(dict, key, one).get("text"))
        )
        return Source(name=name, text="".join(pieces))
    path, digest = (_as(str, key, source.get(key)) for key in ("path", "digest"))
    return Source(name=name, path=path, digest=digest)


def _project(document: dict[str, Any]) -> Project:
    resolved = _recipe("resolved", document.get("resolved"))
    names = _as(dict, "names", document.get("names") or {})
    try:
        view = _view(_as(dict, "view", document.get("view")), len(resolved.columns or ()))
    except GridLensError:  # no reason to refuse the rest of the work
        view = ViewState()
    return Project(
        recipe=_recipe("recipe", document.get("recipe")),
        resolved=resolved,
        names={_INDEX.check("names", _INDEX.parse(k)): _text("names", names[k]) for k in names},
        hidden=frozenset(_items(document, "hidden", replace(_INDEX, low=-1).check)),
        selection=_field(document, "selection", _region),
        view=view,
    )


def _recipe(name: str, value: object) -> Recipe:
    held = _as(dict, name, value)
    return Recipe(
        reading=_settings(ReadOptions, "reading", held.get("reading") or {}),
        columns=_items(held, "columns", _column) or None,
        weight=_field(held, "weight", _column),
        geometry=_settings(Geometry, "geometry", held.get("geometry") or {}),
        within=_items(held, "within", _region),
        clustering=_field(held, "clustering", lambda key, one: _method(CLUSTERERS, key, one)),
        boundary=_field(held, "boundary", lambda key, one: _method(BOUNDARY_FINDERS, key, one)),
    )


def _settings(group: type[Settings], name: str, value: object) -> Any:
    held = _as(dict, name, value)
    for unknown in held.keys() - group.kinds().keys():
        raise GridLensError(tr("There is no setting called {name}.", name=repr(unknown)))
    return group(**held)


def _method(methods: Mapping[str, Method[Any]], name: str, value: object) -> Any:
    held = dict(_as(dict, name, value))
    key = Choice("", "", tuple(methods)).check(name, held.pop("method", None))
    return _settings(methods[key].settings, name, held)


def _column(name: str, value: object) -> int | str:
    return value if isinstance(value, str) else int(_INDEX.check(name, value))


def _region(name: str, value: object) -> Region:
    held = _as(dict, name, value)
    columns: Any = _items(held, "columns", _column)
    transforms = held.get("transforms", ("none", "none"))
    return Region(columns, held.get("corners", ()), transforms, held.get("meridian"))


def _view(held: dict[str, Any], columns: int) -> ViewState:
    axes = _items(held, "axes", replace(_INDEX, high=columns - 1).check) or (0, 1)
    if len(axes) != 2 or axes[0] == axes[1]:
        raise _refuse("axes")
    span = _items(held, "range", Number("", "", -1e300, 1e300).check)
    if span and not (len(span) == 4 and span[0] < span[1] and span[2] < span[3]):
        raise _refuse("range")
    colouring = _field(held, "colouring", Choice("", "", get_args(ColouringKind)).check)
    colour_column = _field(held, "colour_column", _column)
    if colouring in ("numbers", "categories") and colour_column is None:
        raise _refuse("colour_column")
    layers = _as(dict, "layers", held.get("layers") or {})
    return ViewState(
        axes=axes,
        range=span or None,
        colouring=colouring or "cluster",
        colour_column=colour_column,
        layers={key: _as(bool, "layers", on) for key, on in layers.items()},
        outlines=_as(bool, "outlines", held.get("outlines", False)),
        stepping=_field(held, "stepping", Choice("", "", get_args(Stepping)).check),
        step=_field(held, "step", _INDEX.check),
    )
