"""Bring the world's coasts and the user's underlays onto the axes that are shown."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.place import NO_CRS
from gridlens.engine.data.sphere import METRES_PER_DEGREE, wrapped
from gridlens.engine.files.guess import on_the_sky
from gridlens.engine.files.source import unreadable
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.marks import Layer
from gridlens.engine.render.backdrop import world
from gridlens.engine.render.backdrop.drawing import Image, Part, Shapes
from gridlens.engine.render.backdrop.paths import Paths, index_paths, joined
from gridlens.engine.render.backdrop.underlay import Underlay
from gridlens.engine.render.view import Axes, View, home_view
from gridlens.engine.units import Unit, in_unit

COASTS = Layer("coasts", "Coastlines", "Land and lakes, true to about 1 km.", "line", "muted")
BORDERS = Layer(
    "borders",
    "Borders",
    "Borders of countries. They imply no view on any dispute.",
    "line",
    "muted",
)
WGS84 = "EPSG:4326"
CLOSEST = 120.0  # metres to a pixel: any closer, and points near a shore would seem to be at sea
COARSE = 6000.0  # from here on, the low resolution is as good
_MESH = 32  # cells along a side, within each of which an image is warped bilinearly
_UNDERLAY_INKS = ("strong", "blue", "green", "purple")

Convert = Callable[[FloatArray], FloatArray]


class Site(NamedTuple):
    """What the shown axes are, as a map. x is the easting or the longitude."""

    crs: str | None
    meridian: float | None  # if they are degrees
    swapped: bool  # x is shown up the side
    unit: Unit | None


class Backdrop(NamedTuple):
    parts: tuple[Part, ...] = ()  # the lowest first
    problems: tuple[GridLensError, ...] = ()  # of the underlays that are left out


def backdrop_of(
    shown: Dataset,
    axes: Axes,
    clustered: Dataset,
    crs: str | None,
    underlays: tuple[Underlay, ...],
    progress: Progress = UNWATCHED,
) -> Backdrop:
    """`shown` is the `clustered` dataset, or the same points on other columns."""
    if (site := site_of(shown, axes, clustered, crs)) is None:
        return Backdrop()
    home = home_view(shown.points, axes[::-1] if site.swapped else axes)
    parts, problems = list[Part](), []
    if site.crs:
        with suppress(GridLensError):  # a map of another planet
            parts += _world(site, None if site.meridian is not None else home)
    for at, underlay in enumerate(underlays):
        progress.check()
        ink: Any = _UNDERLAY_INKS[at % len(_UNDERLAY_INKS)]
        layer = Layer(f"underlay {underlay.name}", underlay.name, "", "line", ink)
        try:
            parts += _underlay(underlay, layer, site, home)
        except GridLensError as error:
            problems.append(error)
    return Backdrop(tuple(parts), tuple(problems))


def site_of(shown: Dataset, axes: Axes, clustered: Dataset, asked: str | None) -> Site | None:
    """None unless the axes are a layer's own, or degrees, or the first two clustered columns."""
    if shown.wide:
        return None
    table, space = shown.table, shown.points.space
    columns = shown.columns[axes[0]], shown.columns[axes[1]]
    off_map = asked is not None and asked.lower() == NO_CRS
    if space.geographic and {*axes} == {0, 1}:
        earthly = not (off_map or on_the_sky(shown.names[0]))
        return Site(WGS84 if earthly else None, space.meridian, axes[0] == 1, None)
    own = table.position if table.crs else clustered.columns[:2]
    if {*columns} != {*own}:
        own, asked = clustered.columns[:2], NO_CRS
    if {*columns} != {*own} or any(space.transforms[axis] != "none" for axis in axes):
        return None
    crs = asked or table.crs or NO_CRS
    return Site(None if crs.lower() == NO_CRS else crs, None, columns[0] != own[0], space.unit)


def _converter(source: str | None, target: str | None) -> Convert:
    """Coordinates of an unknown system are taken as they stand."""
    if not (source and target) or source == target:
        return np.asarray
    from gridlens.engine.files.gis.crs import converter, require_crs  # slow to import

    return converter(require_crs(source), require_crs(target))


def _shapes(layer: Layer, site: Site, paths: Paths, *style: Any) -> Shapes:
    corners = paths.corners[:, ::-1] if site.swapped else paths.corners
    return Shapes(layer, index_paths(Paths(corners, paths.starts).finite()), *style)


@lru_cache(2)
def _world(site: Site, home: View | None) -> tuple[Part, ...]:
    """A projection holds only near its own region, so it gets the land around `home`."""
    if home is None:
        assert site.meridian is not None
        box, metres = View(site.meridian - 180, site.meridian + 180, -90, 90), METRES_PER_DEGREE
    else:
        box, metres = _surroundings(site, home)
    convert = _converter(WGS84, site.crs)
    parts = list[Part]()
    levels: Any = ("i", CLOSEST, COARSE), ("l", COARSE, np.inf)
    for resolution, *span in levels:
        rings, shores = world.land(resolution, box)
        scales = span[0] / metres, span[1] / metres
        for layer, paths, opacity, stroke in (
            (COASTS, rings, 0.08, 0.0),
            (BORDERS, world.borders(resolution, box), 0.36, 0.5),
            (COASTS, shores, 0.45, 0.55),
        ):
            placed = Paths(convert(paths.corners), paths.starts)
            parts.append(_shapes(layer, site, placed, opacity, stroke, scales))
    return tuple(parts)


def _surroundings(site: Site, home: View) -> tuple[View, float]:
    """A box of degrees well around a projected one, and the metres in a unit of the latter."""
    probes = np.array([*product(np.linspace(*home[:2], 9), np.linspace(*home[2:], 9))])
    degrees = _converter(site.crs, WGS84)(probes)
    known = np.isfinite(degrees).all(axis=1) & (np.abs(degrees[:, 1]) <= 90)
    if known.sum() < 2:
        raise GridLensError("These coordinates are not degrees.")
    from gridlens.engine.files.gis.crs import require_crs

    crs = require_crs(site.crs or "")
    metres = METRES_PER_DEGREE if crs.is_geographic else crs.axis_info[0].unit_conversion_factor
    x, y = degrees[known].T
    x = wrapped(x, x[len(x) // 2])
    middle, reach = (x.min() + x.max()) / 2, min(np.ptp(x) + 12, 180)
    south, north = np.clip((y.min() - np.ptp(y) / 2 - 8, y.max() + np.ptp(y) / 2 + 8), -89.9, 89.9)
    return View(middle - reach, middle + reach, south, north), float(metres)


def _underlay(underlay: Underlay, layer: Layer, site: Site, home: View) -> list[Part]:
    path = Path(underlay.path)
    try:
        if not path.is_file():
            raise GridLensError("The underlay {path} was moved or deleted.", path=path)
        stamp = path.stat().st_mtime_ns
    except OSError as error:
        raise unreadable(path, error) from error
    parts: list[Part] = []
    if underlay.is_image:
        pyramid, box = _image(path, stamp, site, underlay.pixel_size, underlay.extent)
        shown = View(*box[2:], *box[:2]) if site.swapped else box
        parts.append(
            Image(replace(layer, shape="fill", ink="muted"), pyramid, shown, underlay.opacity)
        )
    else:
        areas, lines, places, box = _features(path, stamp, site, underlay.layer)
        layer = layer if len(lines.corners) else replace(layer, shape="cross")
        for paths, share, stroke in ((areas, 0.07, 0.0), (lines, 0.7, 0.7), (places, 1.0, 1.0)):
            if len(getattr(paths, "corners", paths)):
                parts.append(Shapes(layer, paths, share * underlay.opacity, stroke))
    near = home.scaled(3)
    if not (box.x0 <= near.x1 and near.x0 <= box.x1 and box.y0 <= near.y1 and near.y0 <= box.y1):
        raise GridLensError(
            "{name} lies far from the points, from ({x0:.6g}, {y0:.6g}) to ({x1:.6g}, {y1:.6g}). "
            "Name the points' reference system (File ▸ Reference system, or --crs), or give an "
            "image its pixel size or its extent.",
            name=path.name,
            **box._asdict(),
        )
    return parts


@lru_cache(6)
def _features(path: Path, stamp: int, site: Site, layer: str | None) -> tuple[Any, Any, Any, View]:
    """Areas, lines and places, and the box around them. `stamp` tells when the file changed."""
    import shapely

    from gridlens.engine.files.gis.shapes import read_shapes  # slow to import

    def paths_of(lines: Any, convert: Convert) -> Paths:
        lengths = shapely.get_num_coordinates(lines)
        paths = Paths(convert(shapely.get_coordinates(lines)), np.r_[0, lengths.cumsum()]).finite()
        if site.meridian is None or not len(paths.corners):
            return paths
        firsts = paths.corners[paths.starts[:-1], 0]  # a path goes round the globe as a whole
        paths.corners[:, 0] += (wrapped(firsts, site.meridian) - firsts)[paths.owners]
        return paths

    kinds, rings, lines, places = shapely.GeometryType, [], [], []
    for crs, shapes in read_shapes(path, layer, UNWATCHED):
        while (shapely.get_type_id(shapes) >= kinds.MULTIPOINT).any():
            shapes = shapely.get_parts(shapes)
        # GeoJSON that names no system counts as degrees, also when it holds metres or pixels.
        flat = crs == WGS84 and np.abs(shapely.get_coordinates(shapes)[:, 1]).max(initial=0) > 100
        convert, kind = _converter(None if flat else crs, site.crs), shapely.get_type_id(shapes)
        areas = shapely.orient_polygons(shapes[kind == kinds.POLYGON])
        rings.append(paths_of(shapely.get_rings(areas), convert))
        lines.append(paths_of(shapes[kind == kinds.LINESTRING], convert))
        places.append(paths_of(shapes[kind == kinds.POINT], convert))
    every = joined([*rings, *lines, *places]).corners
    if not len(every):
        raise GridLensError("{name} holds nothing to draw on these axes.", name=path.name)
    (x0, y0), (x1, y1) = every.min(axis=0).tolist(), every.max(axis=0).tolist()
    filled, drawn, marked = (
        _shapes(COASTS, site, joined(some), 1.0).paths for some in (rings, rings + lines, places)
    )
    return filled, drawn, marked[0], View(x0, x1, y0, y1)


@lru_cache(3)
def _image(
    path: Path, stamp: int, site: Site, pixel_size: float | str | None, extent: Any
) -> tuple[tuple[Any, ...], View]:
    """Its pyramid, and its box. The user's placing comes first, then the file's, then pixels."""
    from gridlens.engine.files.images import read_image

    image, matrix, crs, stated = read_image(path, UNWATCHED)
    width, height = image.size
    if extent:
        left, right, bottom, top = extent
        matrix, crs = (
            np.array([[(right - left) / width, 0, left], [0, (bottom - top) / height, top]]),
            "",
        )
    elif pixel_size or matrix is None:
        side = in_unit(pixel_size or (stated if site.unit else None) or 1.0, site.unit)
        matrix, crs = np.array([[side, 0, 0], [0, side, 0]]), ""
    if not (np.isfinite(matrix).all() and np.linalg.det(matrix[:, :2])):
        raise GridLensError("{name} holds nothing to draw on these axes.", name=path.name)
    forth, back = _converter(crs, site.crs), _converter(site.crs, crs)
    lattice = np.array([*product(*(np.linspace(0, side, 17) for side in image.size))])
    outline = forth(lattice @ matrix[:, :2].T + matrix[:, 2])
    outline = outline[np.isfinite(outline).all(axis=1)]
    if not len(outline):
        raise GridLensError("{name} holds nothing to draw on these axes.", name=path.name)
    (x0, y0), (x1, y1) = outline.min(axis=0).tolist(), outline.max(axis=0).tolist()
    box = View(x0, x1, y0, y1)
    if forth is not np.asarray or matrix[0, 1] or matrix[1, 0]:
        inverse, origin = np.linalg.inv(matrix[:, :2]).T, matrix[:, 2]
        image = _warped(image, box, lambda places: (back(places) - origin) @ inverse)
        matrix = np.array([[1, 0], [0, -1]])

    up, across = -1 if matrix[1, 1] > 0 else 1, -1 if matrix[0, 0] < 0 else 1

    def upright(level: Any) -> Any:
        pixels = np.asarray(level).view(np.uint32)[:, :, 0]
        pixels = pixels[::up, ::across]
        return np.array(pixels[::-1, ::-1].T if site.swapped else pixels, order="C")

    pyramid = [upright(image)]
    while max(image.size) > 256:
        image = image.resize(((image.width + 1) // 2, (image.height + 1) // 2), 4)  # box filter
        pyramid.append(upright(image))
    if site.meridian is not None:
        box = box.moved(round((site.meridian - box.centre[0]) / 360) * 360 / box.spans[0], 0)
    return tuple(pyramid), box


def _warped(image: Any, box: View, to_pixels: Convert) -> Any:
    """Resampled onto the box's own rows and columns."""
    from PIL.Image import Resampling, Transform

    across, down = (np.linspace(0, side, _MESH + 1).round().astype(int) for side in image.size)
    x, y = np.meshgrid(across / image.width, down / image.height)
    places = np.column_stack([box.x0 + x.ravel() * box.spans[0], box.y1 - y.ravel() * box.spans[1]])
    nodes = to_pixels(places).reshape(_MESH + 1, _MESH + 1, 2)

    def cells() -> Iterator[Any]:
        for row, column in product(range(_MESH), repeat=2):
            quad = nodes[[row, row + 1, row + 1, row], [column, column, column + 1, column + 1]]
            cell = across[column], down[row], across[column + 1], down[row + 1]
            if np.isfinite(quad).all() and cell[0] < cell[2] and cell[1] < cell[3]:
                yield tuple(map(int, cell)), quad.ravel().tolist()

    return image.transform(image.size, Transform.MESH, [*cells()], Resampling.BILINEAR)
