"""What a table with many columns needs before it is mapped: filled gaps, and rows to know again."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gridlens.engine.arrays import FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice, Remedy

MAP_COLUMNS = ("map_1", "map_2")  # in exports
GAPS = 0.2  # a row that lacks more of its columns is skipped
TELLING = 16  # columns by which a named point is known again
NAMES_LISTED = 12
_CELLS = 1 << 21  # at a time


class WideValues(NamedTuple):
    values: FloatArray  # of the points, as the file has them
    telling: tuple[int, ...]  # places among the columns, from the one with most different values
    checksum: str  # of the first two of those, over all the table's rows
    seconds: float  # that the map took, with the search for neighbours; 0 for a saved one


def telling_columns(values: FloatArray) -> tuple[int, ...]:
    sample = np.sort(values[:: len(values) // 1000 + 1], axis=0)
    distinct = (sample[1:] > sample[:-1]).sum(axis=0)
    return tuple(np.argsort(-distinct, kind="stable")[:TELLING].tolist())


def fill_gaps(values: FloatArray, progress: Progress) -> Int64Array:
    """Give the few missing values of a row their columns' medians, in place. Return those rows.

    Skipping them would lose most rows: 2% of gaps in each of 50 columns touch two rows in three.
    """
    count, columns = values.shape
    blocks = progress.blocks(count, tr("Looking for missing values"), _CELLS // columns + 1)
    gaps = np.concatenate([(~np.isfinite(values[block])).sum(axis=1) for block in blocks])
    rows = np.flatnonzero((gaps > 0) & (gaps <= GAPS * columns))
    for column in np.flatnonzero(~np.isfinite(values[rows]).all(axis=0)):
        progress.check()
        own = values[:, column]
        if (known := np.isfinite(own)).any():
            own[rows[~known[rows]]] = np.quantile(own[known], 0.5, method="lower")
    return rows


def filled_notice(count: int) -> tuple[Notice, ...]:
    text = tr(
        "Rows that lack a few values: {count:,}. "
        "To cluster them, each gap was taken as its column's median.",
        count=count,
    )
    return (Notice(text),) if count else ()


def codes_notice(codes: Sequence[float]) -> tuple[Notice, ...]:
    values = listed([f"{code:.10g}" for code in sorted(set(codes))])
    text = tr("Far, repeated values were taken as missing: {values}.", values=values)
    remedy = Remedy(tr("Take them back"), "keep_placeholders", True)
    return (Notice(text, remedy=remedy),) if codes else ()


def listed(names: Sequence[str]) -> str:
    """For a message, which cannot hold thousands."""
    if len(names) <= NAMES_LISTED:
        return ", ".join(names)
    first = ", ".join(names[: NAMES_LISTED - 2])
    return tr("{names} and {count:,} more", names=first, count=len(names) - NAMES_LISTED + 2)
