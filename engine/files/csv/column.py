"""A column of text cells, and the kernel that turns it into numbers."""

from functools import cache

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.files.columns import Column
from gridlens.engine.files.csv.tokenizer import SPACE, Cells, Spans, sized

PLUS, MINUS, ZERO, NINE, LOWER_E, UPPER_E = b"+-09eE"
_FEW = 20_000  # cells, which Python tells apart sooner than Arrow is imported
_REACH = 250  # powers of ten within which nothing below overflows or goes subnormal
_FULL = 10**17  # one more digit still fits in 64 bits
_HALVER = 2.0**27 + 1  # Veltkamp's constant, which splits a float into two of 26 bits
_SLACK = 2.0**-95  # well above the relative error of a product of two pairs of floats


@cache
def _powers_of_ten() -> FloatArray:
    """Each power as the nearest float, that float's two halves, and what it leaves over."""
    rows = []
    for power in range(-_REACH, _REACH + 1):
        above, below = 10 ** max(power, 0), 10 ** max(-power, 0)
        near = above / below
        top, bottom = near.as_integer_ratio()
        high = near * _HALVER - (near * _HALVER - near)
        rows.append((near, high, near - high, (above * bottom - top * below) / (below * bottom)))
    return np.array(rows)


@kernel
def _parse(data: bytes, spans: Spans, mark: int, powers: FloatArray, values: FloatArray) -> None:
    """Read plain numbers, correctly rounded. Empty cells become NaN, and all others infinity.

    Digits times power of ten is worked out in twice a float's precision (Dekker's product). If
    both ends of its error bound round to the same float, that float is the right one.
    """
    begins, ends, _ = spans
    for cell in range(len(values)):
        at, end = int(begins[cell]), int(ends[cell])
        while at < end and data[at] == SPACE:
            at += 1
        while at < end and data[end - 1] == SPACE:
            end -= 1
        values[cell] = np.nan if at == end else np.inf
        if at == end:
            continue
        sign = -1.0 if data[at] == MINUS else 1.0
        at += data[at] == MINUS or data[at] == PLUS
        digits = power = count = dropped = fraction = 0
        while at < end:
            byte = data[at]
            if ZERO <= byte <= NINE:
                count += 1
                if digits < _FULL:
                    digits = digits * 10 + (byte - ZERO)
                    power -= fraction
                else:
                    dropped = 1
                    power += 1 - fraction
            elif byte == mark and not fraction:
                fraction = 1
            else:
                break
            at += 1
        if at + 1 < end and (data[at] == LOWER_E or data[at] == UPPER_E):
            direction = -1 if data[at + 1] == MINUS else 1
            at += 2 if at + 2 < end and (direction < 0 or data[at + 1] == PLUS) else 1
            exponent = 0
            while at < end and ZERO <= data[at] <= NINE and exponent < _FULL:
                exponent = exponent * 10 + (data[at] - ZERO)
                at += 1
            power += direction * exponent
        if at < end or not count or not -_REACH <= power <= _REACH:
            continue
        row = power + _REACH
        ten, ten_high, ten_low = powers[row, 0], powers[row, 1], powers[row, 2]
        near = float(digits)
        high = near * _HALVER - (near * _HALVER - near)
        low = near - high
        product = near * ten
        rest = high * ten_high - product + high * ten_low + low * ten_high + low * ten_low
        rest += near * powers[row, 3] + (digits - int(near)) * ten
        least = product + (rest - product * _SLACK)
        if least == product + (rest + product * _SLACK + dropped * ten):
            values[cell] = sign * least


def plain_numbers(data: bytes, spans: Spans, mark: str) -> FloatArray:
    """The cells' values, with infinity where a cell needs a closer look. `mark` may be empty."""
    values = np.empty(len(spans.begins))
    code = ord(mark) if mark else -1
    sized(_parse, len(data))(data, spans, code, _powers_of_ten(), values)
    return values


class CsvColumn(Column):
    def __init__(self, cells: Cells, spans: Spans) -> None:
        self.cells, self.spans = cells, spans

    def values(self) -> list[str]:
        return self.cells.texts(self.spans)

    def take(self, rows: Int64Array) -> Column:
        return CsvColumn(self.cells, self.spans.pick(rows))

    def numbers(self, mark: str) -> FloatArray:
        return plain_numbers(self.cells.data, self.spans, mark)

    def distinct(self) -> tuple[Int32Array, list[str]]:
        if len(self.spans.begins) < _FEW:
            return super().distinct()
        from gridlens.engine.files.arrow import ArrowColumn, from_text  # slow to import

        return ArrowColumn(from_text(self)).distinct()
