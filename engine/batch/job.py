"""One file, from reading it to writing its outputs."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from gridlens.engine.analysis import Analysis, open_source
from gridlens.engine.batch.outputs import Job
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.methods.registry import method_of
from gridlens.engine.project.store import Seen
from gridlens.engine.recipe import find_column, map_columns
from gridlens.engine.settings import Settings


def run_job(
    job: Job,
    choices: dict[str, Any],
    rerun: bool,
    figure_size: tuple[int, int],
    notify: Callable[[str], None],
    progress: Progress,
) -> list[str]:
    """Return the lines of a summary."""
    seen: Seen = {}
    table, project = open_source(job.source, choices, rerun, progress, seen)
    recipe = map_columns(project.recipe, lambda column: _column(table, column))
    with Analysis.of(table, replace(project, recipe=recipe), progress, seen) as done:
        for notice in done.notices:
            notify(notice)
        writers: dict[str, Callable[[Path, Progress], object]] = {
            "out": partial(done.export, overwrite_source=True),  # the plan has checked that
            "summary": done.export_summary,
            "outlines": done.export_outlines,
            "figure": lambda path, progress: done.save_figure(path, figure_size, progress),
            "project": done.save_project,
        }
        for key, target in job.targets.items():
            target.parent.mkdir(parents=True, exist_ok=True)
            writers[key](target, progress)
        written = ", ".join(map(str, job.targets.values()))
        return [*_describe(done), tr("Wrote {paths}", paths=written)]


def _column(table: Table, column: int | str) -> int | str:
    return find_column(column, table.names) if isinstance(column, str) else column


def _describe(done: Analysis) -> list[str]:
    dataset, count = done.dataset, len(done.dataset.points)
    geometry = [tr("(degrees on a sphere)")] if dataset.geometry.geographic else []
    geometry += [tr("(scaled independently)")] if dataset.geometry.scale else []
    lines = [
        tr(
            "{used:,} of {rows:,} rows, {skipped:,} skipped ({reading})",
            used=count,
            rows=dataset.table.row_count,
            skipped=dataset.skipped,
            reading=dataset.table.description,
        ),
        tr("Columns: {names}", names=" ".join([", ".join(dataset.axis_titles), *geometry])),
    ]
    if done.project.saved:
        lines.append(tr("The labels are the project's own. Add --rerun to find them afresh."))
    if found := done.result.clustering:
        lines.append(
            tr(
                "Clusters: {clusters:,}, with {noise:.1%} noise ({method})",
                clusters=len(found.sizes),
                noise=1 - found.sizes.sum() / count,
                method=_method(found.settings),
            )
        )
    if edges := done.result.boundary:
        lines.append(
            tr(
                "Boundary points: {fine:,} fine, {coarse:,} coarse, {noise:,} noise ({method})",
                fine=np.count_nonzero(edges.fine),
                coarse=np.count_nonzero(edges.coarse) - np.count_nonzero(edges.fine),
                noise=np.count_nonzero(edges.noise),
                method=_method(edges.settings),
            )
        )
    return lines


def _method(settings: Settings) -> str:
    values = (
        f"{name}={','.join(f'{part:.6g}' for part in np.ravel(value))}"
        for name, value in settings.given().items()
    )
    return " ".join([method_of(settings).key, *values])
