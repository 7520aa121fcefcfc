"""GECM's settings, one run of it, and the choice of the settings that were left open."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.points import Points
from gridlens.engine.language import tr_noop
from gridlens.engine.methods.cell_size import CELL_SIZE, measured_size, refuse_both
from gridlens.engine.methods.gecm.growth import grow_clusters
from gridlens.engine.methods.gecm.trace import LAYERS, GecmTrace
from gridlens.engine.methods.grid_view import Division, GridView, cells_kind, frame_of, view_of
from gridlens.engine.methods.method import Clustering, Context, Method
from gridlens.engine.methods.numbering import MIN_CLUSTER_SIZE, number_clusters, spread_labels
from gridlens.engine.methods.suggest.search import GridSearch, Trial, Values, search_for
from gridlens.engine.settings import Number, Settings, setting
from gridlens.engine.spatial.grid import Grid, build_grid, cell_centres, fits_table
from gridlens.engine.spatial.grid_frame import frame_by_cells
from gridlens.engine.spatial.neighbours import find_pieces
from gridlens.engine.spatial.rand_index import agreements

# Pairs of DDT and ε. The first stops mainly at gaps, and only it carries over from a sample.
AT_GAPS, AT_SLOPES = (0.2, 1.5), (0.7, 3.0)
ON_A_GIVEN_GRID = (AT_GAPS, (0.35, 1.5), (0.5, 1.2), (0.5, 3.0), (0.7, 1.2), AT_SLOPES, (0.9, 4.0))
CONNECTED = (0.0, 1.5)  # for one cluster, and for stacks, from which no ratio leads down
ON_A_LATTICE = (AT_GAPS, (0.3, 1.5), (0.4, 1.5), (0.5, 1.5))
ON_A_FULL_LATTICE = (*ON_A_LATTICE, (0.6, 1.5), (0.7, 1.5))
LATTICE_WIDTHS = (1, 2)  # of a cell, in steps
ALIKE = 0.95  # an agreement with the sample that ends the search on a lattice
EVEN_STEPS = 4
COARSE = 100  # points in a cell, from which slopes hardly show and are slow to try
WIDENINGS = (1.8, 1.35, 1)  # of the cells that hold as many points as the sample's did
SAME, WORSE = 0.8, 0.05  # refining stops at this agreement with the sample, or after this fall
CROWD, CROWDED_SHARE = 2000, 0.1


@dataclass(frozen=True, kw_only=True)
class GecmSettings(Settings):
    cells: int | tuple[int, ...] | None = setting(None, cells_kind("m"))
    cell_size: float | str | None = setting(None, CELL_SIZE)
    ddt: float | None = setting(
        None,
        Number(
            "Density ratio",
            "Higher values stop a cluster at gentler drops in density.",
            symbol="DDT",
            low=0,
            high=1,
            usual=(0.0, 1.0),
        ),
    )
    epsilon: float | None = setting(
        None,
        Number(
            "Border tolerance",
            "Higher values let a cluster take in border points that lie further out.",
            symbol="ε",
            low=1,
            exclusive=True,
            usual=(1.05, 8.0),
        ),
    )
    min_cluster_size: int | None = setting(None, MIN_CLUSTER_SIZE)

    def __post_init__(self) -> None:
        super().__post_init__()
        refuse_both(self.cells, self.cell_size)


def run_gecm(points: Points, settings: GecmSettings, context: Context) -> Clustering:
    view, ddt, epsilon, min_size = _resolve(points, settings, context)
    counts = None if isinstance(view.cells, float) else view.cells
    run = grow_clusters(view.grid, view.points.coords, ddt, epsilon, min_size, context.progress)
    return Clustering(
        settings=replace(
            settings, cells=counts, ddt=ddt, epsilon=epsilon, min_cluster_size=min_size
        ),
        trace=GecmTrace(view, run, ddt, epsilon, min_size),
        labels=spread_labels(run.numbering.group_labels, run.groups),
        sizes=run.numbering.sizes,
        groups=run.groups,
        group_labels=run.numbering.group_labels,
    )


def _resolve(
    points: Points, given: GecmSettings, context: Context
) -> tuple[GridView, float, float, int]:
    progress, tried = context.progress, None
    cells = given.cells or measured_size(points, given.cell_size)
    ddt, epsilon, min_size = given.ddt, given.epsilon, given.min_cluster_size
    if cells and ddt is not None and epsilon and min_size:
        return view_of(points, cells, context), ddt, epsilon, min_size
    search = search_for(points, progress)
    if cells is None:
        best = _best_trial(search, given, progress)
        side, pair = (best.side, best.values) if best else (search.touching_side(), None)
        if best and search.scale > 1 and search.lattice:
            side, pair = _fit_to_lattice(points, search, best, given, progress)
        elif best and search.scale > 1:
            side, crowded, tried = _refined_side(points, search, best, progress)
            pair = None if crowded else pair
        cells = search.cells(side)
        ddt, epsilon = pair or _completed(given, CONNECTED)[0]
    elif ddt is None or epsilon is None:
        ddt, epsilon = _fit_to_grid(search, given, cells, progress)
    return tried or view_of(points, cells, context), ddt, epsilon, min_size or search.min_size


def _completed(given: GecmSettings, *pairs: Values) -> list[Values]:
    """The pairs, with the user's values in place of ours."""
    mixed = ((ddt if given.ddt is None else given.ddt, given.epsilon or eps) for ddt, eps in pairs)
    return list(dict.fromkeys(mixed))


def _labels(search: GridSearch, grid: Grid, pair: Values, progress: Progress) -> Int32Array:
    coords, min_size = search.sample.coords, search.sample_min_size
    run = grow_clusters(grid, coords, pair[0], pair[1], min_size, progress)
    return run.numbering.group_labels[run.groups[search.probes]]


def _best_trial(search: GridSearch, given: GecmSettings, progress: Progress) -> Trial | None:
    usual = ON_A_LATTICE if search.lattice else (AT_GAPS, AT_SLOPES)
    pairs = _completed(given, *((CONNECTED,) if search.stacked else usual))

    def tries(view: GridView) -> Iterator[tuple[Values, Int32Array]]:
        grid = view.grid
        # Cells that are only a few values wide differ in density by how many they hold.
        even = bool((grid.frame.units[-len(search.steps) :] >= EVEN_STEPS * search.steps).all())
        sloped = even and search.scale == 1 and len(search.sample) < COARSE * len(grid.counts)
        for pair in pairs if search.lattice or sloped else pairs[:1]:
            yield pair, _labels(search, grid, pair, progress)

    return search.choose(tuple(pairs), tries, progress)


def _refined_side(
    points: Points, search: GridSearch, best: Trial, progress: Progress
) -> tuple[float, bool, GridView | None]:
    """More points fill the gaps that a sample shows, so find a cell width that keeps them open.

    Also say whether many points then lie in cells so dense that they act as stacks, and
    hand over the grid if it was built.
    """
    chosen: tuple[float, bool, GridView | None] = best.side, False, None
    highest = -np.inf
    wanted, noise = len(np.unique(best.labels)), np.mean(best.labels < 0)
    finest = best.side / search.scale ** (1 / search.axes)
    sides = [best.side, math.sqrt(best.side * finest * WIDENINGS[0])]
    sides += [finest * factor for factor in WIDENINGS]
    for side in sorted({min(side, best.side) for side in sides}, reverse=True):
        frame = frame_by_cells(points, search.cells(side))
        if not fits_table(frame, len(points)):  # a far slower grid, so spare it where we can
            if highest >= SAME:
                break
            if side == finest and highest < SAME / 2:
                return side, chosen[1], None
        view = GridView(points, search.cells(side), progress)
        grid = view.grid
        labels = number_clusters(
            find_pieces(grid, progress), grid.counts, search.min_size
        ).group_labels
        labels = labels[grid.cell_of[search.probe_rows]]
        score = agreements([best.labels, labels])[0, 1]
        if score < highest - WORSE:
            break
        apart = len(np.unique(labels)) >= wanted and np.mean(labels < 0) >= noise - WORSE
        same = score >= SAME and apart
        if same or score > highest:
            crowded = grid.counts[grid.counts > CROWD].sum() > CROWDED_SHARE * len(points)
            chosen, highest = (side, bool(crowded and score >= SAME / 2), view), score
        if same:
            break
    return chosen


def _fit_to_lattice(
    points: Points, search: GridSearch, best: Trial, given: GecmSettings, progress: Progress
) -> tuple[float, Values]:
    """More points fill a lattice's gaps for good, so find the ratio that stops at them instead.

    A stack takes in no border points, so one point can stand for each cell.
    """
    scores: dict[tuple[float, Values], float] = {}
    for side in search.steps.min() * np.array(LATTICE_WIDTHS):
        grid = build_grid(points, frame_by_cells(points, search.cells(side)), progress)
        cells = np.arange(len(grid.counts), dtype=np.int32)
        single = grid._replace(counts=np.ones_like(grid.counts), cell_of=cells)
        centres = cell_centres(grid)
        for pair in _completed(given, *ON_A_FULL_LATTICE):
            run = grow_clusters(single, centres, pair[0], pair[1], 1, progress)
            found = run.numbering.group_labels[run.groups]
            kept = number_clusters(found, grid.counts, search.min_size).group_labels
            labels = kept[grid.cell_of[search.probe_rows]]
            scores[float(side), pair] = score = agreements([best.labels, labels])[0, 1]
            if score >= ALIKE:
                return float(side), pair
    return max(scores, key=scores.__getitem__)


def _fit_to_grid(
    search: GridSearch, given: GecmSettings, cells: Division, progress: Progress
) -> Values:
    """The pair that best gives the sample's clusters on the user's grid."""
    best = _best_trial(search, GecmSettings(), progress)
    if best is None or search.stacked:
        return _completed(given, CONNECTED)[0]
    grid = build_grid(search.sample, frame_of(search.sample, cells), progress)
    pairs = _completed(given, *ON_A_GIVEN_GRID)
    labels = [_labels(search, grid, pair, progress) for pair in pairs]
    return pairs[int(np.argmax(agreements([best.labels, *labels])[0, 1:]))]


METHOD = Method(
    key="gecm",
    title="GECM",
    summary=tr_noop(
        "A cluster starts at the densest free cell and spreads to each neighbour whose density has"
        " not dropped too far. Where it stops, it tests the points just outside one by one, and"
        " takes those that are spaced like its own. It follows any shape, and suits clusters with"
        " a clear edge."
    ),
    citation="Qiu and Shen, Control and Decision 21(9), 2006",
    settings=GecmSettings,
    layers=LAYERS,
    run=run_gecm,
)
