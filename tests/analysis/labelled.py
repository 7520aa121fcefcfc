"""Results with labels that a test chooses, and small tables to run on."""

import numpy as np

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.method import Clustering
from gridlens.engine.results.result import Result


def with_labels(points, labels):
    labels = np.asarray(labels, np.int32)
    found = Clustering(
        settings=None,
        trace=None,
        labels=labels,
        sizes=np.bincount(labels[labels >= 0]),
        groups=np.arange(len(labels), dtype=np.int32),
        group_labels=labels,
    )
    return Result(points, found)


def stacked(*clusters):
    """The values, and a label for each."""
    sizes = [len(cluster) for cluster in clusters]
    return np.vstack(clusters).astype(float), np.repeat(np.arange(len(sizes)), sizes)


def result_of(*clusters, **geometry):
    values, labels = stacked(*clusters)
    return with_labels(make_points(values, Geometry(**geometry)), labels)


def ring(count, inner, rng):
    """Uniform between the radii `inner` and 1."""
    radius, angle = np.sqrt(rng.uniform(inner**2, 1, count)), rng.uniform(0, 2 * np.pi, count)
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def cap(count, longitude, latitude, outer, rng, inner=0.0):
    """Uniform on the globe, from `inner` to `outer` degrees away from a place."""
    up = rng.uniform(*np.cos(np.radians([outer, inner])), count)
    turn, out = rng.uniform(0, 2 * np.pi, count), np.sqrt(1 - up**2)
    east, north, tilt = out * np.cos(turn), out * np.sin(turn), np.radians(latitude)
    x, z = up * np.cos(tilt) - north * np.sin(tilt), up * np.sin(tilt) + north * np.cos(tilt)
    longitudes = (np.degrees(np.arctan2(east, x)) + longitude + 180) % 360 - 180
    return np.column_stack([longitudes, np.degrees(np.arcsin(z.clip(-1, 1)))])


def blobs(count=300, seed=0):
    """Three round clusters of falling size, well apart."""
    rng = np.random.default_rng(seed)
    centres = ((10, 10), (30, 12), (18, 30))
    return np.vstack([rng.normal(c, 1, (count - 50 * i, 2)) for i, c in enumerate(centres)])


def write_csv(path, header, rows):
    lines = [header, *(",".join(map(str, row)) for row in np.asarray(rows, object).tolist())]
    path.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return path
