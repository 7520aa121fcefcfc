"""The same points on any two or three of the table's columns, to look at and not to cluster."""

from dataclasses import replace

import numpy as np

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.bulk import rows_outside
from gridlens.engine.data.column_scale import scale_of
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.guess_geometry import resolve_geometry
from gridlens.engine.data.points import LARGEST, Points, make_points
from gridlens.engine.files.axis_names import DERIVED, SKY
from gridlens.engine.files.names import words
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError

NOWHERE = 10 * LARGEST  # where a point with no value is put, beyond every view
ASPECT = {2: (3, 2), 3: (3, 3, 2)}  # the sides of the bulk, unless it is a map


def axes_of(dataset: Dataset, columns: tuple[int, int]) -> tuple[int, int] | None:
    """Their places among the clustered columns, if both are and those are the axes."""
    x, y = columns
    own = dataset.columns
    return (own.index(x), own.index(y)) if x in own and y in own and not dataset.wide else None


def is_brightness(table: Table, column: int) -> bool:
    """Magnitudes in a catalogue of the sky, which are drawn falling so that bright is up."""
    known = {word for name in table.names for word in words(name)}
    own = words(table.names[column])
    magnitude = any(word.endswith(("mag", "magnitude")) for word in own)
    return magnitude and DERIVED.isdisjoint(own) and all(known & axis for axis in SKY)


def on_columns(dataset: Dataset, columns: tuple[int, ...], progress: Progress) -> Dataset:
    """A clustered column keeps its transform."""
    table = dataset.table
    values = dataset.per_point(table.numbers(columns, progress, strict=False))
    known = np.logical_and.reduce([np.abs(own) <= LARGEST for own in values.T])
    names = [table.names[column] for column in columns]
    if not known.any():
        raise GridLensError("No row has a number in each of {names}.", names=", ".join(names))
    whole = bool(known.all())
    values = values if whole else values[known]
    scales = [scale_of(dataset, column, own) for column, own in zip(columns, values.T, strict=True)]
    cofactors = tuple(one.cofactor for one in scales if one.transform == "asinh")
    asked = Geometry(transforms=tuple(one.transform for one in scales), cofactor=cofactors or None)
    order, geometry = resolve_geometry(names, values, replace(asked, keep_placeholders=True), False)
    if order != sorted(order) or not geometry.geographic:
        geometry = replace(asked, scale=True)
    progress.check()
    points = make_points(values, geometry)
    low, high = points.shown_box
    shown = points.shown
    if not whole:
        shown = np.full((len(known), len(columns)), NOWHERE)
        shown[known] = points.shown
    spans = tuple(float(span) or 1.0 for span in (high - low) / ASPECT[len(columns)])
    if own := axes_of(dataset, (columns[0], columns[1])):  # they keep their proportions
        units = np.take(dataset.points.space.units, own)
        spans = (*(units * (np.max(spans[:2] / units))).tolist(), *spans[2:])
    drawn = points.space if geometry.geographic else replace(points.space, units=spans)
    bulk = points.bulk._replace(low=low, high=high, far=rows_outside(shown, low, high))
    placed = Points(shown, shown, dataset.points.weights, drawn, bulk)
    return replace(dataset, columns=columns, geometry=geometry, points=placed, wide=None)


def count_nowhere(points: Points) -> int:
    return int(np.count_nonzero(points.shown[points.bulk.far, 0] == NOWHERE))
