"""Many columns as features: transformed, clipped, scaled, and turned to principal components."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from gridlens.engine.arrays import Float32Array, FloatArray, Int64Array

if TYPE_CHECKING:
    from gridlens.engine.data.points import Space

COMPONENTS = 64  # further ones hold little but noise, and make every distance slower
TAIL = 0.01  # a column's width leaves out this share of its values at each end
OVERHANG = 0.25  # of that width: values further out are moved in, so that no tail rules
UNLIKE = 3  # columns whose widths differ by more are taken to be in different units
_SPARE, _POWERS = 16, 4  # of the randomised PCA of Halko, Martinsson and Tropp (2011)


@dataclass(frozen=True, eq=False)
class Features:
    """Turns rows of the file's values into rows between which distance is Euclidean."""

    space: Space  # the columns' transforms
    order: Int64Array  # of the columns, by their content, so that their given order has no say
    cosine: bool
    scaled: bool = False
    limits: FloatArray | None = None  # low and high; this and the rest are in that order
    centre: FloatArray | None = None
    basis: FloatArray | None = None  # (columns, components), with the scaling in it

    def measured(self, values: FloatArray) -> FloatArray:
        rows = self.space.show(values).take(self.order, axis=1)
        if self.cosine:
            rows /= np.abs(rows).max(axis=1, keepdims=True).clip(min=1e-300)
            rows /= np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1)
        return rows

    def of(self, values: FloatArray) -> Float32Array:
        assert self.limits is not None
        return np.asarray(
            (self.measured(values).clip(*self.limits) - self.centre) @ self.basis, np.float32
        )

    def fitted(self, sample: FloatArray, scale: bool | None) -> Features:
        """None for `scale` is guessed from the values."""
        rows = self.measured(sample)
        low, high = np.quantile(rows, (TAIL, 1 - TAIL), axis=0)
        rare = high == low  # a nearly constant column has the width of its few other values
        low, high = np.where(rare, rows.min(axis=0), low), np.where(rare, rows.max(axis=0), high)
        widths = high - low
        if scale is None:
            scale = not self.cosine and _unlike(widths) and not _are_components(rows)
        limits = np.array([low - OVERHANG * widths, high + OVERHANG * widths])
        rows = rows.clip(*limits)
        units = np.where(widths > 0, widths if scale else widths.max(), np.inf)
        centre = rows.mean(axis=0)
        basis = _components((rows - centre) / units) / units[:, None]
        return replace(self, scaled=scale, limits=limits, centre=centre, basis=basis)


@dataclass(frozen=True, eq=False)
class Wide:
    """Points with more columns than a grid can take."""

    features: Features
    rows: Float32Array  # (points, components), the component of most variance first
    hashes: Int64Array  # equal for equal rows, and -1 for a row of no weight

    def subset(self, rows: Int64Array) -> Wide:
        return Wide(self.features, self.rows[rows], self.hashes[rows])


def _unlike(widths: FloatArray) -> bool:
    if not widths.any():
        return False
    narrow, usual, widest = np.quantile(widths[widths > 0], (0.25, 0.5, 1))
    return bool(widest > UNLIKE * usual or usual > UNLIKE * narrow)


def _are_components(rows: FloatArray) -> bool:
    """Principal components are centred and uncorrelated, and differ in width on purpose."""
    rows = rows[:, np.ptp(rows, axis=0) > 0][:, :COMPONENTS]
    rows = rows / np.abs(rows).max(axis=0)
    products = rows.T @ rows
    lengths = np.sqrt(products.diagonal())
    spreads = np.abs(products / lengths / lengths[:, None] - np.eye(len(lengths))).mean()
    return bool(spreads < 0.5 / np.sqrt(len(rows)))  # nearer to 0 than chance leaves them


def _components(rows: FloatArray) -> FloatArray:
    """The principal axes as columns, at least two, each with its largest entry positive."""
    columns = rows.shape[1]
    basis = np.eye(columns)
    if columns > COMPONENTS + _SPARE:
        basis = np.random.default_rng(0).normal(size=(columns, COMPONENTS + _SPARE))
        for _ in range(_POWERS):
            basis = np.linalg.qr(rows.T @ (rows @ basis))[0]
    turned = rows @ basis
    axes = basis @ np.linalg.eigh(turned.T @ turned)[1][:, ::-1][:, :COMPONENTS]
    return np.asarray(axes * np.sign(axes[np.abs(axes).argmax(axis=0), range(axes.shape[1])]))
