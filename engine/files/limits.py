"""How large a table may be."""

from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError

MAX_ROWS = 1_000_000_000
MAX_WIDTH = 100_000
MAX_ROW_BYTES = 1 << 24
_BYTES_PER_ROW = 64  # the least that clustering two columns takes


def require_rows(count: int, name: str) -> None:
    if count > MAX_ROWS:
        raise GridLensError(
            tr(
                "{name} has more than {limit:,} rows, which is the limit. Split the file.",
                name=name,
                limit=MAX_ROWS,
            )
        )
    require_memory(count * _BYTES_PER_ROW, tr("Reading {name}", name=name))


def require_rows_about(estimate: int, name: str) -> None:
    """Refuse early, on a count estimated from a sample, with an allowance for its error."""
    require_rows(estimate * 3 // 4, name)


def require_width(count: int) -> None:
    if count > MAX_WIDTH:
        raise GridLensError(
            tr(
                "The table has {count:,} columns, and the limit is {limit:,}. "
                "Put each point in a row of its own.",
                count=count,
                limit=MAX_WIDTH,
            )
        )
