"""What the engine tells its user: plain errors, and notices beside a result."""

from dataclasses import dataclass

from gridlens.engine.language import tr


class GridLensError(ValueError):
    """A problem that the user can fix: one plain line that names the cause, given as to `tr`."""

    def __init__(self, text: str, /, **values: object) -> None:
        super().__init__(tr(text, **values))


@dataclass(frozen=True)
class Notice:
    """Something worth knowing about a result, and the points that it concerns, if any."""

    text: str
    points: tuple[int, ...] = ()
