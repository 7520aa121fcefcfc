"""Time every feature through the API, the batch command and the window, beside the peers.

    python3 packaging/bootstrap.py benchmark [--only engine ...] [--sizes 5000 ...]
        [--workload city]

It prints Markdown tables. Use a quiet machine; on Linux without a display, use xvfb-run.
"""

import argparse
import os
import platform
import tempfile
from pathlib import Path

from timing import CHOSEN, WORKLOADS, api, batch, engine, window

SECTIONS = {
    "engine": engine.methods,
    "dbscan": engine.exact_dbscan,
    "wide": engine.wide,
    "cliffs": engine.cliffs,
    "memory": engine.memory,
    "api": api.features,
    "batch": batch.file_to_file,
    "launch": window.launch,
    "window": window.features,
    "turning": window.turning,
}


def print_table(title, cells):
    rows = {}
    for row, column, cell in cells:
        rows.setdefault(row, {})[column] = cell
    columns = list(dict.fromkeys(column for own in rows.values() for column in own))
    print(f"\n{title}\n\n| | {' | '.join(columns)} |\n|---{'|--:' * len(columns)}|")
    for row, own in rows.items():
        print(f"| {row} | {' | '.join(own.get(one, '') for one in columns)} |", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SECTIONS, default=list(SECTIONS))
    parser.add_argument("--sizes", nargs="+", type=int, default=[5_000, 1_000_000, 10_000_000])
    parser.add_argument("--workload", choices=WORKLOADS, default=CHOSEN[0])
    options = parser.parse_args()
    CHOSEN[0] = options.workload
    print(f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder:
        for name in options.only:
            print_table(SECTIONS[name].__doc__, SECTIONS[name](options.sizes, Path(folder)))


if __name__ == "__main__":
    main()
