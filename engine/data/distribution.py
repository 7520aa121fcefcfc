"""What a column holds, to pick a filter or the parts of a series from: values, or a histogram."""

import math
import re
from collections import Counter
from dataclasses import dataclass

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.conditions import MISSING
from gridlens.engine.data.filters import DAY
from gridlens.engine.files.dates import date_text
from gridlens.engine.files.numerals import is_missing, to_number
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr

FEW = 24  # a column of numbers with no more values is listed
LISTED = 2000
BINS = 60  # at most
SAMPLED = 100_000
_TIME_STEPS = (1, 5, 15, 60, 300, 900, 3600, 3 * 3600, 6 * 3600, DAY, 2 * DAY, 4 * DAY, 7 * DAY)


@dataclass(frozen=True, eq=False)
class Values:
    counts: dict[str, int]  # by value, as a filter takes it
    unlisted: int = 0  # rarer values


@dataclass(frozen=True, eq=False)
class Histogram:
    """The first and last bins also hold the tails."""

    start: float
    step: float
    counts: Int64Array
    missing: int
    dated: bool
    grain: float  # 1 for whole numbers, a day for whole days, and otherwise 0

    def text(self, value: float) -> str:
        return date_text(value, self.step) if self.dated else f"{value + 0:.14g}"

    def limits(self, first: int, last: int) -> tuple[str, str]:
        """Of a run of bins, both included. An end that takes in a tail is open, and empty."""
        low, high = (self.start + at * self.step for at in (first, last + 1))
        low, high = (round(end / self.step) * self.step for end in (low, high))
        return (
            self.text(low) if first else "",
            self.text(high - self.grain) if last < len(self.counts) - 1 else "",
        )


def distribution_of(table: Table, column: int, progress: Progress) -> Values | Histogram:
    if column in table.numeric + table.dated:
        numbers = table.numbers([column], progress, strict=False)[:, 0]
        numbers /= table.factors.get(column, 1)  # filters speak as the file does
        few: set[float] = set()
        for block in progress.blocks(len(numbers), size=SAMPLED):
            few.update(np.unique(numbers[block][np.isfinite(numbers[block])])[: FEW + 1].tolist())
            if len(few) > FEW:
                return _histogram(numbers, column in table.dated, progress)
    return count_values(table, column, progress)


def count_values(
    table: Table, column: int, progress: Progress, rows: BoolArray | None = None
) -> Values:
    """The commonest, in their natural order. Spellings such as 1 and 1.0 are one value."""
    codes, texts = table.categories(column, progress)
    sizes = np.zeros(len(texts) + 1, np.int64)
    for block in progress.blocks(len(codes) - table.footer, tr("Reading categories")):
        own = codes[block] if rows is None else codes[block][rows[block]]
        sizes += np.bincount(own + 1, minlength=len(sizes))
    counts, spelled = Counter[str](), dict[float, str]()
    mark, unit = table.convention.mark, table.units[column]
    present = np.flatnonzero(sizes)
    listed = np.sort(present[np.argsort(-sizes[present], kind="stable")[:LISTED]])
    for code in listed.tolist():
        text = texts[code - 1] if code else MISSING
        if column in table.numeric + table.dated and is_missing(text):
            text = MISSING
        elif column in table.numeric and not (text.isdigit() and len(text) > 15):
            number = to_number(text, mark, unit)
            if number is not None:
                plain = text if text.isdigit() else repr(number).removesuffix(".0")
                text = spelled.setdefault(number, plain)
        counts[text] += int(sizes[code])
    ordered = {value: counts[value] for value in sorted(counts, key=natural_order)}
    return Values(ordered, len(present) - len(listed))


def natural_order(text: str) -> tuple[bool, float, list[str]]:
    """Numbers by value, then region-2 before region-10, and last an empty text."""
    number = to_number(text, ".")
    value = math.inf if number is None or math.isnan(number) else number
    return not text, value, [re.sub(r"\d+", lambda run: run[0].zfill(24), text.casefold()), text]


def _histogram(numbers: FloatArray, dated: bool, progress: Progress) -> Histogram:
    some = numbers[:: len(numbers) // SAMPLED + 1]
    if len(np.unique(some[np.isfinite(some)])) < 2:  # a column that is nearly empty
        some = numbers
    some = some[np.isfinite(some)].clip(-1e300, 1e300)
    low, high = np.quantile(some, (0.002, 0.998))
    if low == high:
        low, high = some.min(), some.max()
    whole = not dated and bool((some % 1 == 0).all())
    least = max((high - low) / (BINS - 1), whole, 1e-12 * abs(high), 1e-300)
    unit = DAY if dated else 1
    power = unit * 10.0 ** math.floor(math.log10(least / unit))
    steps = (*(_TIME_STEPS if dated else ()), *(power * one for one in (1, 2, 5, 10)))
    step = next(one for one in steps if one >= least)
    start = math.floor(low / step) * step
    counts = np.zeros(int((high - start) / step) + 1, np.int64)
    for block in progress.blocks(len(numbers), tr("Reading numbers")):
        own = numbers[block][np.isfinite(numbers[block])]
        bins = ((own.clip(low, high) - start) / step + 1e-9).clip(0, len(counts) - 1)
        counts += np.bincount(bins.astype(np.int64), minlength=len(counts))
    grain = DAY if dated and step >= DAY else int(whole)
    return Histogram(start, step, counts, len(numbers) - int(counts.sum()), dated, grain)
