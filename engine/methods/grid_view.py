"""What GECM and GRPC share: the setting for their grid, and how its cells are shown."""

from functools import cached_property

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array, Int64Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points, on_globe
from gridlens.engine.data.sphere import wrapped
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import figure
from gridlens.engine.methods.marks import Boxes, CellMarks, Layer
from gridlens.engine.methods.method import Context
from gridlens.engine.methods.trace import Trace
from gridlens.engine.settings import Number
from gridlens.engine.spatial.grid import build_grid, cell_corners, centroids, corners_to_shown
from gridlens.engine.spatial.grid_frame import (
    MAX_PER_AXIS,
    GridFrame,
    frame_by_cells,
    frame_by_size,
)

CellsPerAxis = int | tuple[int, ...]
Division = CellsPerAxis | float  # a float is the side of a cell

OCCUPIED = Layer(
    "occupied-cells",
    "Occupied cells",
    "The cells of the grid that hold a point.",
    "outline",
    "muted",
)


def cells_kind(symbol: str) -> Number:
    return Number(
        "Cells per axis",
        "More cells separate closer groups, but break up sparse ones.",
        symbol=symbol,
        many=True,
        low=1,
        high=MAX_PER_AXIS,
        whole=True,
    )


def frame_of(points: Points, cells: Division) -> GridFrame:
    return (
        frame_by_size(points, cells) if isinstance(cells, float) else frame_by_cells(points, cells)
    )


class GridView:
    """A grid with what is derived from it on demand. Runs on the same grid share one."""

    def __init__(self, points: Points, cells: Division, progress: Progress) -> None:
        self.points, self.cells = points, cells
        self.grid = build_grid(points, frame_of(points, cells), progress)

    @cached_property
    def centroids(self) -> FloatArray:
        """In cell units."""
        return centroids(self.grid, self.points.coords, self.points.weights) / self.grid.frame.units

    @cached_property
    def boxes(self) -> Boxes:
        return Boxes(*cell_corners(self.grid), corners_to_shown(self.points))

    @cached_property
    def every_cell(self) -> Int32Array:
        return np.arange(len(self.grid.counts), dtype=np.int32)

    def marks(self, layer: Layer, cells: Int32Array | Int64Array | list[int]) -> CellMarks:
        return CellMarks(layer, self.boxes, np.asarray(cells))

    def path(self, stops: FloatArray) -> FloatArray:
        """Line segments through shown places. One that crosses the date line is not sent round."""
        segments = np.stack([stops[:-1], stops[1:]], axis=1)
        if self.points.space.geographic:
            segments[:, 1, 0] = wrapped(segments[:, 1, 0], segments[:, 0, 0])
        return segments

    def caption(self) -> str:
        frame, occupied = self.grid.frame, len(self.grid.counts)
        if frame.globe:
            text = tr("{rings:,} rings of latitude", rings=len(frame.rings.columns))
        else:
            text = " × ".join(f"{count:,}" for count in frame.shape.tolist())
        return tr(
            "The grid is {shape}. Its {occupied:,} occupied cells hold {points:,} points,"
            " with a density of up to {most}.",
            shape=text,
            occupied=occupied,
            points=len(self.points),
            most=figure(self.grid.masses.max()),
        )


class GridTrace(Trace):
    view: GridView


def view_of(points: Points, cells: Division, context: Context) -> GridView:
    """Build the grid, unless the previous run had the same one."""
    if isinstance(cells, float) and points.space.chart:
        points = on_globe(points)
    if context.previous and isinstance(context.previous.trace, GridTrace):
        view = context.previous.trace.view
        if view.points is points and view.cells == cells and type(view.cells) is type(cells):
            return view
    context.progress.report(tr("Counting the points in each cell"))
    return GridView(points, cells, context.progress)
