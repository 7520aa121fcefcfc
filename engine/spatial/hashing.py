"""The one hash table, which counts equal keys, and the keys that tell places apart."""

from collections.abc import Callable

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array, Records, record_type
from gridlens.engine.compute.kernel import kernel
from gridlens.engine.compute.progress import Progress

BLOCK = 65_536  # points whose keys stay in the processor's cache
ENTRY = record_type(key=np.int64, first=np.int32, count=np.int32)  # `first` point with the key


def count_keys(
    keys_of: Callable[[slice], Int64Array], slots: Int32Array, progress: Progress
) -> Records:
    """Return an ENTRY for each distinct key. `slots` receives each point's entry."""
    table = np.zeros(1 << (len(slots) * 3 // 2).bit_length(), np.int32)
    entries, used = np.empty(len(slots), ENTRY), 0
    for rows in progress.blocks(len(slots), size=BLOCK):
        used = _insert(keys_of(rows), rows.start, table, entries, used, slots[rows])
    return entries[:used]


@kernel
def _insert(
    keys: Int64Array, first: int, table: Int32Array, entries: Records, used: int, slots: Int32Array
) -> int:
    """Count keys by linear probing, and return the entries in use. `table` holds entries plus 1."""
    mask = len(table) - 1
    for point in range(len(keys)):
        key = keys[point]
        at = ((key ^ (key >> 29)) * 0x2545F4914F6CDD1D >> 30) & mask
        while table[at] and entries[table[at] - 1].key != key:
            at = (at + 1) & mask
        if not table[at]:
            entries[used].key, entries[used].first, entries[used].count = key, first + point, 0
            used += 1
            table[at] = used
        slots[point] = table[at] - 1
        entries[table[at] - 1].count += 1
    return used


def hash_places(places: FloatArray) -> Int64Array:
    """63 evenly spread bits for each row of a C-contiguous array. Equal rows get equal bits."""
    hashes = np.empty(len(places), np.int64)
    _hash_rows(places.view(np.int64), hashes)
    return hashes


@kernel
def _hash_rows(bits: Int64Array, hashes: Int64Array) -> None:
    """Mix the columns' bits by xorshift and multiplication."""
    for point in range(len(bits)):
        mixed = 0
        for axis in range(bits.shape[1]):
            value = bits[point, axis] if bits[point, axis] << 1 else 0  # -0.0 is 0.0
            mixed = (mixed ^ value ^ (value >> 32)) * 0x2545F4914F6CDD1D + 1
            mixed = (mixed ^ (mixed >> 29)) * 0x5851F42D4C957F2D
        hashes[point] = mixed & (2**63 - 1)
