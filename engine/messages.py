"""What the engine tells its user: plain errors, and notices beside a result."""

from dataclasses import dataclass
from typing import NamedTuple

from gridlens.engine.language import tr


class GridLensError(ValueError):
    """A problem that the user can fix: one plain line that names the cause, given as to `tr`."""

    def __init__(self, text: str, /, **values: object) -> None:
        super().__init__(tr(text, **values))


class Remedy(NamedTuple):
    """The setting of `Geometry` that undoes what a notice tells of."""

    title: str
    setting: str
    value: bool


@dataclass(frozen=True)
class Notice:
    """Something worth knowing about a result, and the points that it concerns, if any."""

    text: str
    points: tuple[int, ...] = ()
    remedy: Remedy | None = None
