"""Coordinate reference systems, through pyproj. Easting or longitude always comes first."""

import re
from collections.abc import Callable
from functools import cache

import numpy as np
import pyproj
from pyproj.database import query_crs_info
from pyproj.enums import PJType
from pyproj.network import set_network_enabled  # type: ignore[attr-defined]

from gridlens.engine.arrays import FloatArray
from gridlens.engine.messages import GridLensError

WGS84 = "EPSG:4326"
_NAMES_A_FILE = re.compile(r"PARAMETERFILE|_GRIDS|(grids|file|init|model)\s*=", re.IGNORECASE)
_UNITS = {"metre": "m", "kilometre": "km", "foot": "ft", "US survey foot": "ft", "degree": "deg"}


def find_crs(text: str) -> pyproj.CRS | None:
    """The system of a map that a code, WKT or PROJJSON defines without the help of other files."""
    try:
        crs = None if _NAMES_A_FILE.search(text) else pyproj.CRS(text).to_2d()
    except pyproj.exceptions.CRSError:
        return None
    on_a_map = crs and (crs.is_projected or crs.is_geographic)
    return crs if crs and on_a_map and not crs.name.lower().startswith("undefined") else None


def require_crs(text: str) -> pyproj.CRS:
    if (crs := find_crs(text)) is None:
        raise GridLensError(
            "{text} is not the reference system of a map. Give a code such as EPSG:25833, or none.",
            text=repr(text[:60]),
        )
    return crs


def unit_of_axes(crs: pyproj.CRS) -> str:
    name = crs.axis_info[0].unit_name
    return _UNITS.get(name) or _UNITS.get(name.lower(), name)


def scale_factors(text: str, places: FloatArray) -> FloatArray:
    """How much a map stretches lengths at some places, at least and at most. 1 where unknown."""
    try:
        projection = pyproj.Proj(require_crs(text))
        found = projection.get_factors(*projection(places[:, 0], places[:, 1], inverse=True))
    except pyproj.exceptions.ProjError:
        return np.ones(1)
    factors = np.ravel([found.tissot_semiminor, found.tissot_semimajor])
    return np.where(np.isfinite(factors), factors, 1.0)


def to_wgs84(crs: pyproj.CRS) -> Callable[[FloatArray], FloatArray]:
    """Converts rows of x and y. Longitudes run on past ±180, so that shapes stay in one piece."""
    return converter(crs, pyproj.CRS(WGS84))


def converter(crs: pyproj.CRS, target: pyproj.CRS) -> Callable[[FloatArray], FloatArray]:
    set_network_enabled(False)  # PROJ could otherwise fetch grids
    try:
        transformer = pyproj.Transformer.from_crs(crs, target, always_xy=True, force_over=True)
    except pyproj.exceptions.ProjError as error:
        raise GridLensError(
            "{system} cannot be converted to longitude and latitude on Earth.", system=crs.name
        ) from error

    def convert(places: FloatArray) -> FloatArray:
        return np.column_stack(transformer.transform(places[:, 0], places[:, 1]))

    return convert


@cache
def known_systems() -> list[tuple[str, str, str]]:
    """The code, the name and the area of use of each system in the EPSG's register."""
    areas: dict[tuple[str, str], list[str]] = {}
    for one in query_crs_info("EPSG", [PJType.PROJECTED_CRS, PJType.GEOGRAPHIC_2D_CRS]):
        own = areas.setdefault((f"EPSG:{one.code}", one.name), [])
        own.append(getattr(one.area_of_use, "name", ""))
    return [(*system, " ".join(own)) for system, own in areas.items()]
