from functools import partial

from gridlens.engine import Analysis, analyse
from timing import best_time, duration, layer_system, points, workload, workload_file


def features(sizes, folder):
    """The Python API on a CSV file."""
    jobs = {
        "`export` as CSV": (Analysis.export, folder / "rows.csv"),
        "`export` as Parquet": (Analysis.export, folder / "rows.parquet"),
        "`summary`, with stability": (Analysis.summary,),
        "`export_outlines`": (Analysis.export_outlines, folder / "shapes.geojson"),
        "`save_figure`": (Analysis.save_figure, folder / "figure.png"),
        "`save_project`": (Analysis.save_project, folder / "work.gridlens"),
    }
    for count in sizes:
        path = workload_file(count, folder)
        name = path.open().readline().split(",")[0]
        half = f"{name} > {workload(count)[:, 0].mean()}"
        yield "`analyse`: read and cluster", points(count), duration(_analysing(path))
        for title, job in jobs.items():
            yield title, points(count), duration(min(_first_use(path, *job) for _ in range(2)))
        yield "`analyse` with a filter", points(count), duration(_analysing(path, where=half))


def _analysing(path, **choices):
    return best_time(lambda: analyse(path, **choices).close(), 2)


def _first_use(path, method, *arguments):
    """An analysis keeps its stability, outlines and index, so each run gets a new one."""
    with analyse(path, crs=layer_system()) as found:
        return best_time(partial(method, found, *arguments), 1)
