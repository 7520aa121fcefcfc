"""`gridlens-batch`: for each file, from reading it to writing its outputs. It speaks English."""

import atexit
import gc
import io
import os
import signal
import sys
import threading
from argparse import Namespace
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TextIO

import numpy as np

from gridlens.engine.analysis import Analysis
from gridlens.engine.atomic import atomic_file
from gridlens.engine.batch.arguments import (
    OUTPUTS,
    PICTURE_CHOICES,
    Job,
    parse_arguments,
    plan_jobs,
)
from gridlens.engine.compute.kernel import COMPILATIONS
from gridlens.engine.compute.progress import Cancelled, Progress
from gridlens.engine.data.place import LayerOptions, check_crs
from gridlens.engine.files.options import DayOrMonth
from gridlens.engine.files.table import Table
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.cell_size import size_in_use
from gridlens.engine.methods.registry import method_of
from gridlens.engine.project.parts import Packed
from gridlens.engine.project.store import SourceChanged, SourceMoved, is_project
from gridlens.engine.recipe import find_column, flag_of, recipe_from_choices
from gridlens.engine.results.strength import Membership
from gridlens.engine.series import (
    FAILURES,
    LabelledRows,
    PartResult,
    SeriesRun,
    export_pooled,
    failure,
    result_of,
)
from gridlens.engine.settings import Settings
from gridlens.engine.units import UnknownUnit

DONE, FAILED, MISUSED, INTERRUPTED = 0, 1, 2, 130
QUICK = 250_000  # points: on more, the summary says nothing that needs another run
_OF_CLUSTERS = ("summary", "outlines", "differences", "heat_map", "pooled")
TICK = 0.1  # seconds between looks at the progress


def main(words: list[str] | None = None) -> int:
    atexit.register(gc.freeze)  # collecting numba's many objects would only delay the exit
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        own, choices = parse_arguments(words)
        asked = {key: path for key in OUTPUTS if (path := getattr(own, key)) is not None}
        jobs = plan_jobs(
            own.files,
            asked,
            own.overwrite_source,
            choices.get("apply"),
            own.pooled,
            getattr(own, "underlay", ()),
        )
        members = {name: choices[name] for name in Membership.kinds() if name in choices}
        Membership(**members)
        check_crs(choices.get("crs"))
        if not any(is_project(job.source) for job in jobs):  # which would add choices of its own
            clustering = recipe_from_choices(
                {
                    k: choices[k]
                    for k in choices
                    if k not in (*members, *LayerOptions.kinds(), *PICTURE_CHOICES)
                }
            ).clustering
            if clustering is None and (wanted := [k for k in _OF_CLUSTERS if getattr(own, k)]):
                flags = " and ".join(map(flag_of, wanted))
                raise GridLensError(f"To write {flags}, you need a clustering method.")
    except GridLensError as error:
        _warn("gridlens-batch", str(error))
        return MISUSED

    progress = Progress()
    run = SeriesRun(choices, own.by, own.same_settings, own.rerun, _column)
    pool, notices = list[PartResult](), list[str]()

    def run_one(job: Job) -> list[str]:
        with ExitStack() as opened:
            return run_job(job, run, own, pool, notices.append, opened, progress)

    steps = [(job, partial(run_one, job)) for job in jobs]
    if own.pooled:
        path = Path(own.pooled)
        last = Job(path, "", {"pooled": path}, set())
        steps.append((last, partial(_pooled, path, pool, progress)))
    shown = sys.stderr.isatty() and not own.quiet
    with _cancelled_by_signals(progress):
        for job, work in steps:
            name, lines = str(job.source), []
            notices.clear()
            try:
                lines = _watch(work, progress, name, shown, helped=words is None)
            except Cancelled:
                _warn(name, "Interrupted.")
                return INTERRUPTED
            except Exception as error:  # one bad file does not stop the rest
                pool.append(failure(job.name or name, error))
                notices.append(_cause(error))
            for notice in notices:
                _warn(name, notice)
            if lines and not own.quiet:
                _summarise(job, lines)
    return FAILED if any(part.problem for part in pool) else DONE


def _summarise(job: Job, lines: list[str]) -> None:
    piped = any(path.is_fifo() for path in job.targets.values())  # such as --out /dev/stdout
    text = "\n  ".join(map(_printable, [str(job.source), *lines]))
    _print(text, sys.stderr if piped else sys.stdout)


def _print(text: str, stream: TextIO) -> None:
    try:
        print(text, file=stream, flush=True)
    except OSError:  # its reader has left, and the other files are still wanted. EINVAL on Windows
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


def _watch[T](work: Callable[[], T], progress: Progress, name: str, shown: bool, helped: bool) -> T:
    """Work on another thread, so that this one can draw the progress and hear Ctrl+C.

    If it is `helped`, a second process shares any compiling.
    """
    bar = None
    with ThreadPoolExecutor(1) as worker:
        future = worker.submit(work)
        while wait([future], TICK).not_done:
            if helped and COMPILATIONS.running:
                from gridlens.engine.precompile import compile_in_background

                compile_in_background()
            if shown:
                bar = _draw(bar, progress, name)
    if bar is not None:
        bar.close()
    return future.result()


def _draw(bar: Any, progress: Progress, name: str) -> Any:
    from tqdm import tqdm

    if bar is None:
        bar = tqdm(total=1, leave=False, bar_format=" ", dynamic_ncols=True)
    fraction = progress.fraction
    bar.bar_format = "{desc}" if fraction is None else "{desc} {percentage:3.0f}% |{bar}|"
    bar.n = min(fraction or 0, 1)
    stage = "Compiling. This happens only once" if COMPILATIONS.running else progress.stage
    bar.set_description_str(_printable(f"{name}: {stage}"))
    return bar


@contextmanager
def _cancelled_by_signals(progress: Progress) -> Iterator[None]:
    """Stopping in good order leaves earlier files whole, and no temporary ones."""

    def stop(number: int, _: object) -> None:
        progress.cancel()
        signal.signal(number, signal.SIG_DFL)  # a second one ends even a compilation

    on_main = threading.current_thread() is threading.main_thread()
    numbers = (signal.SIGINT, signal.SIGTERM) if on_main else ()
    earlier = [signal.signal(number, stop) for number in numbers]
    try:
        yield
    finally:
        for number, handler in zip(numbers, earlier, strict=True):
            signal.signal(number, handler)


def _cause(error: Exception) -> str:
    if isinstance(error, SourceChanged):
        return f"error: {error} Add --rerun to label it afresh."
    if isinstance(error, SourceMoved):
        return f"error: {error} Open the project in the window, and save it again."
    if isinstance(error, UnknownUnit):
        return f"error: {error} For metres, add --unit m."
    if isinstance(error, DayOrMonth):
        return f"error: {error} Add --dates day-first or --dates month-first."
    if isinstance(error, GridLensError):
        return f"error: {error}"
    if isinstance(error, MemoryError):
        return "error: The memory ran out. Close other programs or use fewer rows."
    if isinstance(error, OSError):
        return f"error: {error.filename}: {error.strerror or error}."
    return f"unexpected error: {error!r}"


def _warn(subject: str, text: str) -> None:
    _print(_printable(f"{subject}: {text}"), sys.stderr)


def _printable(text: str) -> str:
    """A cell or a name must neither break the line nor steer the terminal."""
    return "".join(one if one.isprintable() else repr(one)[1:-1] for one in text)


def run_job(
    job: Job,
    run: SeriesRun,
    own: Namespace,
    pool: list[PartResult],
    notify: Callable[[str], None],
    opened: ExitStack,
    progress: Progress,
) -> list[str]:
    """Add each of the source's parts to the pool, and return the lines of a summary."""
    lines, written = [], list[Path]()

    def write(target: Path, writer: Callable[[Path, Progress], object]) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        writer(target, progress)
        written.append(target)

    rows, packed = LabelledRows(), list[Packed]()
    first: Analysis | None = None  # its project holds the whole series
    for task in run.tasks(job.source, job.name, progress, opened):
        divided = bool(task.part.filter or task.part.file != job.name)
        prefix = f"{task.name}: " * divided
        try:
            done = run.analyse(task, progress)
            for notice in _notices(done):
                notify(prefix + notice)
            for key, target in job.targets.items():
                if key == "out" and task.part.filter:
                    rows.add(done, progress)
                elif key != "project":
                    word = task.part.name.removeprefix(f"{job.name}/")
                    write(job.target_of(key, word) if divided else target, _writer(key, done, own))
                elif first:
                    packed.append(done.packed(progress))
                else:
                    first = done
            if own.pooled:
                pool.append(result_of(task.name, done, progress))
            if not own.quiet:
                lines += [prefix + _counts(done)] if divided else _describe(done, job, progress)
        except FAILURES as error:
            pool.append(failure(task.name, error))
            notify(prefix + _cause(error))
        if task.last and rows.started:
            several = bool(task.project.series.files)
            write(
                job.target_of("out", task.part.file) if several else job.targets["out"], rows.export
            )
            rows = LabelledRows()
    if first:
        write(job.targets["project"], first.with_parts(packed).save_project)
    names = ", ".join(map(str, written[:6])) + f" and {len(written) - 6} more" * (len(written) > 6)
    return [*lines, f"Wrote {names}"] if written else lines


def _notices(done: Analysis) -> Iterator[str]:
    remedies = {one.text: one.remedy for one in done.dataset.notices if one.remedy}
    for notice in done.notices:
        if remedy := remedies.get(notice):
            flag = flag_of(remedy.setting if remedy.value else f"no_{remedy.setting}")
            notice += f" {remedy.title}: add {flag}."
        yield notice


def _writer(key: str, done: Analysis, own: Namespace) -> Callable[[Path, Progress], object]:
    writers: dict[str, Callable[[Path, Progress], object]] = {
        "out": partial(done.export, overwrite_source=True),  # the plan has checked that
        "summary": done.export_summary,
        "differences": done.export_differences,
        "heat_map": partial(
            done.save_heat_map, cluster=own.heat_map_cluster, measure=own.heat_map_of
        ),
        "outlines": done.export_outlines,
        "figure": lambda path, progress: done.save_figure(path, own.figure_size, progress),
        "paragraph": partial(_write_paragraph, done),
    }
    return writers[key]


def _write_paragraph(done: Analysis, path: Path, progress: Progress) -> None:
    with atomic_file(path) as file:
        file.write(f"{done.methods_paragraph(progress)}\n".encode(errors="replace"))


def _counts(done: Analysis) -> str:
    count, found = len(done.dataset.points), done.result.clustering
    if found is None:
        return f"{count:,} points"
    share, method = found.sizes.sum() / count, _method(found.settings)
    return f"{count:,} points, {share:.1%} clustered. Clusters: {len(found.sizes):,} ({method})"


def _pooled(path: Path, pool: list[PartResult], progress: Progress) -> list[str]:
    if all(part.problem for part in pool):
        raise GridLensError("Every part failed, so there is nothing to pool.")
    path.parent.mkdir(parents=True, exist_ok=True)
    export_pooled(pool, path, progress)
    failed, clusters = sum(bool(part.problem) for part in pool), sum(part.clusters for part in pool)
    return [f"Pooled {clusters:,} clusters of {len(pool) - failed:,} of {len(pool):,} parts"]


def _column(table: Table, column: int | str) -> int | str:
    return find_column(column, table.names) if isinstance(column, str) else column


def _describe(done: Analysis, job: Job, progress: Progress) -> list[str]:
    dataset, count, table = done.dataset, len(done.dataset.points), done.dataset.table
    geometry = " (degrees on a sphere)" if dataset.geometry.geographic else ""
    geometry += " (scaled independently)" if dataset.geometry.scale else ""
    geometry += " (cosine distance)" if dataset.geometry.cosine else ""
    geometry += " (not scaled)" if dataset.wide and not geometry else ""
    lines = [
        f"{count:,} of {table.row_count:,} rows, {dataset.skipped:,} skipped ({table.description})",
        f"Columns: {dataset.description}{geometry}",
    ]
    if dataset.where:
        lines.append(f"Where: {'; '.join(one.text(table.names) for one in dataset.where)}")
    if window := dataset.geometry.time_window:
        lines.append(f"Time window: {window}")
    if done.project.saved:
        lines.append("The labels are the project's own. Add --rerun to find them afresh.")
    if found := done.result.clustering:
        share, method = 1 - found.sizes.sum() / count, _method(found.settings)
        lines += [f"Found: {found.finding}"] if found.finding else []
        if history := done.result.history:
            lines.append(f"Edits: {'; '.join(one.text[:60] for one in history.corrections)}")
        lines.append(f"Clusters: {len(found.sizes):,}, with {share:.1%} noise ({method})")
        if count <= QUICK or "summary" in job.targets:
            lines += _assess(done, progress)
        if least := done.membership.min_strength:
            core = np.count_nonzero(done.core)
            lines.append(f"Core members: {core:,}, with a strength of at least {least:g}")
    if boundary := done.result.boundary:
        fine, coarse, noise = map(
            np.count_nonzero, (boundary.fine, boundary.coarse, boundary.noise)
        )
        counts = f"{fine:,} fine, {coarse - fine:,} coarse, {noise:,} noise"
        lines.append(f"Boundary points: {counts} ({_method(boundary.settings)})")
    for outcome in done.result.outcomes:
        if size := size_in_use(dataset.points, outcome.settings):
            lines.append(f"Cell size: {size} ({method_of(outcome.settings).key})")
    return lines


def _assess(done: Analysis, progress: Progress) -> Iterator[str]:
    with suppress(GridLensError, MemoryError):  # the outputs are written, and stand
        if done.test_unsteady(progress):
            yield "Unsteady: other clusters appear when some of the points are left out."
        small = len(done.dataset.points) <= QUICK
        if small and len(levels := done.find_levels(progress)) > 1:
            marks = (f"{one.clusters:,} at --detail {one.detail:g}" for one in levels)
            yield f"Levels: {'; '.join(marks)}"


def _method(settings: Settings) -> str:
    if isinstance(settings, Applied):
        return f"those of {settings.apply}"
    values = (
        f"{name}={value!r}"
        if isinstance(value, str)
        else f"{name}={','.join(f'{part:.6g}' for part in np.ravel(value))}"
        for name, value in settings.given().items()
    )
    return " ".join([method_of(settings).key, *values])
