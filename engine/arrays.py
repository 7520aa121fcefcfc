"""Names for the array types that pass between modules."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

FloatArray = NDArray[np.float64]
Float32Array = NDArray[np.float32]
Int32Array = NDArray[np.int32]
Int64Array = NDArray[np.int64]
ByteArray = NDArray[np.uint8]
BoolArray = NDArray[np.bool_]
Records = NDArray[Any]  # structured: `rows[0].name` in a kernel, and `rows["name"]` in numpy


def record_type(**fields: Any) -> np.dtype[Any]:
    return np.dtype(list(fields.items()), align=True)
