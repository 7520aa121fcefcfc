"""The unit of the distances that methods measure: from the user, the format, or columns' names."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.bulk import column_quantiles
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.sphere import METRES_PER_DEGREE
from gridlens.engine.units import DEGREE, METRE, Unit, find_unit

if TYPE_CHECKING:
    from gridlens.engine.files.table import Table

SKY = Unit(DEGREE.family, 1 / METRES_PER_DEGREE)  # the sky is measured as if it were the Earth
TRUE_TO_SCALE = 0.01
_SAMPLED = 10_000


def length_unit(names: Sequence[str], stated: Sequence[str], geometry: Geometry) -> Unit | None:
    """`stated` has each column's unit as text. None unless they all share one length."""
    if geometry.geographic and names:
        from gridlens.engine.files.guess import on_the_sky  # arrays need none of this

        return SKY if on_the_sky(names[0]) else METRE
    if geometry.geographic:
        return METRE
    if geometry.scale or set(np.ravel(geometry.transforms or "none")) != {"none"}:
        return None
    units = set(map(find_unit, [geometry.unit] if geometry.unit else stated))
    unit = units.pop() if len(units) == 1 else None
    return unit if unit and unit.family != "time" else None


def table_unit(
    table: Table, columns: Sequence[int], geometry: Geometry, values: FloatArray
) -> Unit | None:
    """A layer's lengths are those on the ground, which a map such as Web Mercator stretches."""
    names, stated = ([own[at] for at in columns] for own in (table.names, table.units))
    unit = length_unit(names, stated, geometry)
    mapped = table.crs and {*columns[:2]} == {*table.position[:2]}
    if not (unit and mapped and unit.family == METRE.family) or geometry.geographic:
        return unit
    from gridlens.engine.files.gis.crs import scale_factors  # slow to import

    order = [columns.index(one) for one in table.position[:2]]
    corners = column_quantiles(values[:: len(values) // _SAMPLED + 1, order], 0.01)
    factors = scale_factors(table.crs, np.array(corners))
    if geometry.unit or not (np.abs(factors - 1) > TRUE_TO_SCALE).any():
        return unit
    even = np.ptp(factors) <= 2 * TRUE_TO_SCALE * factors.mean() and len(columns) == 2
    return Unit(unit.family, float(f"{unit.size / factors.mean():.3g}")) if even else None
