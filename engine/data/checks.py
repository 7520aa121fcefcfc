"""Name the lines of a file whose values are unusable, missing or far from the rest."""

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.messages import GridLensError, Notice

LINES_NAMED = 5


class CellChecks:
    """Names the first cell whose value cannot be used."""

    def __init__(self, table: Table, rows: Int64Array | None) -> None:
        self._table, self._rows = table, rows

    def check_coordinates(
        self, columns: tuple[int, ...], values: FloatArray, geometry: Geometry
    ) -> None:
        for column, own, name in zip(columns, values.T, geometry.transforms or (), strict=True):
            if name == "log":
                fault = tr_noop("Line {line:,}: “{name}” is {value}, which has no log. Use asinh.")
                self._refuse(column, own, own <= 0, fault)
        if geometry.geographic:
            fault = tr_noop("Line {line:,}: “{name}” is {value}, but a longitude lies within ±360.")
            self._refuse(columns[0], values[:, 0], np.abs(values[:, 0]) > 360, fault)
            fault = tr_noop(
                "Line {line:,}: “{name}” is {value}, but a latitude lies within ±90. "
                "Longitude comes first."
            )
            self._refuse(columns[1], values[:, 1], np.abs(values[:, 1]) > 90, fault)

    def check_weights(self, column: int, weights: FloatArray) -> None:
        fault = tr_noop("Line {line:,}: “{name}” is {value}, but a weight cannot be negative.")
        self._refuse(column, weights, weights < 0, fault)
        if not weights.any():
            raise GridLensError("Every weight in “{name}” is zero.", name=self._table.names[column])

    def _refuse(self, column: int, values: FloatArray, bad: BoolArray, fault: str) -> None:
        if bad.any():
            point = int(bad.argmax())
            [line] = self._table.lines([point if self._rows is None else int(self._rows[point])])
            name = self._table.names[column]
            raise GridLensError(fault, line=line, name=name, value=f"{values[point]:.12g}")


def _lines(table: Table, rows: Int64Array) -> str:
    named = "; ".join(f"{line:,}" for line in table.lines(rows[:LINES_NAMED].tolist()))
    return named if len(rows) <= LINES_NAMED else f"{named}; …"


def far_notice(dataset: Dataset) -> tuple[Notice, ...]:
    far = dataset.points.bulk.far
    if not len(far):
        return ()
    text = (
        tr_noop("Line {lines} lies far from the rest.")
        if len(far) == 1
        else tr_noop("{count:,} rows lie far from the rest (lines {lines}).")
    )
    lines = _lines(dataset.table, dataset.rows_of(far))
    return (Notice(tr(text, count=len(far), lines=lines), tuple(far.tolist())),)


def skipped_notice(dataset: Dataset, rows: Int64Array) -> tuple[Notice, ...]:
    if not len(rows):
        return ()
    one, several = (
        (
            tr_noop("Line {lines} was skipped: a coordinate is missing."),
            tr_noop("{count:,} rows with a missing coordinate were skipped (lines {lines})."),
        )
        if dataset.weight is None
        else (
            tr_noop("Line {lines} was skipped: a coordinate or the weight is missing."),
            tr_noop(
                "{count:,} rows with a missing coordinate or weight were skipped (lines {lines})."
            ),
        )
    )
    lines = _lines(dataset.table, rows)
    return (Notice(tr(one if len(rows) == 1 else several, count=len(rows), lines=lines)),)
