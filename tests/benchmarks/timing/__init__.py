"""The sections of speed.py. Each yields (row, column, cell)."""

import time

import numpy as np
from density_cases import towns

SEED = 7


def workload(count):
    return towns(count, np.random.default_rng(SEED))[0]


def workload_file(count, folder):
    import polars

    path = folder / f"towns-{count}.csv"
    if not path.exists():
        polars.DataFrame(workload(count), schema=["x", "y"]).write_csv(path, float_precision=6)
    return path


def peer_eps(count):
    """Fifty neighbours at three times the density of the background."""
    return float(np.sqrt(5_500 / count))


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
