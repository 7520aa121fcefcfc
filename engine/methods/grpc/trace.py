"""GRPC's step-through, and its account of one point."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gridlens.engine.arrays import BoolArray, FloatArray, Int32Array, Int64Array
from gridlens.engine.language import tr
from gridlens.engine.methods.captions import cell_name, figure, result_caption, verdict
from gridlens.engine.methods.grid_view import OCCUPIED, GridTrace, GridView
from gridlens.engine.methods.grpc.bands import NEAR, Bands
from gridlens.engine.methods.marks import CellMarks, Layer, Marks
from gridlens.engine.methods.numbering import Numbering
from gridlens.engine.methods.trace import NOISE, UNASSIGNED, Explanation, Frame
from gridlens.engine.spatial.grid import NO_CELL

DENSITY = Layer(
    "grpc-density",
    "Cell density",
    "Each cell's density, in one shade for each band between the thresholds.",
    "shade",
    "blue",
    on=False,
)
ON_RUNG = Layer(
    "grpc-rung",
    "Cells on the rung",
    "Cells at or above this rung. Their mean density is the next rung.",
    "fill",
    "orange",
)
DENSE = Layer(
    "grpc-dense",
    "Dense cells",
    "Cells at or above the lowest threshold, in one shade for each band.",
    "shade",
    "green",
)
THIN = Layer(
    "grpc-thin",
    "Rims and specks",
    "Thin or small components of a band, which join the cluster beside them.",
    "outline",
    "purple",
)
ATTACHED = Layer(
    "grpc-attached",
    "Sparse cells that join",
    "Sparse cells whose centroid is within 1.5 cells of a dense neighbour's.",
    "outline",
    "orange",
)
OWN_CELL = Layer(
    "grpc-own", "The point's cell", "The cell of the chosen point.", "outline", "strong"
)
HOST = Layer(
    "grpc-host",
    "Deciding neighbour",
    "The cell beside it that settled the chosen point's cluster.",
    "outline",
    "green",
)

LAYERS = (DENSITY, OCCUPIED, ON_RUNG, DENSE, THIN, ATTACHED, OWN_CELL, HOST)


CUT, CONNECT, ABSORB, ATTACH, DONE = range(5)


@dataclass(eq=False)
class GrpcTrace(GridTrace):
    """The grid, then one step for each rung, then one for each stage of clustering."""

    view: GridView
    ladder: FloatArray
    cuts: tuple[float, ...]
    bands: Bands
    numbering: Numbering
    min_size: int

    @property
    def _stages(self) -> list[int]:
        return [stage for stage in range(DONE + 1) if stage != ABSORB or len(self.cuts) > 1]

    def _step_of(self, stage: int) -> int:
        return 1 + len(self.ladder) + self._stages.index(stage)

    @property
    def steps(self) -> int:
        return self._step_of(DONE) + 1

    @property
    def chapters(self) -> Int64Array:
        return np.array([0, 1, *map(self._step_of, self._stages)], np.int64)

    def frame_at(self, step: int) -> Frame:
        return self._frames[min(max(step, 0), self.steps - 1)]

    @cached_property
    def _frames(self) -> list[Frame]:
        view, band = self.view, self.bands.band
        density = CellMarks(DENSITY, view.boxes, view.every_cell, band / len(self.cuts))
        nobody = np.full(len(band), UNASSIGNED, np.int32)
        frames = [Frame(view.caption(), (density, view.marks(OCCUPIED, view.every_cell)), nobody)]
        for rung, level in enumerate(self.ladder):
            cells = np.flatnonzero(view.grid.masses >= level).astype(np.int32)
            marks = density, view.marks(ON_RUNG, cells)
            frames.append(Frame(self._rung_caption(rung, cells), marks, nobody))
        for stage in self._stages:
            caption, shown, labelled = self._stage(stage)
            labels = np.where(labelled, self.numbering.group_labels, nobody)
            frames.append(Frame(caption, (density, *shown), labels))
        return frames

    def _rung_caption(self, rung: int, cells: Int32Array) -> str:
        values = {"rung": rung, "level": figure(self.ladder[rung]), "count": len(cells)}
        if rung + 1 < len(self.ladder):
            return tr(
                "Rung {rung}: T{rung} = {level}. The {count:,} cells at or above it hold {total},"
                " so T{next} = {total}/{count:,} = {mean}.",
                total=figure(self.view.grid.masses[cells].sum()),
                next=rung + 1,
                mean=figure(self.ladder[rung + 1], self.ladder[rung]),
                **values,
            )
        if len(cells) > 1:
            return tr(
                "Rung {rung}: T{rung} = {level}. The {count:,} cells at or above it are equally"
                " dense, so the mean no longer rises and the ladder ends.",
                **values,
            )
        return tr(
            "Rung {rung}: T{rung} = {level}. At most one cell reaches it, so the ladder ends.",
            **values,
        )

    def _stage(self, stage: int) -> tuple[str, tuple[Marks, ...], BoolArray | bool]:
        """The caption, the marks, and which cells have their label by then."""
        view, (band, component, cluster, host, _) = self.view, self.bands
        dense = band > 0
        thin = dense & (cluster != component)
        if stage in (CUT, CONNECT):
            cells = np.flatnonzero(dense)
            marks = (CellMarks(DENSE, view.boxes, cells, band[cells] / len(self.cuts)),)
            if stage == CONNECT:
                text = tr(
                    "Touching dense cells of one band are connected. Components: {count:,}.",
                    count=int(component.max()) + 1,
                )
                return text, (), dense & ~thin
            text = tr(
                "Cut at {cuts}. Dense cells: {count:,} of {occupied:,}.",
                cuts=", ".join(map(figure, self.cuts)),
                count=len(cells),
                occupied=len(band),
            )
            return text, marks, False
        if stage == ABSORB:
            text = tr(
                "Rims and specks join the cluster beside them. Their cells: {count:,}.",
                count=int(thin.sum()),
            )
            return text, (view.marks(THIN, np.flatnonzero(thin)),), dense
        if stage == ATTACH:
            joined = np.flatnonzero(~dense & (cluster != NOISE))
            text = tr(
                "A sparse cell joins the dense neighbour with the nearest centroid, if that is"
                " within {near} cells. Of {touching:,} that touch one, {count:,} join.",
                near=NEAR,
                touching=int((~dense & (host != NO_CELL)).sum()),
                count=len(joined),
            )
            return text, (view.marks(ATTACHED, joined),), cluster != NOISE
        return result_caption(self.numbering.sizes, len(view.points), self.min_size), (), True

    def explain(self, point: int) -> Explanation:
        view = self.view
        cell = int(view.grid.cell_of[point])
        cluster, host = int(self.bands.cluster[cell]), int(self.bands.host[cell])
        rule, stage = self._rule(cell, host)
        reasons = (
            tr("This point is noise.")
            if cluster == NOISE
            else verdict(self.numbering, cluster, self.min_size)
        )
        marks = [view.marks(OWN_CELL, [cell])]
        if host != NO_CELL:
            marks.append(view.marks(HOST, [host]))
        return Explanation((reasons, self._density(cell), rule), self._step_of(stage), tuple(marks))

    def _density(self, cell: int) -> str:
        band, density = int(self.bands.band[cell]), float(self.view.grid.masses[cell])
        cut = self.cuts[max(band - 1, 0)]
        values = {
            "cell": cell_name(self.view.grid, cell),
            "density": figure(density, cut),
            "cut": figure(cut, density),
        }
        if not band:
            return tr("Its cell {cell} is sparse: {density} < {cut}.", **values)
        if band == len(self.cuts):
            return tr("Its cell {cell} is dense: {density} ≥ {cut}.", **values)
        above = figure(self.cuts[band], density)
        return tr(
            "Its cell {cell} is in the band {cut} ≤ {density} < {above}.", above=above, **values
        )

    def _rule(self, cell: int, host: int) -> tuple[str, int]:
        """How the cell came by its cluster, and at which stage."""
        band, component, cluster, _, distance = self.bands
        values = {"host": cell_name(self.view.grid, host), "near": NEAR}
        if band[cell]:
            count = int(np.count_nonzero(component == component[cell]))
            if cluster[cell] == component[cell]:
                return tr(
                    "Touching cells of its band make one component. Cells in it: {count:,}.",
                    count=count,
                ), CONNECT
            if host == NO_CELL:
                return tr(
                    "Its component is a rim or speck with only others like it around, so together"
                    " they make a cluster. Cells in the component: {count:,}.",
                    count=count,
                ), ABSORB
            return tr(
                "Its component is a rim or speck, so the cell joins the cluster of its neighbour"
                " {host}. Cells in the component: {count:,}.",
                count=count,
                **values,
            ), ABSORB
        if host == NO_CELL:
            return tr("It touches no dense cell."), ATTACH
        values["distance"] = figure(round(distance[cell], 6), NEAR)
        if cluster[cell] == NOISE:
            return tr(
                "The nearest centroid of a dense neighbour, {host}, is too far: {distance} >"
                " {near} cells.",
                **values,
            ), ATTACH
        return tr(
            "It joins {host}, the dense neighbour with the nearest centroid: {distance} ≤"
            " {near} cells.",
            **values,
        ), ATTACH
