"""Disjoint sets of the numbers from 0, each named by its lowest member.

`parents` starts as `arange(count)`, in which every number is a set of its own.
"""

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array
from gridlens.engine.compute.kernel import as_int64, inline, lean_kernel


@inline
def root(parents: Int32Array, member: int) -> int:
    """The name of a member's set, found with path halving."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = parents[member]
    return member


@inline
def unite(parents: Int32Array, one: int, other: int) -> int:
    """Merge the sets of two members, and return the name of the whole."""
    one, other = root(parents, as_int64(one)), root(parents, as_int64(other))
    parents[max(one, other)] = min(one, other)
    return min(one, other)


@lean_kernel
def _unite_all(links: Int32Array, parents: Int32Array) -> None:
    """Merge along every link, and then point each member straight at its root."""
    for link in range(len(links)):
        unite(parents, links[link, 0], links[link, 1])
    for member in range(len(parents)):
        parents[member] = parents[parents[member]]


def connect(links: Int32Array, count: int) -> Int32Array:
    """For each of `count` members, the lowest that a chain of the (n, 2) `links` leads to."""
    parents = np.arange(count, dtype=np.int32)
    _unite_all(np.require(links, np.int32, ["C", "W"]), parents)
    return parents


@lean_kernel
def kruskal(
    links: Int32Array,
    parents: Int32Array,
    sizes: FloatArray,
    least: int,
    always: bool,
    both: BoolArray,
) -> None:
    """Mark the links that join two sets of `least` members or more. Others join if `always`."""
    for link in range(len(links)):
        one, two = root(parents, as_int64(links[link, 0])), root(parents, as_int64(links[link, 1]))
        both[link] = one != two and min(sizes[one], sizes[two]) >= least
        if both[link] or (always and one != two):
            sizes[unite(parents, one, two)] = sizes[one] + sizes[two]
