"""From each point's verdict to the outcome."""

from gridlens.engine.arrays import Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import Notice
from gridlens.engine.methods.edges.reasons import Reasons
from gridlens.engine.methods.edges.refine import INNER, ISOLATED, Rim, refine
from gridlens.engine.methods.edges.sheet import Sheet
from gridlens.engine.methods.edges.trace import BoundaryTrace
from gridlens.engine.methods.method import Boundary
from gridlens.engine.settings import Settings


def conclude(
    sheet: Sheet,
    rim: Rim,
    roles: Int32Array,
    settings: Settings,
    reasons: Reasons,
    progress: Progress,
) -> Boundary:
    """Each place's role is INNER, ISOLATED, or above INNER in a boundary cell."""
    progress.report(tr("Refining the boundary"))
    own = roles[: len(sheet.points)]
    coarse, noise = own > INNER, own == ISOLATED
    rim, leads, fine = refine(sheet, rim, progress)
    notices = []
    if (sheet.bulk.high > sheet.bulk.low).sum() == 1:
        notices.append(
            Notice(tr("Only one column varies. A line has no inside to put a boundary around."))
        )
    trace = BoundaryTrace(sheet, rim, leads, noise, reasons)
    return Boundary(
        settings=settings,
        trace=trace,
        notices=tuple(notices),
        coarse=coarse,
        fine=fine,
        noise=noise,
    )
