"""Where a layer's coordinates lie: which columns hold them, and in which reference system."""

from dataclasses import dataclass

import numpy as np

from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.plane import on_columns
from gridlens.engine.files.columns import ColumnType
from gridlens.engine.files.formats import Place
from gridlens.engine.files.guess import named_coordinates, on_the_sky
from gridlens.engine.files.names import UNITS
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Settings, Switch, Text, setting

NO_CRS = "none"
_FALSE_ORIGIN = 10_000  # a national grid's origin lies at least this far from its land
_MAP_UNITS = frozenset({"m", "metres", "meters", "ft", "km"})


@dataclass(frozen=True, kw_only=True)
class LayerOptions(Settings):
    """They bear on outlines and exports, and never on labels."""

    crs: str | None = setting(
        None,
        Text(
            "Reference system",
            "What the coordinates are measured in, such as EPSG:25833, or none if they are on no "
            "map. It overrules the file's own.",
        ),
    )
    fill_holes: bool | None = setting(
        None,
        Switch("Fill holes in outlines", "Count what an outline surrounds as part of its area."),
    )
    export_map: bool | None = setting(
        None,
        Switch(
            "Export the map as columns",
            "With more than six columns, add each row's place on the map as map_1 and map_2.",
        ),
    )


class UnknownSystem(GridLensError):
    """A layer would land in the wrong place. Ask for `crs`."""


def place_of_rows(dataset: Dataset, asked: str | None) -> Place:
    """A layer's points stay where they were, whichever columns were clustered."""
    table = dataset.table
    if table.crs:
        place = _checked(dataset, (table.position[0], table.position[1]), asked or table.crs)
    elif dataset.wide:
        if len(named := named_coordinates(table)) < 2:
            raise GridLensError("A layer needs coordinates, and this table has none.")
        return place_of_rows(on_columns(dataset, (named[0], named[1]), UNWATCHED), asked)
    else:
        place = place_of_axes(dataset, (0, 1), asked)
    clustered = {*place.columns} == {*dataset.columns}
    return place._replace(unplaced=dataset.placeholders) if clustered else place


def place_of_axes(dataset: Dataset, axes: tuple[int, int], asked: str | None) -> Place:
    table, columns = dataset.table, (dataset.columns[axes[0]], dataset.columns[axes[1]])
    if dataset.wide:
        return Place(columns, None)
    if table.crs and {*columns} == {*table.position}:
        return place_of_rows(dataset, asked)
    if {*axes} != {0, 1}:
        return Place(columns, None)
    columns = dataset.columns[0], dataset.columns[1]
    if dataset.geometry.geographic:
        return Place(columns, None if on_the_sky(dataset.names[0]) else _datum(asked), True)
    if asked is None and _look_projected(dataset):
        raise UnknownSystem(
            "The coordinates look projected, and their reference system is unknown. Name it, as in "
            "--crs EPSG:25833, or give --crs none if they are on no map."
        )
    return _checked(dataset, columns, asked or NO_CRS)


def check_crs(asked: str | None) -> None:
    if asked is not None and asked.lower() != NO_CRS:
        from gridlens.engine.files.gis.crs import require_crs  # slow to import

        require_crs(asked)


def search_systems(text: str) -> list[tuple[str, str, str]]:
    """Those whose code, name or area has every word. The code, then a short name, is best."""
    from gridlens.engine.files.gis.crs import known_systems

    words = text.casefold().split()

    def misses(*texts: str) -> bool:
        whole = " ".join(texts).casefold()
        return not all(word in whole for word in words)

    codes = {f"epsg:{word.removeprefix('epsg:')}" for word in words}
    found = [system for system in known_systems() if not misses(*system)]
    return sorted(
        found, key=lambda one: (one[0].casefold() not in codes, misses(one[1]), len(one[1]))
    )


def describe_place(dataset: Dataset, asked: str | None) -> str:
    """Where on Earth the points would land, so that a wrong system shows before it is used."""
    from gridlens.engine.files.gis.crs import require_crs, to_wgs84

    try:
        columns, crs, *_ = place_of_rows(dataset, asked)
    except UnknownSystem:
        return tr("These coordinates are not degrees.") if asked else ""
    if crs is None:
        return ""
    middle = [np.median(dataset.table.sample_numbers(column)) for column in columns]
    [[east, north]] = to_wgs84(system := require_crs(crs))(np.array([middle]))
    return tr(
        "In {system}, the points lie around latitude {north:.3f}, longitude {east:.3f}.",
        system=system.name,
        north=north,
        east=east,
    )


def _datum(asked: str | None) -> str | None:
    """Of degrees. A projected system can only be that of the table's other columns."""
    from gridlens.engine.files.gis.crs import WGS84, require_crs

    if asked and asked.lower() == NO_CRS:
        return None
    return asked if asked and require_crs(asked).is_geographic else WGS84


def _look_projected(dataset: Dataset) -> bool:
    if dataset.table.long_tailed:  # a cytometer's channels
        return False
    units = {dataset.table.units[column].lower() for column in dataset.columns[:2]}
    plain = dataset.points.space.transforms[:2] == ("none", "none")
    timed = any(dataset.table.types[one] is ColumnType.TIME for one in dataset.columns[:2])
    far = np.abs(dataset.points.shown_box)[:, :2].max() > _FALSE_ORIGIN
    return bool(plain and far and not timed and not units & (UNITS - _MAP_UNITS))


def _checked(dataset: Dataset, columns: tuple[int, int], crs: str) -> Place:
    from gridlens.engine.files.gis.crs import require_crs

    if crs.lower() == NO_CRS:
        return Place(columns, None, bool(dataset.geometry.geographic))
    system, sampled = require_crs(crs), map(dataset.table.sample_numbers, columns)
    outside = (np.abs(values) > limit for values, limit in zip(sampled, (360, 90), strict=True))
    if system.is_geographic and any(2 * one.sum() > len(one) for one in outside):
        raise UnknownSystem(
            "{system} is in degrees, and these coordinates are not. Name their reference system, "
            "as in --crs EPSG:25833.",
            system=system.name,
        )
    return Place(columns, crs, system.is_geographic)
