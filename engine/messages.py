"""What the engine tells its user: plain errors, and notices beside a result."""

from dataclasses import dataclass


class GridLensError(ValueError):
    """A problem that the user can fix. Its text is one plain line that names the cause."""


@dataclass(frozen=True)
class Notice:
    """Something worth knowing about a result, and the points that it concerns, if any."""

    text: str
    points: tuple[int, ...] = ()
