"""The reason for each step of GECM, with its numbers."""

from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.captions import cell_name, figure
from gridlens.engine.methods.gecm.record import (
    ADOPTED,
    CELL,
    EMPTIED,
    JOINED,
    KIND,
    LEFT_OUT,
    REACHED,
    REFUSED,
    SEED,
    SOURCE,
    TAKEN,
)
from gridlens.engine.methods.gecm.replay import Replay
from gridlens.engine.methods.trace import NOISE

_CAPTIONS = {
    SEED: tr_noop(
        "Cell {cell} is the densest free cell, with a density of {density}. It is the seed of"
        " {cluster}."
    ),
    REACHED: tr_noop(
        "Cell {cell} joins {cluster} from {source}: {density}/{beside} = {ratio} > {ddt}."
    ),
    REFUSED: tr_noop(
        "Cell {cell} is refused by {cluster}: {density}/{beside} = {ratio} ≤ {ddt}. That makes"
        " {source} a border cell."
    ),
    TAKEN: tr_noop(
        "A point of cell {cell} joins {cluster} from {source}: ({x}/{y}) / ({y}/{z}) = {ratio}"
        " ≤ {epsilon}, with k = {k}."
    ),
    LEFT_OUT: tr_noop(
        "A point of cell {cell} stays out of {cluster}: ({x}/{y}) / ({y}/{z}) = {ratio} >"
        " {epsilon}, with k = {k}. Cell {source} takes no more from it."
    ),
    EMPTIED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. Its density is {density} < 2, so"
        " the cluster does not grow from it."
    ),
    ADOPTED: tr_noop(
        "Cell {cell} has given its last point to {cluster}. Its density is {density} ≥ 2, so it"
        " becomes a member."
    ),
}


def caption(replay: Replay, step: int) -> str:
    kind, cell, source = replay.steps[step, [KIND, CELL, SOURCE]].tolist()
    density, beside = replay.grid.masses[[cell, source]].tolist()
    values: dict[str, object] = {
        "cell": cell_name(replay.grid, cell),
        "source": cell_name(replay.grid, source),
        "cluster": _cluster_name(replay, replay.cluster_at(step)),
        "density": figure(density, 2),
        "beside": figure(beside),
        "ratio": figure(density / beside if beside else 0, replay.ddt),
        "ddt": f"{replay.ddt:.12g}",
        "epsilon": f"{replay.epsilon:.12g}",
    }
    if kind in (TAKEN, LEFT_OUT):
        values["k"], (x, y, z) = replay.spreads(step)
        if not y:
            return tr(
                "A point of cell {cell} stays out of {cluster}. Its nearest member y has"
                " k = {k} or more copies, so S(y) = 0 and the test fails.",
                **values,
            )
        values |= {"x": _length(x), "y": _length(y), "z": _length(z)}
        values["ratio"] = figure(round(x / y * z / y, 11), replay.epsilon)
    text = tr(_CAPTIONS[kind], **values)
    if kind == TAKEN and (copies := int(replay.steps[step, JOINED]) - 1):
        text += " " + tr("Copies that join with it: {copies:,}.", copies=copies)
    return text


def _length(value: float) -> str:
    return f"{value:,.0f}" if 100 <= value < 1e9 else f"{value:.3g}"


def _cluster_name(replay: Replay, cluster: int) -> str:
    label = int(replay.numbering.label_of[cluster])
    return tr("a small group") if label == NOISE else tr("cluster {label}", label=label)
