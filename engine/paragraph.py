"""How a result was found, in sentences for the methods section of a paper."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from gridlens.engine.data.dataset import Dataset, transformed_title
from gridlens.engine.data.features import COMPONENTS
from gridlens.engine.data.geometry import transform_names
from gridlens.engine.files.guess import on_the_sky
from gridlens.engine.language import tr, tr_noop
from gridlens.engine.methods.applied import METHOD as APPLIED
from gridlens.engine.methods.applied import Applied
from gridlens.engine.methods.registry import method_of
from gridlens.engine.results.result import Result
from gridlens.engine.settings import Settings
from gridlens.engine.units import Length

MOST_LISTED = 40  # columns


def methods_paragraph(
    dataset: Dataset, result: Result, min_strength: float | None, core: int | None
) -> str:
    """`core` counts the members that reach `min_strength`."""
    sentences = [
        *_data(dataset),
        *(_map(dataset, result) if dataset.wide else _distances(dataset)),
        *_outcomes(dataset, result),
    ]
    if min_strength and core is not None:
        sentences.append(
            tr(
                "Only the {count:,} members with a strength of at least {least:g} were kept.",
                count=core,
                least=min_strength,
            )
        )
    sentences.append(tr("The analysis used GridLens {version}.", version=version("gridlens")))
    return " ".join(" ".join(sentences).split())


def _listed(words: list[str]) -> str:
    if len(words) < 2:
        return "".join(words)
    return tr("{others} and {last}", others=", ".join(words[:-1]), last=words[-1])


def _columns(dataset: Dataset) -> str:
    """With their transforms. Of very many, the first few."""
    count, geometry = len(dataset.space_columns), dataset.geometry
    if not dataset.wide:
        return _listed(list(dataset.axis_titles[:count]))
    cofactors = iter(np.resize(geometry.cofactor or 1.0, count).tolist())
    titles = [
        transformed_title(name, transform, next(cofactors) if transform == "asinh" else 1.0)
        for name, transform in zip(dataset.names, transform_names(geometry, count), strict=True)
    ]
    names = _listed(titles) if count <= MOST_LISTED else ", ".join([*titles[:3], "…"])
    return tr("{count:,} columns ({names})", count=count, names=names)


def _data(dataset: Dataset) -> Iterator[str]:
    table, names = dataset.table, dataset.table.names
    words = {
        "count": len(dataset.points),
        "rows": table.row_count,
        "name": table.name,
        "columns": _columns(dataset),
    }
    if len(dataset.points) == table.row_count:
        yield tr("All {count:,} rows of {name} were analysed as points in {columns}.", **words)
    else:
        yield tr(
            "Of the {rows:,} rows of {name}, {count:,} were analysed as points in {columns}.",
            **words,
        )
    if dataset.where:
        conditions = _listed([one.text(names) for one in dataset.where])
        yield tr("Rows were kept where {conditions}.", conditions=conditions)
    for region in dataset.within:
        if region.rows is not None:
            yield tr("Rows were kept inside a region that was drawn on a map of the columns.")
            continue
        x, y, *_ = own = [names[table.column(one)] for one in region.columns]
        if region.sight:
            drawn = tr_noop("Rows were kept inside a region that was drawn on a view of {columns}.")
            yield tr(drawn, columns=_listed(own))
            continue
        (x0, y0), (x1, y1) = np.min(region.corners, axis=0), np.max(region.corners, axis=0)
        yield tr(
            "Rows were kept inside a region that spans {x0:.6g} to {x1:.6g} in {x}, and {y0:.6g} "
            "to {y1:.6g} in {y}.",
            x=x,
            y=y,
            x0=x0,
            x1=x1,
            y0=y0,
            y1=y1,
        )
    if dataset.skipped:
        yield tr(
            "Rows with a missing value or a placeholder were left out ({count:,}).",
            count=dataset.skipped,
        )
    if dataset.weight is not None:
        yield tr("Points were weighted by {name}.", name=names[dataset.weight])


def _distances(dataset: Dataset) -> Iterator[str]:
    geometry = dataset.geometry
    if geometry.geographic and on_the_sky(dataset.names[0]):
        yield tr("Distances were measured as angles on the sky.")
    elif geometry.geographic:
        yield tr("Distances were measured over a spherical Earth.")
    elif geometry.scale:
        yield tr("Each coordinate was scaled by the range from its 5th to its 95th percentile.")
    elif geometry.unit:
        yield tr("Distances were Euclidean, in {unit}.", unit=geometry.unit)
    else:
        yield tr("Distances were Euclidean.")
    if geometry.geographic and len(dataset.space_columns) > 2:
        yield tr("Further coordinates were scaled to the spread of the places.")
    if dataset.time is not None:
        yield tr(
            "Time ({name}) took part, with a window of {window}.",
            name=dataset.names[-1],
            window=geometry.time_window,
        )


def _map(dataset: Dataset, result: Result) -> Iterator[str]:
    geometry = dataset.geometry
    yield (
        tr("Distances were cosine distances.")
        if geometry.cosine
        else tr("Distances were Euclidean.")
    )
    yield tr("Far values were clipped, and any gaps took their column's median.")
    if geometry.scale:
        yield tr("Each column was scaled by the range from its 1st to its 99th percentile.")
    if len(dataset.columns) > COMPONENTS:
        yield tr("The first {count} principal components were kept.", count=COMPONENTS)
    if geometry.map == "components":
        yield tr("The map shows the first two principal components.")
    else:
        yield tr("The map is a two-dimensional neighbour embedding.")
    for method in (method_of(one.settings) for one in result.outcomes):
        if method.key not in ("auto", APPLIED.key):
            yield tr("{method} ran on that map, and not on the columns.", method=tr(method.title))


def _outcomes(dataset: Dataset, result: Result) -> Iterator[str]:
    count = len(dataset.points)
    if found := result.clustering:
        if isinstance(found.settings, Applied):
            name = Path(found.settings.apply).name
            yield tr("Points were assigned to the clusters of the project {name}.", name=name)
        else:
            yield tr("Clusters were found with {method}.", method=_method(dataset, found.settings))
            yield from _origin(found.settings)
        if result.history:
            edits = "; ".join(
                one.text.partition(" within ")[0] for one in result.history.corrections
            )
            yield tr("The clusters were then edited by hand ({edits}).", edits=edits)
        clustered, clusters = int(found.sizes.sum()), int(np.count_nonzero(found.sizes))
        words = {"clusters": clusters, "count": clustered, "share": clustered / count}
        if not clusters:
            yield tr("No cluster was found.")
        elif clusters == 1:
            yield tr("This gave one cluster of {count:,} points ({share:.1%}).", **words)
        else:
            yield tr(
                "This gave {clusters:,} clusters, holding {count:,} points ({share:.1%}).", **words
            )
    if boundary := result.boundary:
        yield tr(
            "Boundary points were found with {method}.", method=_method(dataset, boundary.settings)
        )
        yield from _origin(boundary.settings)
        yield tr(
            "The coarse boundary held {coarse:,} points, and the fine boundary {fine:,} of those.",
            coarse=np.count_nonzero(boundary.coarse),
            fine=np.count_nonzero(boundary.fine),
        )


def _is_ours(settings: Settings) -> bool:
    """Such a method has sentences in place of a reference."""
    return method_of(settings).citation.startswith("GridLens")


def _origin(settings: Settings) -> Iterator[str]:
    if _is_ours(settings):
        method = method_of(settings)
        yield tr("{method} is {origin}", method=tr(method.title), origin=tr(method.citation))


def _method(dataset: Dataset, settings: Settings) -> str:
    method, kinds, unit, values = (
        method_of(settings),
        settings.kinds(),
        dataset.points.space.unit,
        [],
    )
    for name, value in settings.given().items():
        kind, text = kinds[name], _value(value)
        if isinstance(kind, Length) and unit and unit.symbol and not isinstance(value, str):
            text += f" {unit.symbol}"
        title = tr(kind.label)
        values.append(f"{title[0].lower()}{title[1:]} {kind.symbol} = {text}".replace("  ", " "))
    title = tr(method.title) if _is_ours(settings) else f"{tr(method.title)} ({method.citation})"
    return tr("{method}, using {settings}", method=title, settings=_listed(values))


def _value(value: Any) -> str:
    if isinstance(value, tuple):
        return _value(value[0]) if len(value) == 1 else f"({', '.join(map(_value, value))})"
    return f"{value:.6g}" if isinstance(value, float) else str(value)
