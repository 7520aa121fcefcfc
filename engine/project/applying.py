"""Label a table's rows with the clusters of a saved project, under their numbers and names."""

from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from weakref import WeakValueDictionary

import numpy as np

from gridlens.engine.arrays import FloatArray, Int32Array
from gridlens.engine.compute.progress import Progress
from gridlens.engine.data.dataset import Dataset
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.wide_columns import listed
from gridlens.engine.files.source import file_digest
from gridlens.engine.files.table import Table
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError, Notice
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.method import Clustering
from gridlens.engine.methods.trace import NOISE, Frame
from gridlens.engine.project.edits import find_answer
from gridlens.engine.project.store import SourceChanged, SourceMoved, open_project
from gridlens.engine.recipe import Recipe, applied
from gridlens.engine.results.prediction import BLOCK, Predictor
from gridlens.engine.results.result import OneStep, Result, stored_clustering


@dataclass(frozen=True, eq=False)
class Model:
    """What new rows need of a project."""

    path: Path
    columns: tuple[str, ...]
    geometry: Geometry
    predictor: Predictor
    names: tuple[str, ...]  # for each cluster; empty where it has none
    parents: Int32Array | None

    def fit_recipe(self, recipe: Recipe, table: Table) -> Recipe:
        """Measure the rows in the project's columns, and as it did."""
        if lost := [name for name in self.columns if name not in table.names]:
            raise GridLensError(
                "{project} was clustered on {names}, which this table lacks. "
                "Choose the columns that stand for them.",
                project=self.path.name,
                names=listed(lost),
            )
        columns = [table.column(name) for name in self.columns]
        time = columns.pop() if self.predictor.space.window else None
        geometry = replace(self.geometry, **recipe.geometry.given())
        return replace(recipe, columns=tuple(columns), time=time, geometry=geometry)

    def instead_of(self, recipe: Recipe, table: Table) -> Recipe:
        """In place of a recipe's method. Its columns stay only if the project's are not there."""
        if set(self.columns) <= set(table.names):
            recipe = self.fit_recipe(replace(recipe, geometry=Geometry()), table)
        return replace(recipe, clustering=applied(self.path))


_IN_USE: WeakValueDictionary[tuple[Path, str], Model] = WeakValueDictionary()


def load_model(path: Path, progress: Progress) -> Model:
    """A project keeps labels and no places, so this reads its data file too."""
    key = path, file_digest(path, progress)
    if model := _IN_USE.get(key):
        return model
    try:
        table, project = open_project(path, progress=progress)
    except (SourceChanged, SourceMoved) as error:
        text = tr("{name} cannot be applied. {cause}", name=path.name, cause=error)
        raise GridLensError(text) from None
    nothing = GridLensError("{name} holds no clusters to apply.", name=path.name)
    with closing(table):
        if not (project.saved and "labels" in project.saved.arrays):
            raise nothing
        answer = find_answer(table, project, progress)
        dataset, found, named = answer.dataset, answer.result.clustering, answer.placement(project)
        if found is None or not len(found.sizes):
            raise nothing
        names = named.names
        _IN_USE[key] = model = Model(
            path,
            dataset.names,
            dataset.geometry,
            _predictor(answer.result, found),
            tuple(names.get(label, "") for label in range(len(found.sizes))),
            found.parents,
        )
    return model


def _predictor(result: Result, found: Clustering) -> Predictor:
    """A method's own rule knows nothing of points that were moved one by one."""
    corrections = result.history.corrections if result.history else ()
    if not result.points.wide and any(one.region or one.settings for one in corrections):
        return Predictor(result.points.space, result.points.coords, found.labels)
    return Predictor.of(result.points, found)


def apply_model(model: Model, dataset: Dataset, asked: Applied, progress: Progress) -> Clustering:
    own, points, notices = dataset.names, dataset.points, list[Notice]()
    words = {"project": model.path.name, "theirs": listed(model.columns), "ours": listed(own)}
    if len(own) != len(model.columns):
        raise GridLensError("{project} was clustered on {theirs}. Choose as many columns.", **words)
    if set(own) != set(model.columns):
        text = tr("{ours} stand for {theirs}, on which {project} was clustered.", **words)
        notices.append(Notice(text))
    order = [own.index(name) for name in model.columns] if not notices else list(range(len(own)))

    def values_of(rows: slice) -> FloatArray:
        return dataset.file_values(rows).take(order, axis=1)

    labels = np.empty(len(points), np.int32)
    for block in progress.blocks(len(points), tr("Labelling the new points"), BLOCK):
        labels[block] = model.predictor.match(values_of(block), progress)[0]

    def reason(point: int) -> str:
        _, [nearest], [ratio] = model.predictor.match(values_of(slice(point, point + 1)))
        return _reason(model.path.name, int(nearest), float(ratio))

    found = stored_clustering(asked, {"labels": labels}, names=model.names)
    caption = tr("The clusters of {project}. A point outside them all is noise.", **words)
    trace = OneStep(Frame(caption, labels=found.group_labels), reason)
    return replace(found, trace=trace, parents=model.parents, notices=tuple(notices))


def _reason(project: str, nearest: int, ratio: float) -> str:
    if nearest == NOISE:
        return tr("Noise: it lies outside every cluster of {project}.", project=project)
    words = {"project": project, "label": nearest}
    if ratio <= 1:
        return tr(
            "Cluster {label}: it lies within the reach of that cluster's nearest point in "
            "{project}.",
            **words,
        )
    return tr(
        "Noise: the nearest point of {project} is in cluster {label}, but this one lies beyond "
        "that point's reach.",
        **words,
    )
