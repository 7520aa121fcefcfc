"""A scene as a figure to publish. It may be called from any thread."""

from pathlib import Path

import numpy as np
from PIL import Image

from gridlens.engine.arrays import ByteArray
from gridlens.engine.atomic import atomic_path
from gridlens.engine.compute.progress import Progress
from gridlens.engine.language import tr
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.render.composition import Composition, compose
from gridlens.engine.render.legend import ColourKey
from gridlens.engine.render.page import house_style, ratio_of
from gridlens.engine.render.page_legend import legend_width, sections_of
from gridlens.engine.render.plate import Plan, plan_page, raster_page, vector_page
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import Size, View

SMALLEST, LARGEST = 100, 16_000  # pixels along a side
CAPTION_LINES = 3
_UNDATED = {".svg": {"Date": None}, ".pdf": {"CreationDate": None}}  # same scene, same file


def save_figure(
    scene: Scene,
    path: Path | str,
    view: View | None = None,
    size: Size = (1600, 1200),
    progress: Progress | None = None,
) -> None:
    """Write PNG, SVG or PDF, by the suffix. The last two hold the points at `size`."""
    progress, suffix = progress or Progress(), Path(path).suffix.lower()
    if suffix != ".png" and suffix not in _UNDATED:
        raise GridLensError(tr("A figure's name must end in .png, .svg or .pdf."))
    with house_style():
        parts = _prepare(scene, view, size, progress)
        if suffix == ".png":
            image, dpi = raster_page(scene, *parts), 96 * ratio_of(size)
        else:
            page = vector_page(scene, *parts)
        progress.report(tr("Writing the figure"))
        with atomic_path(path) as temporary:
            if suffix == ".png":
                image.save(temporary, "PNG", dpi=(dpi, dpi))
            else:
                page.figure.savefig(temporary, format=suffix[1:], metadata=_UNDATED[suffix])
            progress.check()


def figure_pixels(scene: Scene, view: View | None = None, size: Size = (1600, 1200)) -> ByteArray:
    """The figure as (height, width, 4) RGBA."""
    with house_style():
        image: Image.Image = raster_page(scene, *_prepare(scene, view, size, Progress()))
    return np.array(image.convert("RGBA"))


def check_size(size: Size, largest: int, bytes_per_pixel: int) -> None:
    if not all(SMALLEST <= side <= largest for side in size):
        raise GridLensError(
            tr(
                "Width and height must be from {low} to {high:,} pixels, not {width} × {height}.",
                low=SMALLEST,
                high=largest,
                width=size[0],
                height=size[1],
            )
        )
    require_memory(size[0] * size[1] * bytes_per_pixel, tr("A picture of this size"))


def _prepare(
    scene: Scene, view: View | None, size: Size, progress: Progress
) -> tuple[Composition, list[ColourKey], Plan]:
    check_size(size, LARGEST, 20)
    progress.report(tr("Drawing the figure"))
    composition = compose(scene, progress)
    sections = sections_of(scene, composition)
    lines = CAPTION_LINES if composition.midway else 0
    progress.check()
    return composition, sections, plan_page(composition, view, size, legend_width(sections), lines)
