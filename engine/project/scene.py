"""The picture that a project's view describes."""

from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.project.contents import Project
from gridlens.engine.render.scene import Colouring, Scene, View
from gridlens.engine.results.outlines import trace_outlines
from gridlens.engine.results.result import Result


def saved_scene(
    dataset: Dataset, result: Result, project: Project, progress: Progress | None
) -> tuple[Scene, View | None]:
    view = project.view
    colouring = Colouring(view.colouring)
    if view.colour_column is not None and view.colouring in ("numbers", "categories"):
        title = dataset.table.names[dataset.table.column(view.colour_column)]
        if view.colouring == "numbers":
            colouring = Colouring(
                "numbers", title, dataset.column_values(view.colour_column, progress)
            )
        else:
            codes, names = dataset.column_categories(view.colour_column, progress)
            colouring = Colouring("categories", title, codes, names)
    stepped = getattr(result, view.stepping or "clustering") or next(iter(result.outcomes), None)
    earlier = stepped and view.step is not None and view.step < stepped.trace.steps
    outlined = view.outlines and result.clustering
    scene = Scene(
        result,
        axes=view.axes,
        titles=dataset.axis_titles,
        stepping=stepped,
        step=view.step if earlier else None,
        colouring=colouring,
        layers=view.layers,
        names=project.names,
        hidden=project.hidden,
        selection=dataset.select(project.selection, progress) if project.selection else None,
        outlines=trace_outlines(result, view.axes, progress) if outlined else None,
    )
    return scene, View(*view.range) if view.range else None
