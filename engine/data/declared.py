"""What a file's format says about its columns, where the user has said nothing."""

from dataclasses import replace

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.table import Table


def usual_transform(table: Table, column: int) -> str:
    return "asinh" if column in table.long_tailed else "none"


def declared_geometry(table: Table, columns: tuple[int, ...], asked: Geometry) -> Geometry:
    if asked.transforms is None and table.long_tailed.intersection(columns):
        return replace(asked, transforms=tuple(usual_transform(table, one) for one in columns))
    plain = not asked.scale and set(asked.transforms or ()) <= {"none"}
    if table.crs and columns[:2] == table.position and asked.geographic is None and plain:
        return replace(asked, geographic=table.units[columns[0]] == "deg")
    return asked
