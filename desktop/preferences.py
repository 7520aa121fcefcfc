"""What is remembered between launches. A damaged value reads as its default."""

from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QSettings

T = TypeVar("T")

RECENT_FILES = 10


class Preferences:
    def __init__(self, path: Path | None = None) -> None:
        ini = QSettings.Format.IniFormat
        self._store = (
            QSettings(str(path), ini)
            if path
            else QSettings(ini, QSettings.Scope.UserScope, "gridlens", "gridlens")
        )

    def get(self, key: str, default: T) -> T:
        value = self._store.value(key)
        return value if isinstance(value, type(default)) else default

    def put(self, key: str, value: object) -> None:
        self._store.setValue(key, value)
        self._store.sync()

    def recent(self) -> list[Path]:
        paths = (self.get(f"recent/{place}", "") for place in range(RECENT_FILES))
        return [Path(path) for path in paths if path]

    def remember(self, path: Path) -> None:
        self.set_recent(list(dict.fromkeys([path.absolute(), *self.recent()])))

    def set_recent(self, paths: list[Path]) -> None:
        self._store.remove("recent")
        for place, path in enumerate(paths[:RECENT_FILES]):
            self._store.setValue(f"recent/{place}", str(path))
        self._store.sync()
