"""Generated point sets, each of which shows one method at its best."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray
from gridlens.engine.language import tr_noop

Density = Callable[[FloatArray, FloatArray], FloatArray]


@dataclass(frozen=True)
class Sample:
    key: str
    title: str
    summary: str
    draw: Callable[[np.random.Generator, int], FloatArray]
    count: int
    clustering: str | None  # the keys of the methods that it opens with
    boundary: str | None = None

    def points(self, count: int | None = None) -> FloatArray:
        return np.round(100 * self.draw(np.random.default_rng(0), count or self.count), 3)


def _scatter(density: Density) -> Callable[[np.random.Generator, int], FloatArray]:
    """Draw from a density, at most 1, over the rectangle from (-1.4, -1) to (1.4, 1)."""

    def draw(random: np.random.Generator, count: int) -> FloatArray:
        kept = np.empty((0, 2))
        while len(kept) < count:
            trial = random.uniform((-1.4, -1), (1.4, 1), (4 * count, 2))
            kept = np.vstack([kept, trial[random.random(len(trial)) < density(*trial.T)]])
        return kept[:count]

    return draw


def _oval(x: FloatArray, y: FloatArray, long: float, short: float, turn: float = 0) -> BoolArray:
    along, across = x * np.cos(turn) + y * np.sin(turn), y * np.cos(turn) - x * np.sin(turn)
    return np.asarray(np.hypot(along / long, across / short) < 1)


def _nested(x: FloatArray, y: FloatArray) -> FloatArray:
    cores = _oval(x + 0.52, y - 0.05, 0.17, 0.17) | _oval(x - 0.72, y + 0.12, 0.24, 0.12, 1.0)
    middle = _oval(x + 0.42, y, 0.55, 0.42, 0.4)
    return np.select([cores, middle, _oval(x, y, 1.3, 0.85)], [1, 0.2, 0.035])


def _shapes(x: FloatArray, y: FloatArray) -> FloatArray:
    radius = np.hypot(x + 0.75, y - 0.35)
    ring_and_disc = (abs(radius - 0.43) < 0.08) | (radius < 0.18)
    wave = (abs(y + 0.62 - 0.16 * np.sin(5 * x)) < 0.1) & (abs(x) < 1.2)
    crescent = _oval(x - 0.45, y - 0.35, 0.52, 0.52) & ~_oval(x - 0.72, y - 0.35, 0.48, 0.48)
    inside = ring_and_disc | wave | crescent | _oval(x - 0.85, y - 0.35, 0.33, 0.17, 0.7)
    return np.where(inside, 1, 0.025)


def _leaf(x: FloatArray, y: FloatArray) -> FloatArray:
    across = y - 0.22 * x + 0.12 * x**2
    along = np.clip((x + 0.9) / 2.2, 0, 1)
    half_width = 0.66 * np.sin(np.pi * along**0.75) * (1 - 0.14 * (along * 9 % 1))
    return np.asarray(abs(across) < np.maximum(half_width, 0.04 * (x < 0)), np.float64)


def _flower(x: FloatArray, y: FloatArray) -> FloatArray:
    radius, angle = np.hypot(x, y), np.arctan2(y, x)
    petals = radius < 0.42 + 0.53 * abs(np.cos(3 * angle)) ** 0.8
    return np.select([radius < 0.25, petals], [1, 0.2], 0.004)


def _galaxies(random: np.random.Generator, count: int) -> FloatArray:
    places = np.array([(x + y % 2 / 2, y * 0.9) for x in range(6) for y in range(5)])
    places += random.uniform(-0.12, 0.12, places.shape)
    widths = random.uniform(0.035, 0.1, places.shape)
    member = random.integers(len(places), size=count)
    points = places[member] + random.normal(size=(count, 2)) * widths[member]
    background = random.random(count) < 0.04
    points[background] = random.uniform((-0.6, -0.6), (6.1, 4.2), (background.sum(), 2))
    return np.asarray(points)


def _molecules(random: np.random.Generator, count: int) -> FloatArray:
    """Small spots of several sizes, over a background that thickens to the right."""
    places = random.uniform((-1.3, -0.9), (1.3, 0.9), (24, 2))
    member, widths = random.integers(len(places), size=count // 4), random.uniform(0.01, 0.03, 24)
    spots = places[member] + random.normal(size=(len(member), 2)) * widths[member, None]
    return np.vstack([_scatter(lambda x, _: 0.65 + x / 4)(random, count - len(spots)), spots])


SAMPLES = (
    Sample(
        "nested",
        tr_noop("Nested densities"),
        tr_noop("Auto finds dense clusters inside sparse ones."),
        _scatter(_nested),
        20_000,
        "auto",
    ),
    Sample(
        "molecules",
        tr_noop("Molecules"),
        tr_noop("Hot spots tests each spot against its surroundings."),
        _molecules,
        6_000,
        "hotspots",
    ),
    Sample(
        "shapes",
        tr_noop("Shapes in noise"),
        tr_noop("GECM grows each shape from its densest cell."),
        _scatter(_shapes),
        10_000,
        "gecm",
    ),
    Sample(
        "million",
        tr_noop("A million points"),
        tr_noop("GRPC lifts clusters out of their background."),
        _galaxies,
        1_000_000,
        "grpc",
    ),
    Sample(
        "leaf",
        tr_noop("Leaf"),
        tr_noop("BGN traces a coarse and a fine boundary."),
        _scatter(_leaf),
        20_000,
        None,
        "bgn",
    ),
    Sample(
        "flower",
        tr_noop("Flower"),
        tr_noop("Robust boundaries see a step in density."),
        _scatter(_flower),
        30_000,
        "auto",
        "robust",
    ),
)
