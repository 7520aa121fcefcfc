"""The sections of speed.py. Each yields (row, column, cell)."""

import time

import numpy as np
from density_cases import towns

SEED = 7


def spots(count, random):
    """Half of the points in spots of 50, and the rest all over."""
    centres = random.uniform(0, np.sqrt(125 * count), (count // 100, 2)).repeat(50, axis=0)
    rest = random.uniform(0, np.sqrt(125 * count), (count - len(centres), 2))
    return random.permutation(np.vstack([random.normal(centres, 2), rest]))


def city(count, random):
    """Degrees: districts of every size with heavy tails, and a few rows from all over the Earth."""
    districts = random.standard_t(3, (300, 2)) * 0.05 + (-73.98, 40.75)
    own = random.choice(300, count, p=random.dirichlet(np.full(300, 0.3)))
    widths = random.lognormal(-6, 0.8, (300, 1))[own]
    places = (districts[own] + random.standard_t(3, (count, 2)) * widths).clip(
        (-180, -90), (180, 90)
    )
    places[::1000] = random.uniform((-180, -60), (180, 70), places[::1000].shape)
    return places


# Each with the settings of `dbscan` that suit it, from the number of points.
WORKLOADS = {
    "towns": (lambda *given: towns(*given)[0], lambda count: (np.sqrt(5_500 / count), 50)),
    "spots": (spots, lambda count: (4.0, 10)),
    "city": (city, lambda count: (np.sqrt(1 / count), 50)),
}
CHOSEN = ["towns"]


def workload(count, name=None):
    return WORKLOADS[name or CHOSEN[0]][0](count, np.random.default_rng(SEED))


def workload_file(count, folder):
    import polars

    path = folder / f"{CHOSEN[0]}-{count}.csv"
    if not path.exists():
        names = ["longitude", "latitude"] if CHOSEN[0] == "city" else ["x", "y"]
        polars.DataFrame(workload(count), schema=names).write_csv(path, float_precision=6)
    return path


def layer_system():
    return "EPSG:4326" if CHOSEN[0] == "city" else "none"


def peer_settings(count, name=None):
    return dict(zip(("eps", "min_samples"), WORKLOADS[name or CHOSEN[0]][1](count), strict=True))


def best_time(job, repeats=3):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        job()
        times.append(time.perf_counter() - start)
    return min(times)


def duration(seconds):
    if seconds >= 1:
        return f"{seconds:.1f} s"
    return f"{1000 * seconds:.{int(seconds < 0.01)}f} ms"


def points(count):
    return f"{count // 1_000_000}M" if count >= 1_000_000 else f"{count:,}"
