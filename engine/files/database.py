"""Parquet, in and out, through duckdb. Users' paths and names never become SQL text as they are."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import available_memory
from gridlens.engine.messages import GridLensError


def identifier(name: str) -> str:
    return '"' + name.replace('"', '""').replace("\0", " ") + '"'


def literal(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


class Database:
    """A connection that reaches one private folder and nothing else: no network, no extensions."""

    def __init__(self, connection: duckdb.DuckDBPyConnection, folder: Path, progress: Progress):
        self._connection, self.folder, self._progress = connection, folder, progress

    def run(self, query: str, stage: str = "") -> Sequence[tuple[Any, ...]]:
        self._progress.report(stage or self._progress.stage)
        done = threading.Event()

        def watch() -> None:
            while not done.wait(0.02):
                percent = self._connection.query_progress()
                self._progress.fraction = percent / 100 if percent >= 0 else None
                if self._progress.cancelled:
                    self._connection.interrupt()

        watcher = threading.Thread(target=watch, name="gridlens-watch")
        watcher.start()
        try:
            return self._connection.execute(query).fetchall()
        finally:
            done.set()
            watcher.join()
            self._progress.check()


@contextmanager
def open_database(progress: Progress) -> Iterator[Database]:
    with scratch_folder() as folder:
        config: dict[str, Any] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": str(folder / "spill"),
            "memory_limit": f"{available_memory() // 2}B",
        }
        try:
            with duckdb.connect(config=config) as connection:
                connection.execute(
                    f"SET allowed_directories = [{literal(folder)}];"
                    "SET enable_external_access = false; SET TimeZone = 'UTC';"
                    "SET enable_progress_bar = true; SET enable_progress_bar_print = false"
                )
                yield Database(connection, folder, progress)
        except (duckdb.Error, UnicodeDecodeError) as error:
            cause = str(error).partition("\n")[0].replace(str(folder), "…")
            raise GridLensError(
                tr("The Parquet data could not be handled: {cause}", cause=cause)
            ) from error
