"""Compile the kernels before they are needed, by using every method on generated points.

numba compiles under one lock for each process, so this work is done in other processes. They hand
it over through the kernel cache.
"""

import atexit
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from multiprocessing import get_context
from typing import Any

import numba
import numpy as np

from gridlens.engine.analysis import Analysis, analyse
from gridlens.engine.arrays import FloatArray
from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.cache import SHIPPED, cache_folder, completion_mark
from gridlens.engine.compute.progress import UNWATCHED
from gridlens.engine.data.points import make_points
from gridlens.engine.methods.constants import CONSTANTS
from gridlens.engine.methods.hotspots.detection import survey_spots
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.results.stability import stability_of

FEW, MANY = 3_000, 450_000  # points: many take other paths through most methods
GROUPS = 3


def example_points(count: int, columns: int = 2) -> FloatArray:
    """Round groups on a thin background, which every method finds."""
    random = np.random.default_rng(0)
    centres = np.array([[-1.0, 0.0, 0.0], [1.0, 0.3, 0.5], [0.0, 1.5, -0.5]])
    centres = np.tile(centres, columns)[:, :columns]
    points = centres[np.arange(count) % GROUPS] + random.normal(0, 0.1, (count, columns))
    points[::20] = random.uniform(centres.min(0) - 0.5, centres.max(0) + 0.5, points[::20].shape)
    return np.asarray(points)


def _draw(found: Analysis, z_axis: int | None = None) -> None:
    from gridlens.engine.render.composition import compose, render
    from gridlens.engine.render.scene import Colouring, Scene

    scenes = [
        Scene(found.result),
        Scene(found.result, colouring=Colouring("density"), names={0: "A"}, highlighted=0),
    ]
    for outcome in found.result.outcomes:
        steps = np.linspace(0, outcome.trace.steps - 1, 6).astype(int).tolist()
        scenes += [Scene(found.result, stepping=outcome, step=step) for step in steps]
        outcome.trace.explain(1)
    for scene in scenes:
        composition = compose(replace(scene, z_axis=z_axis), UNWATCHED)
        render(composition, composition.home, (400, 300))


def _first_answer(method: str) -> None:
    with analyse(example_points(FEW), method=method) as found:
        found.test_unsteady(UNWATCHED)


def _first_spots() -> None:
    """Straight to the slowest kernel, to have it ready before a first answer under way needs it."""
    points = make_points(example_points(FEW))
    survey_spots(points, np.zeros(2), None, CONSTANTS, UNWATCHED, clumping=1.0)
    _first_answer("hotspots")


def _picture() -> None:
    with analyse(example_points(FEW), method="grpc", cells=20) as found:
        _draw(found)


def _method(**choices: Any) -> None:
    weighed = np.c_[example_points(FEW), 1 + np.arange(FEW) % 3]
    cases: list[tuple[FloatArray, dict[str, Any]]] = [
        (example_points(FEW), {}),
        (example_points(FEW, 3), {"columns": [0, 1, 2]}),
        (weighed, {"columns": [0, 1], "weight": 2}),
        (example_points(FEW) * (80, 30), {"geographic": True}),
        (np.vstack([example_points(MANY), [1e4, 1e4]]), {}),
    ]
    for points, given in cases:
        with analyse(points, **choices, **given) as found:
            _draw(found)
            if (clustering := found.result.clustering) and len(points) == FEW:
                stability_of(found.result.points, clustering)


def _results() -> None:
    weighed = np.c_[example_points(FEW), 1 + np.arange(FEW) % 3]
    for weight in (None, 2):
        with analyse(weighed, method="grpc", columns=[0, 1], weight=weight) as found:
            found.summary()
            found.differences()
            found.outlines()


def _other_structures() -> None:
    """Small spots on a background, and a texture, which Auto divides into districts."""
    random = np.random.default_rng(0)
    spots = random.random((60, 2)).repeat(30, axis=0) + random.normal(0, 0.002, (1800, 2))
    walk = (random.standard_cauchy((FEW, 1)) * random.normal(size=(FEW, 2))).cumsum(axis=0)
    for points in (np.vstack([spots, random.random((FEW, 2))]), walk):
        with analyse(points, geographic=False) as found:
            found.find_levels(UNWATCHED)
            _draw(found)


def _space_and_time() -> None:
    columns = dict(zip(("lon", "lat", "t [h]"), example_points(FEW, 3).T, strict=True))
    analyse(columns, method="dbscan", eps="30 km", time="t [h]", time_window="20 min").close()


def _large_files() -> None:
    with scratch_folder() as folder:
        np.savetxt(folder / "in.csv", example_points(MANY), "%.6g", ",", header="x,y", comments="")
        with analyse(folder / "in.csv", method="grpc") as found:
            found.export(folder / "out.csv")
            found.export(folder / "out.tsv")
            found.summary()


def _wide_tables() -> None:
    with analyse(example_points(FEW, 9), columns=list(range(9))) as found:
        found.differences()
        _draw(found)


def _turning() -> None:
    """Few cells are drawn as solids, and many as squares."""
    values = np.random.default_rng(0).random((10 * FEW, 3))
    for cells in (4, 40):
        with analyse(values, columns=[0, 1, 2], method="gecm", cells=cells) as found:
            _draw(found, z_axis=2)


# The most wanted first. Auto calls on Hot spots last, so that helps a first answer under way.
JOBS: dict[str, Callable[[], None]] = {
    "the first answer's spots": _first_spots,
    "the first picture": _picture,
    "the first answer": partial(_first_answer, "auto"),
    "large files": _large_files,
    "results": _results,
    **{key: partial(_method, method=key) for key in CLUSTERERS},
    **{key: partial(_method, method=None, boundary=key) for key in BOUNDARY_FINDERS},
    "other structures": _other_structures,
    "space and time": _space_and_time,
    "wide tables": _wide_tables,
    "three dimensions": _turning,
}


def _is_needed() -> bool:
    if SHIPPED in os.environ:
        return False
    with suppress(OSError):
        os.utime(completion_mark())  # in use, so not to be pruned
        return False
    return True


def _check_writable() -> None:
    cache_folder().mkdir(parents=True, exist_ok=True)
    (cache_folder() / "writable").touch()


def compile_ahead() -> int:
    """On all cores, with a progress bar. Return an exit code."""
    from tqdm import tqdm

    if not _is_needed():
        return 0
    try:
        _check_writable()
    except OSError as error:
        print(f"Nothing can be kept in {cache_folder()}: {error.strerror}.", file=sys.stderr)
        return 1
    workers = min(numba.config.NUMBA_NUM_THREADS, len(JOBS))
    with ProcessPoolExecutor(workers, get_context("spawn")) as pool:
        jobs = as_completed([pool.submit(job) for job in JOBS.values()])
        shape = "Compiling, only once {percentage:3.0f}% |{bar}| {elapsed}"
        try:
            for job in tqdm(jobs, total=len(JOBS), bar_format=shape):
                job.result()
        except KeyboardInterrupt:
            return 130
        finally:
            pool.shutdown(cancel_futures=True)
    completion_mark().mkdir(exist_ok=True)
    return 0


@cache
def compile_in_background() -> None:
    """In one process, which runs only on time that is left over and ends with this one."""
    with suppress(OSError):  # kernels are then compiled on first use
        if _is_needed():
            _check_writable()
            quiet = subprocess.DEVNULL
            command = [sys.executable, "-P", "-m", __name__, str(os.getpid())]
            process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet)
            atexit.register(process.wait)
            atexit.register(process.kill)


def _work_in_background(program: int) -> None:
    import psutil

    def follow() -> None:  # a program that was killed could not end this process
        with suppress(psutil.NoSuchProcess):
            psutil.Process(program).wait()
        os._exit(0)

    threading.Thread(target=follow, daemon=True).start()
    psutil.Process().nice(psutil.IDLE_PRIORITY_CLASS if os.name == "nt" else 19)
    for job in JOBS.values():
        job()
    completion_mark().mkdir(exist_ok=True)


if __name__ == "__main__":
    _work_in_background(int(sys.argv[1]))
