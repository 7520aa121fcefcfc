"""The heat map as a figure, with the columns that set one cluster apart beside it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from gridlens.engine.atomic import atomic_path
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.render.heat_colours import (
    Measure,
    heat_colours,
    heat_ends,
    heat_stops,
    separation_text,
)
from gridlens.engine.render.theme import LIGHT
from gridlens.engine.render.typography import (
    DPI,
    SMALL,
    TEXT,
    figure_style,
    fitted,
    font_for,
    width_of,
)
from gridlens.engine.results.differences import Differences
from gridlens.engine.units import format_amount

MOST_CLUSTERS, MOST_COLUMNS, MOST_DISTRIBUTIONS = 100, 60, 8
CELL, GAP, NAME, KEY = 22.0, 16.0, 200.0, 200.0  # pixels at 96 dpi
CURVE = 240.0, 34.0
CURVE_STEP = 76.0
_UNDATED = {".png": {}, ".svg": {"Date": None}, ".pdf": {"CreationDate": None}}


def save_heat_map(
    differences: Differences,
    names: Mapping[int, str],
    path: Path,
    cluster: int | None,
    measure: Measure,
    progress: Progress,
) -> None:
    """PNG, SVG or PDF, by the suffix. Its size follows from the clusters and the columns."""
    if (suffix := path.suffix.lower()) not in _UNDATED:
        raise GridLensError("A figure's name must end in .png, .svg or .pdf.")
    if not (len(differences.sizes) and differences.profiles):
        raise GridLensError("A heat map needs a cluster and a column of numbers.")
    progress.report(tr("Drawing the figure"))
    with figure_style(LIGHT), atomic_path(path) as temporary:
        figure = HeatMapFigure(differences, names, cluster, measure)
        options: dict[str, Any] = {"bbox_inches": "tight", "pad_inches": GAP / DPI, "dpi": 2 * DPI}
        figure.savefig(temporary, format=suffix[1:], metadata=_UNDATED[suffix], **options)
        progress.check()


class HeatMapFigure(Figure):
    """Places are in pixels from the heat map's top left corner. Saving trims the page to them."""

    def __init__(
        self, found: Differences, names: Mapping[int, str], cluster: int | None, measure: Measure
    ) -> None:
        super().__init__((1, 1), DPI)
        FigureCanvasAgg(self)
        self._found = found
        labels = list(range(min(len(found.sizes), MOST_CLUSTERS)))
        labels += [] if cluster is None or cluster in labels else [cluster]
        order = found.order(MOST_COLUMNS)
        width, height = CELL * len(order), CELL * len(labels)
        plot = self.add_axes(self._box(0, 0, width, height), frame_on=False)
        colours = heat_colours(found, measure, LIGHT)[labels][:, order]
        plot.pcolormesh(colours / 255, edgecolors="white", linewidth=0.5)
        rows = [f"{one}  {names.get(one, '')}" for one in labels]
        columns = [found.profiles[at].name for at in order]
        for axis, texts, turn in ((plot.xaxis, columns, 90), (plot.yaxis, rows, 0)):
            texts = [fitted(text, SMALL, NAME) for text in texts]
            font = font_for("".join(texts), SMALL)
            axis.set_ticks(np.arange(len(texts)) + 0.5, texts, font=font, rotation=turn)
        plot.tick_params(length=0, labeltop=True, labelbottom=False)
        plot.invert_yaxis()
        self._add_key(measure, height + GAP, len(labels), len(order))
        if cluster is not None:
            title = names.get(cluster) or tr("Cluster {label}", label=cluster)
            self._add_distributions(cluster, title, max(width, KEY) + 2 * GAP)

    def _box(
        self, x: float, y: float, width: float, height: float
    ) -> tuple[float, float, float, float]:
        return x / DPI, -(y + height) / DPI, width / DPI, height / DPI

    def _write(
        self, x: float, y: float, text: str, size: float = SMALL, side: str = "left"
    ) -> None:
        self.text(x / DPI, -y / DPI, text, font=font_for(text, size), ha=side, va="bottom")

    def _add_key(self, measure: Measure, top: float, clusters: int, columns: int) -> None:
        stops = np.divide(heat_stops(measure, LIGHT), 255)
        colours = ScalarMappable(cmap=LinearSegmentedColormap.from_list("", stops))
        bar = self.add_axes(self._box(0, top + GAP, KEY, 8))
        self.colorbar(colours, bar, orientation="horizontal", ticks=[]).outline.set_linewidth(0)
        self._write(0, top + GAP - 3, tr("Median") if measure == "median" else tr("Separation"))
        for x, side, text in zip((0, KEY), ("left", "right"), heat_ends(measure), strict=True):
            self._write(x, top + 2 * GAP + 10, text, side=side)
        whole = len(self._found.sizes), len(self._found.profiles)
        if (clusters, columns) != whole:
            text = tr(
                "{clusters:,} of {all_clusters:,} clusters, {columns:,} of {all_columns:,} columns",
                clusters=clusters,
                all_clusters=whole[0],
                columns=columns,
                all_columns=whole[1],
            )
            self._write(0, top + 4 * GAP, text)

    def _add_distributions(self, cluster: int, title: str, left: float) -> None:
        width, height = CURVE
        heading = tr("{cluster} against the rest (grey)", cluster=title)
        self._write(left, -4, fitted(heading, TEXT, 1.5 * width), TEXT)
        inks = np.divide([LIGHT.clusters[0], LIGHT.noise], 255)
        for rank, at in enumerate(self._found.ranking[cluster, :MOST_DISTRIBUTIONS]):
            profile, top = self._found.profiles[at], rank * CURVE_STEP + 1.4 * GAP
            separation = separation_text(profile.separations[cluster])
            room = width - width_of(separation, SMALL) - GAP
            name, transform = profile.name, profile.scale.transform
            name += "" if transform == "none" else f" ({transform})"
            self._write(left, top - 2, fitted(name, SMALL, room))
            self._write(left + width, top - 2, separation, side="right")
            plot = self.add_axes(self._box(left, top, width, height))
            own, rest = profile.distributions(cluster)
            plot.stairs(rest, fill=True, color=inks[1], alpha=0.7)
            plot.stairs(own, fill=True, color=inks[0], alpha=0.65)
            plot.set(xlim=(0, len(own)), ylim=(0, 1.02), xticks=[], yticks=[])
            plot.spines[["left", "right", "top"]].set_visible(False)
            for x, side, end in zip((0, width), ("left", "right"), profile.end_values, strict=True):
                self._write(left + x, top + height + GAP, format_amount(end, None), 10, side)
