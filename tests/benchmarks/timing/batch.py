import subprocess
import sys
from functools import partial
from pathlib import Path

from timing import best_time, duration, layer_system, peer_settings, points, workload_file

PEER = """
import sys, numpy, dbscan, {library}
table = {library}.read_csv(sys.argv[1])
values = numpy.ascontiguousarray(table.to_numpy())
labels = dbscan.DBSCAN(values, eps=float(sys.argv[3]), min_samples=int(sys.argv[4]))[0]
{write}
"""
WRITES = {
    "pandas": "table.assign(cluster=labels).to_csv(sys.argv[2], index=False)",
    "polars": "table.with_columns(cluster=labels).write_csv(sys.argv[2])",
}


def file_to_file(sizes, folder):
    """From a CSV file to a labelled one, as a whole process."""
    for count in sizes:
        source, out = workload_file(count, folder), folder / "labelled.csv"
        ours = [Path(sys.executable).with_name("gridlens-batch"), source, "--out", out]
        extras = ("--summary", "t.csv", "--outlines", "o.geojson", "--figure", "f.png")
        extras += ("--crs", layer_system())
        commands = {"`gridlens-batch`": ours}
        for library, write in WRITES.items():
            script = PEER.format(library=library, write=write)
            peer = [
                sys.executable,
                "-c",
                script,
                source,
                out,
                *map(str, peer_settings(count).values()),
            ]
            commands[f"{library} and `dbscan`"] = peer
        commands["`gridlens-batch --boundary`"] = [*ours, "--boundary"]
        commands["`gridlens-batch` with summary, outlines and figure"] = [*ours, *extras]
        commands["`gridlens-batch --method hotspots`"] = [*ours, "--method", "hotspots"]
        commands["`gridlens-batch --out` as Parquet"] = [*ours[:-1], "labelled.parquet"]
        for name, command in commands.items():
            job = partial(subprocess.run, command, check=True, capture_output=True, cwd=folder)
            yield name, points(count), duration(best_time(job, 2))
