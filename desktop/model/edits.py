"""What the user has decided, as one value, and its place on the undo stack."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field

from PySide6.QtGui import QUndoCommand

from gridlens.desktop.model.tags import Tag
from gridlens.engine.data.region import Region
from gridlens.engine.recipe import Recipe

GESTURE_SECONDS = 1.0  # changes of one control that follow this closely are undone together


@dataclass(frozen=True)
class Edits:
    recipe: Recipe = field(default_factory=Recipe)
    selection: Region | None = None
    tags: tuple[Tag, ...] = ()


class Change(QUndoCommand):
    def __init__(
        self, text: str, before: Edits, after: Edits, apply: Callable[[Edits], None], gesture: str
    ) -> None:
        super().__init__(text)
        self._before, self._after, self._apply = before, after, apply
        self._gesture, self._time = gesture, time.monotonic()

    def redo(self) -> None:
        self._apply(self._after)

    def undo(self) -> None:
        self._apply(self._before)

    def id(self) -> int:
        return 1 if self._gesture else -1

    def mergeWith(self, other: QUndoCommand) -> bool:
        assert isinstance(other, Change)
        if other._gesture != self._gesture or other._time - self._time > GESTURE_SECONDS:
            return False
        self._after, self._time = other._after, other._time
        return True
