"""A polygon over two columns, or over a view of three: a selection, or the rows to cluster."""

import base64
import zlib
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any
from urllib.parse import quote, unquote

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray
from gridlens.engine.compute.parallel import WORKERS
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.geometry import TRANSFORMS
from gridlens.engine.data.points import Space
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError

SIDE = 64  # cells across a region, in the grid that spares most points an exact test


@dataclass(frozen=True)
class Region:
    """Points on an edge are inside. Two corners stand for the rectangle between them.

    With three columns it is a prism along the line of sight. The two rows of `sight` then take
    the transformed values to the plane that the corners lie on.
    """

    columns: tuple[int | str, ...]  # of the table: indices from 0, or names
    corners: tuple[tuple[float, float], ...]  # in the file's own values
    transforms: tuple[str, ...] = ()  # the axes on which its edges are straight; plain if empty
    meridian: float | None = None  # if the first column is a longitude: the middle of the map
    cofactors: tuple[float, ...] = ()  # of asinh axes; 1 if empty
    sight: tuple[float, ...] = ()  # two rows of three
    # On a map, which any change redraws, a region is its rows. `columns` only vouch for them.
    rows: str | None = None

    def __post_init__(self) -> None:
        try:
            corners = tuple((float(x), float(y)) for x, y in self.corners)
            meridian = None if self.meridian is None else float(self.meridian)
            count, sight = len(self.columns), tuple(map(float, self.sight))
            cofactors = tuple(map(float, self.cofactors)) or (1.0,) * count
            transforms = tuple(self.transforms) or ("none",) * count
            tidy = (tuple(self.columns), corners, transforms, meridian, cofactors, sight)
            for name, value in zip(self.__dataclass_fields__, tidy, strict=False):
                object.__setattr__(self, name, value)
            valid = (
                count == len(transforms) == len(cofactors)
                and (count, len(sight)) in ((2, 0), (3, 6))
                and len(corners) >= 2
                and np.isfinite(sight).all()
                and all(0 < one < np.inf for one in cofactors)
                and all(name in TRANSFORMS for name in self.transforms)
                and np.isfinite(self.polygon()).all()
                and np.isfinite(meridian or 0.0)
                and isinstance(self.rows, str | None)
            )
        except TypeError, ValueError, OverflowError:
            valid = False
        if not valid and (self.sight or np.size(self.columns) == 3):
            raise GridLensError(
                "A region on three columns needs at least two corners, and six numbers of sight."
            )
        if not valid:
            raise GridLensError(
                "A region needs two columns and at least two corners, each a pair of numbers."
            )

    def map_columns(self, convert: Callable[[int | str], int | str]) -> Region:
        return replace(self, columns=tuple(map(convert, self.columns)))

    @property
    def plane(self) -> Space:
        return Space(self.transforms, (1.0,) * len(self.columns), cofactors=self.cofactors)

    def polygon(self) -> FloatArray:
        """The corners on the axes where the region was drawn."""
        with np.errstate(all="ignore"):
            corners = np.array(self.corners)
            corners = corners if self.sight else self.plane.show(corners)
        if len(corners) > 2:
            return corners
        (x0, y0), (x1, y1) = corners
        return np.array([[x0, y0], [x1, y0], [x1, y1], [x0, y1]])

    def contains(self, columns: Sequence[FloatArray], progress: Progress) -> BoolArray:
        """Test values as the file has them. Missing ones are outside."""
        if self.rows is not None:
            return _unpack_rows(self.rows, columns[0], columns[1])
        wraps = self.meridian is not None
        space = replace(self.plane, geographic=wraps, meridian=self.meridian or 0.0)
        return self._test(columns, space, progress)

    def contains_shown(self, columns: Sequence[FloatArray], progress: Progress) -> BoolArray:
        """Test values that are already on the axes where the region was drawn."""
        return self._test(columns, replace(self.plane, transforms=("none",)), progress)

    def _test(self, columns: Sequence[FloatArray], space: Space, progress: Progress) -> BoolArray:
        """The even-odd rule, which GEOS follows even where a ring crosses itself."""
        import shapely  # slow to import

        corners = self.polygon()
        # Closed twice, or GEOS could take four corners that double back for a rectangle.
        ring = np.vstack([corners, corners[:1], corners[:1]])
        # A cell that no edge comes near lies on one side, as its middle does.
        step = np.maximum(corners.max(axis=0) / SIDE - corners.min(axis=0) / SIDE, 1e-300)
        origin, last = corners.min(axis=0) - 2 * step, SIDE + 3
        middles = origin + step * (np.indices((last + 1, last + 1)).reshape(2, -1).T + 0.5)
        cells = shapely.box(*(middles - 0.6 * step).T, *(middles + 0.6 * step).T)
        edges = shapely.LineString(ring)
        shapely.prepare(edges)
        with np.errstate(all="ignore"):
            crossed = shapely.intersects(edges, cells)
            covered = shapely.intersects_xy(shapely.Polygon(ring), middles)
        inside = np.empty(len(columns[0]), np.bool_)

        def test(start: int, stop: int) -> None:
            block = slice(start, stop)
            with np.errstate(all="ignore"):
                shown = space.show(np.column_stack([one[block] for one in columns]))
                if self.sight:
                    shown = np.einsum("ij,nj->ni", np.reshape(self.sight, (2, 3)), shown)
                column, row = (  # fmax sends NaN to the outermost cells
                    np.fmin(np.fmax((values - first) / width, 0), last).astype(np.int32)
                    for values, first, width in zip(shown.T, origin, step, strict=True)
                )
                cell = column * (last + 1) + row
                inside[block], near = covered.take(cell), np.flatnonzero(crossed.take(cell))
                polygon = shapely.Polygon(ring)  # its index cannot be shared by threads
                inside[start + near] = shapely.intersects_xy(polygon, shown[near])

        progress.report(tr("Selecting points"))
        WORKERS.blocks(test, len(inside), progress)
        return inside


def checksum_of(x: FloatArray, y: FloatArray) -> str:
    pairs = np.nan_to_num(np.column_stack([x, y])).astype("<f8") + 0.0
    return f"{zlib.crc32(pairs.data):08x}"


def pack_rows(inside: BoolArray, checksum: str) -> str:
    """One word: the checksum of two columns of the table, and a compressed bit for each row."""
    bits = zlib.compress(np.packbits(inside).data)
    return f"{checksum}.{base64.urlsafe_b64encode(bits).decode()}"


def _unpack_rows(word: str, x: FloatArray, y: FloatArray) -> BoolArray:
    (checksum, _, packed), size = word.partition("."), -(-len(x) // 8)
    with suppress(ValueError, zlib.error):
        bits = zlib.decompressobj().decompress(base64.urlsafe_b64decode(packed), size + 1)
        if len(bits) == size and checksum == checksum_of(x, y):
            return np.unpackbits(np.frombuffer(bits, np.uint8), count=len(x)).astype(np.bool_)
    raise GridLensError(
        "A region was drawn on the map of other rows. Remove it, and draw it again."
    )


def parse_region(x: str, y: str, text: str) -> Region:
    """Read corners such as "0,0 5,0 5,5", then any of transforms=, cofactors= and meridian=.

    A third column is given as z=, with %20 for a space, and comes with sight=.
    """
    corners: Any = [word.split(",") for word in text.split() if "=" not in word]
    extras = dict(word.split("=", 1) for word in text.split() if "=" in word)
    columns = (x, y, unquote(extras.pop("z"))) if "z" in extras else (x, y)
    lists: Any = {
        name: extras.pop(name).split(",")
        for name in ("transforms", "cofactors", "sight")
        if name in extras
    }
    meridian: Any = extras.pop("meridian", None)
    rows = extras.pop("rows", None)
    return Region(columns, () if extras else corners, meridian=meridian, rows=rows, **lists)


def region_words(region: Region) -> list[str]:
    words = [f"{x!r},{y!r}" for x, y in region.corners]
    if set(region.transforms) != {"none"}:
        words.append("transforms=" + ",".join(region.transforms))
    if set(region.cofactors) != {1}:
        words.append("cofactors=" + ",".join(map(repr, region.cofactors)))
    if region.meridian is not None:
        words.append(f"meridian={region.meridian!r}")
    if region.sight:
        words.append("z=" + quote(str(region.columns[2]), safe=""))
        words.append("sight=" + ",".join(map(repr, region.sight)))
    if region.rows is not None:
        words.append(f"rows={region.rows}")
    return [*map(str, region.columns[:2]), " ".join(words)]
