from functools import partial

from gridlens.engine import analyse
from timing import best_time, duration, layer_system, points, workload, workload_file


def features(sizes, folder):
    """The Python API on a CSV file."""
    for count in sizes:
        path = workload_file(count, folder)
        name = path.open().readline().split(",")[0]
        half = f"{name} > {workload(count)[:, 0].mean()}"
        with analyse(path, crs=layer_system()) as found:
            jobs = {
                "`analyse`: read and cluster": lambda path=path: analyse(path).close(),
                "`export` as CSV": partial(found.export, folder / "rows.csv"),
                "`export` as Parquet": partial(found.export, folder / "rows.parquet"),
                "`summary`, with stability": found.summary,
                "`export_outlines`": partial(found.export_outlines, folder / "shapes.geojson"),
                "`save_figure`": partial(found.save_figure, folder / "figure.png"),
                "`save_project`": partial(found.save_project, folder / "work.gridlens"),
                "`analyse` with a filter": lambda path=path, half=half: analyse(
                    path, where=half
                ).close(),
            }
            for name, job in jobs.items():
                yield name, points(count), duration(best_time(job, 2))
