"""How long work reports its progress, and learns that it is no longer wanted."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numba import types
from numba.extending import intrinsic

BLOCK = 1 << 19  # items: a few milliseconds of simple work


class Cancelled(Exception):
    """Raised inside work whose `Progress` was cancelled."""


class Progress:
    """Shared by the thread that works and the one that watches, which polls it."""

    def __init__(self) -> None:
        self.stage = ""
        self.fraction: float | None = None  # of the stage; None when unknown
        self.preview: Any = None  # what the work has so far, where that is worth showing
        self.flag = np.zeros(1, np.int32)  # for kernels, through `stop_requested`

    @property
    def cancelled(self) -> bool:
        return bool(self.flag[0])

    def cancel(self) -> None:
        self.flag[0] = 1

    def check(self) -> None:
        if self.cancelled:
            raise Cancelled

    def report(self, stage: str, fraction: float | None = None) -> None:
        self.check()
        self.stage, self.fraction = stage, fraction

    def blocks(self, count: int, stage: str = "", size: int = BLOCK) -> Iterator[slice]:
        """Slices of range(count), in order, with a report before each."""
        for start in range(0, count, size):
            self.report(stage or self.stage, start / count)
            yield slice(start, min(start + size, count))


UNWATCHED = Progress()  # for work that nobody follows or cancels


@intrinsic  # type: ignore[untyped-decorator]
def stop_requested(typing_context: Any, flag: Any) -> Any:
    """Read `Progress.flag` in a kernel. LLVM would hoist a plain read out of the loop."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        pointer = context.make_array(flag)(context, builder, arguments[0]).data
        value = builder.load_atomic(pointer, "monotonic", 4, typ=context.get_data_type(types.int32))
        return builder.icmp_signed("!=", value, value.type(0))

    return types.boolean(flag), generate
