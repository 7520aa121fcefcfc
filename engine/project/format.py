"""A project as JSON. Nothing that is read is trusted until it has been checked."""

import base64
import json
import zlib
from collections.abc import Callable, Mapping
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray

from gridlens.engine.atomic import atomic_file
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.conditions import Filter
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.place import LayerOptions
from gridlens.engine.data.points import MAX_POINTS
from gridlens.engine.data.region import Region
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import unreadable
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.applied import METHOD as APPLIED
from gridlens.engine.methods.method import Method
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS, method_of
from gridlens.engine.project.edits import Origin, Project, SavedResult, Stepping, ViewState
from gridlens.engine.project.parts import Aside, Packed, Series
from gridlens.engine.recipe import Recipe
from gridlens.engine.render.backdrop.underlay import Underlay
from gridlens.engine.render.figure_options import FigureOptions
from gridlens.engine.render.scene import ColouringKind
from gridlens.engine.render.three_d.camera import AZIMUTH, ELEVATION, Camera
from gridlens.engine.results.corrections import Correction, parse_correction
from gridlens.engine.results.history import Stage
from gridlens.engine.results.result import EXCESS_FIELDS, Arrays
from gridlens.engine.results.strength import Membership
from gridlens.engine.results.tags import NEIGHBOURS, SAMPLED, Fingerprint, Tag
from gridlens.engine.settings import Choice, Number, Settings

FORMAT = "gridlens-project"
VERSION = 2
DTYPES = ("|b1", "|i1", "<i2", "<i4", "<f2", "<f4", "<f8")
PIECE = 1 << 20  # characters of data or of an array: other threads get a turn between pieces
FINDING_LETTERS = 80
_LABELLERS = CLUSTERERS | {APPLIED.key: APPLIED}
_INDEX = Number("", "", 0, 2**31 - 1, whole=True)


def write_project(path: Path, source: Origin, project: Project, progress: Progress) -> None:
    where = {"path": source.path, "digest": source.digest} if source.text is None else {}
    saved = project.saved
    assert saved
    tags = sorted(saved.placed.items())
    document = {
        "format": FORMAT,
        "version": VERSION,
        "source": {"name": source.name, **where},
        "recipe": _recipe_to_json(project.recipe),
        "membership": project.membership.given(),
        "layer_options": project.layer_options.given(),
        "names": {str(label): tag.name for label, tag in tags if tag.name},
        "hidden": [label for label, tag in tags if tag.hidden],
        "selection": asdict(project.selection) if project.selection else None,
        "view": vars(project.view)
        | {"layers": dict(project.view.layers), "figure": project.view.figure.given()}
        | {"camera": vars(project.view.camera)},
        "underlays": [one.given() for one in project.underlays],
        "drawn": project.drawn,
        "files": [path.as_posix() for path in project.series.files],
        "other_parts": [
            {"part": key, "names": [*map(_tag_to_json, own)], "edits": _edits_to_json(corrections)}
            for key, own, corrections in project.series.aside
        ],
        "unplaced": [*map(_tag_to_json, saved.unplaced)],
        "fingerprints": {str(label): _fingerprint_to_json(tag) for label, tag in tags},
        **result_to_json(saved, progress),
        "other_results": [
            {"part": one.key, "digest": one.digest, **one.held} for one in project.series.packed
        ],
    }
    with atomic_file(path) as file:
        file.write(_encode(document).removesuffix(b"\n}"))
        if source.text is not None:
            file.write(b',\n  "data": [')
            for block in progress.blocks(len(source.text), tr("Saving the project"), PIECE):
                file.write(b"," * bool(block.start) + _encode({"text": source.text[block]}))
            file.write(b"]")
        file.write(b"\n}\n")


def result_to_json(saved: SavedResult, progress: Progress) -> dict[str, Any]:
    def each(arrays: Arrays) -> dict[str, Any]:
        return {name: _array_to_json(array, progress) for name, array in arrays.items()}

    return {
        "resolved": _recipe_to_json(saved.resolved),
        "finding": saved.finding,
        "given_names": saved.given_names,
        "stages": [each(stage._asdict()) for stage in saved.stages],
        "arrays": each(saved.arrays),
    }


def _encode(value: object) -> bytes:
    text = json.dumps(value, ensure_ascii=False, indent=2, default=lambda number: number.item())
    return text.encode(errors="backslashreplace")  # a file's name need not be valid Unicode


def _array_to_json(array: NDArray[Any], progress: Progress) -> dict[str, Any]:
    if array.dtype.kind == "i":
        array = array.astype(np.min_scalar_type(-int(array.max(initial=0)) - 1))
    packer = zlib.compressobj(strategy=zlib.Z_RLE)  # labels come in runs, or else at random
    flat = array.ravel()
    parts = [packer.compress(flat[block].data) for block in progress.blocks(len(flat))]
    packed, size = b"".join([*parts, packer.flush()]), PIECE // 4 * 3
    texts = [
        base64.b64encode(packed[at : at + size]).decode() for at in range(0, len(packed), size)
    ]
    held = texts[0] if len(texts) == 1 else [{"text": text} for text in texts]
    return {"dtype": array.dtype.str, "length": len(flat), "zlib": held}


def _tag_to_json(tag: Tag) -> dict[str, Any]:
    return vars(tag) | {"fingerprint": _fingerprint_to_json(tag)}


def _edits_to_json(corrections: tuple[Correction, ...]) -> list[dict[str, str]]:
    return [{"edit": one.text, "basis": one.basis} for one in corrections]


def _fingerprint_to_json(tag: Tag) -> dict[str, Any] | None:
    if (one := tag.fingerprint) is None:
        return None
    return {
        "columns": one.columns,
        "sizes": one.sizes.tolist(),
        "sampled": np.bincount(one.owners).tolist(),
        "values": _array_to_json(one.values, Progress()),
    }


def _recipe_to_json(recipe: Recipe) -> dict[str, Any]:
    def method(settings: Settings | None) -> dict[str, Any] | None:
        return {"method": method_of(settings).key, **settings.given()} if settings else None

    return {
        "reading": recipe.reading.given(),
        "columns": recipe.columns,
        "weight": recipe.weight,
        "time": recipe.time,
        "geometry": recipe.geometry.given(),
        "within": [asdict(region) for region in recipe.within],
        "where": [asdict(one) for one in recipe.where],
        "part": asdict(recipe.part) if recipe.part else None,
        "clustering": method(recipe.clustering),
        "boundary": method(recipe.boundary),
        "edits": _edits_to_json(recipe.corrections),
    }


def read_project(path: Path, progress: Progress) -> tuple[int, Origin, Project]:
    """The format's version comes first. `saved` has no arrays if the file has no labels."""
    document = _load(path, progress)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise GridLensError("{name} is not a GridLens project.", name=path.name)
    version = document.get("version")
    if type(version) is int and version > VERSION:
        raise GridLensError(
            "{name} was saved by a newer GridLens, as version {version} of the project "
            "format. This one reads up to version {known}; update GridLens to open it.",
            name=path.name,
            version=version,
            known=VERSION,
        )
    try:
        version = Number("", "", 1, VERSION, whole=True).check("version", version)
        return version, _source(document), _project(document, version)
    except GridLensError as error:
        cause = str(error)[:200]
        raise GridLensError("{name} is damaged: {cause}", name=path.name, cause=cause) from None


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
    except ValueError, RecursionError:
        text = tr("{name} is not a GridLens project, or is cut short.", name=path.name)
        raise GridLensError(text) from None


def _refuse(name: str) -> GridLensError:
    return GridLensError("“{name}” is missing or not valid.", name=name)


def _as[T](kind: type[T], name: str, value: object) -> T:
    if not isinstance(value, kind):
        raise _refuse(name)
    return value


def _text(name: str, value: object) -> str:
    """JSON can spell half of a surrogate pair, which nothing can show or write."""
    return _as(str, name, value).encode(errors="replace").decode()


def _field[T](holder: Mapping[str, Any], name: str, read: Callable[[str, Any], T]) -> T | None:
    return None if holder.get(name) is None else read(name, holder[name])


def _items[T](holder: Mapping[str, Any], name: str, read: Callable[[str, Any], T]) -> tuple[T, ...]:
    items = holder.get(name) or []  # a tuple, if it was packed and never written
    return tuple(
        read(name, one) for one in (items if type(items) is tuple else _as(list, name, items))
    )


def _piece(name: str, value: object) -> str:
    return _text(name, _as(dict, name, value).get("text"))


def _source(document: dict[str, Any]) -> Origin:
    source = _as(dict, "source", document.get("source"))
    name = _text("name", source.get("name"))
    if "data" in document:
        return Origin(name=name, text="".join(_items(document, "data", _piece)))
    path, digest = (_as(str, key, source.get(key)) for key in ("path", "digest"))
    return Origin(name=name, path=path, digest=digest)


def _as_in_version_1(recipe: Recipe) -> Recipe:
    """Pin what version 1 had no choice of, so that its points stay the same."""
    geometry = recipe.geometry
    cofactor = 1.0 if "asinh" in (geometry.transforms or ()) else None
    geometry = replace(geometry, cofactor=cofactor, keep_placeholders=True)
    return replace(recipe, reading=replace(recipe.reading, angles="written"), geometry=geometry)


def result_from_json(held: dict[str, Any], recipe: Recipe) -> SavedResult:
    resolved, given = _recipe("resolved", held.get("resolved")), _items(held, "given_names", _text)
    arrays = _arrays(_as(dict, "arrays", held.get("arrays") or {}), resolved, len(given))
    stages = _stages(held, arrays, resolved, len(given))
    if arrays and not (
        type(recipe.clustering) is type(resolved.clustering)
        and type(recipe.boundary) is type(resolved.boundary)
    ):
        raise _refuse("resolved")
    finding = " ".join((_field(held, "finding", _text) or "").split())[:FINDING_LETTERS]
    return SavedResult(recipe, resolved, arrays, {}, (), finding, given, stages)


def _project(document: dict[str, Any], version: int) -> Project:
    recipe, placed = _recipe("recipe", document.get("recipe")), _placed(document)
    saved, unplaced = result_from_json(document, recipe), _items(document, "unplaced", _tag)
    resolved, arrays = saved.resolved, saved.arrays
    if version == 1:
        recipe, resolved = _as_in_version_1(recipe), _as_in_version_1(resolved)
    saved = replace(saved, recipe=recipe, resolved=resolved, placed=placed, unplaced=unplaced)
    try:
        axes = 2 if "map" in arrays else len(resolved.columns or ()) + (resolved.time is not None)
        view = _view(_as(dict, "view", document.get("view")), axes)
    except GridLensError:  # no reason to refuse the rest of the work
        view = ViewState()
    membership = _settings(Membership, "membership", document.get("membership") or {})
    options = _settings(LayerOptions, "layer_options", document.get("layer_options") or {})
    selection = _field(document, "selection", _region)
    return Project(
        recipe,
        (*unplaced, *placed.values()),
        selection,
        saved,
        view,
        membership=membership,
        layer_options=options,
        drawn=_as(bool, "drawn", document.get("drawn", False)),
        underlays=_items(document, "underlays", partial(_settings, Underlay)),
        series=Series(
            _items(document, "files", lambda key, one: Path(_as(str, key, one))),
            _items(document, "other_parts", _aside),
            _items(document, "other_results", _packed),
        ),
    )


def _aside(name: str, value: object) -> Aside:
    held = _as(dict, name, value)
    key = _as(str, "part", held.get("part"))
    return Aside(key, _items(held, "names", _tag), _items(held, "edits", _correction))


def _packed(name: str, value: object) -> Packed:
    held = dict(_as(dict, name, value))
    key, digest = (_as(str, field, held.pop(field, None)) for field in ("part", "digest"))
    return Packed(key, digest, held)


def _placed(document: dict[str, Any]) -> dict[int, Tag]:
    def by_label[T](name: str, read: Callable[[str, Any], T]) -> dict[int, T | None]:
        held = _as(dict, name, document.get(name) or {})
        return {_INDEX.check(name, _INDEX.parse(key)): _field(held, key, read) for key in held}

    names, fingerprints = by_label("names", _text), by_label("fingerprints", _fingerprint)
    hidden = set(_items(document, "hidden", replace(_INDEX, low=-1).check))
    return {
        label: Tag(fingerprints.get(label), names.get(label) or "", label in hidden, label)
        for label in sorted(hidden | names.keys())
        if label >= 0 and (names.get(label) or label in hidden)
    }


def _tag(name: str, value: object) -> Tag:
    held = _as(dict, name, value)
    return Tag(
        _field(held, "fingerprint", _fingerprint),
        _text("name", held.get("name")),
        _as(bool, "hidden", held.get("hidden")),
        _field(held, "number", _INDEX.check),
    )


def _fingerprint(name: str, value: object) -> Fingerprint:
    held = _as(dict, name, value)
    columns, values = _items(held, "columns", _text), _array("values", held.get("values"))
    sizes = _items(held, "sizes", replace(_INDEX, low=1).check)
    sampled = _items(held, "sampled", replace(_INDEX, low=1, high=SAMPLED).check)
    if not (
        0 < len(sizes) == len(sampled) <= NEIGHBOURS + 1
        and 0 < len(values) == len(columns) * sum(sampled)
        and np.isfinite(values).all()
    ):
        raise _refuse(name)
    owners = np.repeat(np.arange(len(sizes)), sampled)
    return Fingerprint(
        columns, values.reshape(len(owners), -1).astype(float), owners, np.array(sizes)
    )


def _array(name: str, value: object, fewest: int = 1) -> NDArray[Any]:
    held = _as(dict, name, value)
    dtype = np.dtype(Choice("", "", DTYPES).check("dtype", held.get("dtype")))
    length = replace(_INDEX, low=fewest, high=MAX_POINTS).check("length", held.get("length"))
    require_memory(length * (dtype.itemsize + 8), tr("Opening the project"))
    try:
        whole = isinstance(held.get("zlib"), str)
        texts = [held["zlib"]] if whole else _items(held, "zlib", _piece)
        unpacker, packed = zlib.decompressobj(), b"".join([base64.b64decode(one) for one in texts])
        array = np.frombuffer(unpacker.decompress(packed, length * dtype.itemsize + 1), dtype)
    except ValueError, zlib.error:
        raise _refuse(name) from None
    if len(array) != length or not unpacker.eof:  # only the end holds the checksum
        raise _refuse(name)
    return array.astype(np.int32 if dtype.kind == "i" else dtype)


def _arrays(held: dict[str, Any], resolved: Recipe, given: int) -> Arrays:
    """`given` counts the clusters of an applied project, which alone may be empty."""
    arrays = {name: _array(name, value) for name, value in held.items()}
    needed = {"rows": "b"} | ({"labels": "i"} if resolved.clustering else {})
    needed |= dict.fromkeys(("coarse", "fine", "noise") if resolved.boundary else (), "b")
    needed |= {name: "i" for name in ("strength", "pieces", "parents") if name in arrays}
    excess = dict.fromkeys(EXCESS_FIELDS if arrays.keys() & EXCESS_FIELDS else (), "f")
    for name, kind in (needed | excess).items() if arrays else ():
        if name not in arrays or arrays[name].dtype.kind != kind:
            raise _refuse(name)
    for name, array in arrays.items():
        length = np.count_nonzero(arrays["rows"]) * (2 if name == "map" else 1)
        if name not in ("rows", "parents", *excess) and len(array) != length:
            raise _refuse(name)
    if "map" in arrays and not (arrays["map"].dtype == float and np.isfinite(arrays["map"]).all()):
        raise _refuse("map")
    if arrays and resolved.clustering:
        labels = arrays["labels"]
        numbered = -1 <= labels.min() <= labels.max() < (given or len(labels))
        if not (numbered and (given or np.bincount(labels + 1)[1:].all())):
            raise _refuse("labels")
        if "parents" in arrays and not _are_labels(arrays["parents"], given, given):
            raise _refuse("parents")
        for name in excess:
            if len(arrays[name]) != labels.max() + 1:
                raise _refuse(name)
    if (
        "strength" in arrays
        and not 0 <= arrays["strength"].min() <= arrays["strength"].max() <= 100
    ):
        raise _refuse("strength")
    return arrays


def _are_labels(array: NDArray[Any], length: int, clusters: int) -> bool:
    numbered = array.dtype.kind == "i" and ((array >= -1) & (array < clusters)).all()
    return len(array) == length and bool(numbered)


def _stages(
    document: dict[str, Any], arrays: Arrays, resolved: Recipe, given: int
) -> tuple[Stage, ...]:
    def stage(name: str, value: object) -> Stage:
        held = _as(dict, name, value)
        return Stage(*(_array(name, held.get(field), fewest=0) for field in Stage._fields))

    if not (arrays and resolved.corrections):
        return ()
    stages, pieces = _items(document, "stages", stage), arrays.get("pieces")
    if len(stages) != len(resolved.corrections) + 1 or pieces is None or "labels" not in arrays:
        raise _refuse("stages")
    count, before = len(stages[0].labels), given or int(arrays["labels"].max()) + 1
    valid = 0 <= pieces.min() <= pieces.max() < count and len(stages[0].parents) == before
    for labels, parents, heirs, touched in stages:
        clusters = len(parents)
        lengths = (labels, count), (parents, clusters), (heirs, before)
        valid &= all(_are_labels(array, length, clusters) for array, length in lengths)
        valid &= (touched.dtype.kind, len(touched)) == ("b", count)
        before = clusters
    if not (valid and np.array_equal(stages[0].labels[pieces], arrays["labels"])):
        raise _refuse("stages")
    return stages


def _correction(name: str, value: object) -> Correction:
    held = _as(dict, name, value)
    made = parse_correction(_text("edit", held.get("edit")))
    return replace(made, basis=_text("basis", held.get("basis", "")))


def _recipe(name: str, value: object) -> Recipe:
    held = _as(dict, name, value)
    return Recipe(
        reading=_settings(ReadOptions, "reading", held.get("reading") or {}),
        columns=_items(held, "columns", _column) or None,
        weight=_field(held, "weight", _column),
        time=_field(held, "time", _column),
        geometry=_settings(Geometry, "geometry", held.get("geometry") or {}),
        within=_items(held, "within", _region),
        where=_items(held, "where", _filter),
        part=_field(held, "part", _filter),
        clustering=_field(held, "clustering", lambda key, one: _method(_LABELLERS, key, one)),
        corrections=_items(held, "edits", _correction),
        boundary=_field(held, "boundary", lambda key, one: _method(BOUNDARY_FINDERS, key, one)),
    )


def _settings(group: type[Settings], name: str, value: object) -> Any:
    held = _as(dict, name, value)
    for unknown in held.keys() - group.kinds().keys():
        raise GridLensError("There is no setting called {name}.", name=repr(unknown))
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
    given = ("transforms", "meridian", "cofactors", "sight", "rows")
    rest = {key: held[key] for key in given if key in held}
    return Region(columns, held.get("corners", ()), **rest)


def _filter(name: str, value: object) -> Filter:
    held = _as(dict, name, value)
    return Filter(
        _column("column", held.get("column")),
        _text("test", held.get("test")),
        _items(held, "values", _text),
        _as(bool, "negated", held.get("negated", False)),
    )


def _camera(name: str, value: object) -> Camera:
    held = _as(dict, name, value)
    shift = _items(held, "shift", Number("", "", -1e9, 1e9).check)
    if len(shift) != 2:
        raise _refuse(name)
    angles = AZIMUTH.check(name, held.get("azimuth")), ELEVATION.check(name, held.get("elevation"))
    return Camera(*angles, shift, _as(bool, name, held.get("reversed")))


def _view(held: dict[str, Any], columns: int) -> ViewState:
    axes = _items(held, "axes", replace(_INDEX, high=columns - 1).check) or (0, 1)
    if len(axes) != 2 or axes[0] == axes[1]:
        raise _refuse("axes")
    shown: Any = _items(held, "columns", _column)
    reverse: Any = _items(held, "reversed", lambda key, one: _as(bool, key, one)) or (False, False)
    if len(reverse) != 2 or len(shown) not in (0, 2):
        raise _refuse("columns")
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
        columns=shown or None,
        reversed=reverse,
        z_column=_field(held, "z_column", _column),
        camera=_field(held, "camera", _camera) or Camera(),
        range=span or None,
        colouring=colouring or "cluster",
        colour_column=colour_column,
        layers={key: _as(bool, "layers", on) for key, on in layers.items()},
        outlines=_as(bool, "outlines", held.get("outlines", False)),
        stepping=_field(held, "stepping", Choice("", "", get_args(Stepping)).check),
        step=_field(held, "step", _INDEX.check),
        figure=_settings(FigureOptions, "figure", held.get("figure") or {}),
    )
