import multiprocessing
import threading
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
import psutil

from gridlens.engine import BGN, DBSCAN, GECM, GRPC, AutoCluster, HotSpots, RobustBoundary
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from timing import CHOSEN, best_time, duration, peer_settings, points, workload

METHODS = {"Auto": AutoCluster, "GECM": GECM, "GRPC": GRPC, "BGN": BGN, "Robust": RobustBoundary}
FURTHER = {"Hot spots": HotSpots, "DBSCAN, choosing eps": DBSCAN}
SLOW_PEER_LIMIT = 100_000
CLIFF_POINTS = 1_000_000


def fit_time(method, values, **settings):
    return best_time(lambda: method(**settings).fit(values), 2 if len(values) > 1e6 else 4)


def methods(sizes, folder):
    """`fit` with default settings, and in brackets the speed as a multiple of `dbscan`'s."""
    from dbscan import DBSCAN
    from fast_hdbscan import HDBSCAN

    for count in sizes:
        values = workload(count)
        peer = best_time(partial(DBSCAN, values, **peer_settings(count)))
        yield "`dbscan`", points(count), duration(peer)
        if count <= SLOW_PEER_LIMIT:
            yield "`fast_hdbscan`", points(count), duration(fit_time(HDBSCAN, values))
        for name, method in (METHODS | FURTHER).items():
            ours = fit_time(method, values, geographic=CHOSEN[0] == "city")
            yield name, points(count), f"{duration(ours)} ({peer / ours:.{1 + (peer < ours)}f}×)"


def exact_dbscan(sizes, folder):
    """Both at the same settings, and our speed as a multiple of `dbscan`'s."""
    import dbscan

    cases = [(points(count), count, None) for count in sizes]
    for name, count, kind in [*cases, ("Spots, 5M", 5_000_000, "spots")]:
        values, settings = workload(count, kind), peer_settings(count, kind)
        peer = best_time(partial(dbscan.DBSCAN, values, **settings))
        ours = fit_time(DBSCAN, values, **settings)
        yield "`dbscan`", name, duration(peer)
        yield "DBSCAN", name, f"{duration(ours)} ({peer / ours:.1f}×)"


def wide(sizes, folder):
    """Auto's labels and the map, for twelve Gaussians in 30 columns."""
    random = np.random.default_rng(0)
    for count in (5_000, 100_000, 1_000_000):
        centres = random.normal(0, 1.5, (12, 30))[random.integers(12, size=count)]
        values, auto = random.normal(centres), AutoCluster()
        repeats = 1 + (count < 1e6)
        yield "`fit`", points(count), duration(best_time(partial(auto.fit, values), repeats))
        new = partial(auto.predict, values[:100_000])
        yield "`predict`, for up to 100,000 rows", points(count), duration(best_time(new, 1))


def cliffs(sizes, folder):
    """Awkward inputs of 1M points, as a multiple of each method's usual time."""
    random, usual = np.random.default_rng(1), workload(CLIFF_POINTS)
    blob = np.vstack([random.normal(3, 1e-4, (len(usual) * 9 // 10, 2)), usual[::10]])
    solid = np.column_stack([usual, random.normal(np.round(usual[:, 0]) % 3, 0.07)])
    cases = {
        "Tight blob": (blob, {}),
        "Heavy duplicates": (usual[random.integers(1_000, size=len(usual))], {}),
        "Sorted rows": (usual[np.argsort(usual[:, 0])], {}),
        "Far outlier": (np.vstack([usual, [1e9, 1e9]]), {}),
        "Degrees, a region": (usual / 5 + (10, 59), {"geographic": True}),
        "Degrees, the globe": ((usual - 3) * (48, 23), {"geographic": True}),
        "Three columns": (solid, {}),
    }
    for name, method in METHODS.items():
        base = fit_time(method, usual)
        for case, (values, settings) in cases.items():
            yield case, name, f"{fit_time(method, values, **settings) / base:.1f}"
        if method is GECM:
            yield "20 cells per axis", name, f"{fit_time(method, usual, cells=20) / base:.1f}"


def memory(sizes, folder):
    """Peak memory of a fit and its trace beyond the input, in bytes per point."""
    for count in (size for size in sizes if size > SLOW_PEER_LIMIT):
        np.save(folder / "points.npy", workload(count))
        for name in METHODS:
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                peak = fresh.submit(_peak, name, folder / "points.npy").result()
            yield points(count), name, f"{peak / count:.0f}"


def _peak(name, path):
    def fit(values):
        method = {**CLUSTERERS, **BOUNDARY_FINDERS}[name.lower()]
        trace = method.run(make_points(values), method.settings(), Context()).trace
        trace.frame_at(trace.steps // 2)

    values, process, done = np.load(path), psutil.Process(), threading.Event()
    fit(values[:20_000])  # loads the kernels
    sizes = [process.memory_info().rss]

    def watch():
        while not done.wait(0.0005):
            sizes.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    fit(values)
    done.set()
    watcher.join()
    return max(sizes) - sizes[0]
