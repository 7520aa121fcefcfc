"""Playing the steps: which ones to show, and a GIF or WebP of them."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from gridlens.engine.arrays import Int64Array
from gridlens.engine.atomic import atomic_path
from gridlens.engine.compute.progress import UNWATCHED, Progress
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.methods.trace import Trace
from gridlens.engine.render.composition import compose
from gridlens.engine.render.legend import Entry, with_earlier
from gridlens.engine.render.scene import Scene
from gridlens.engine.render.view import Size, View

READING_SECONDS = 1.0  # for a step, when there are few
LONGEST_SECONDS = 40.0
FEATURED_CHAPTERS = 12  # the first chapters get a fair share of the time, however short they are
LARGEST = 4000  # pixels along a side
FRAMES_PER_SECOND = 5
READABLE_STEPS = 20  # more are played at twice the speed
HOLD_SECONDS = 3  # on the result


class Pacing(NamedTuple):
    steps: Int64Array  # ascending, from the first step to the last
    seconds: float  # for which each is shown

    def after(self, step: int) -> int:
        """The next step to show; the last one once playing is over."""
        place = int(np.searchsorted(self.steps, step, side="right"))
        return int(self.steps[min(place, len(self.steps) - 1)])


def pace(trace: Trace, speed: float = 1.0, frames_per_second: float = 25.0) -> Pacing:
    """At speed 1, playing takes a second a step, and 40 seconds at most."""
    seconds = min(trace.steps * READING_SECONDS, LONGEST_SECONDS) / speed
    frames = max(2, round(seconds * frames_per_second))
    if trace.steps <= frames:
        return Pacing(np.arange(trace.steps), seconds / trace.steps)
    last = trace.steps - 1
    starts = np.unique([0, *trace.chapters[:FEATURED_CHAPTERS], last])
    times = 0.7 * starts / last + 0.3 * np.linspace(0, 1, len(starts))
    steps = np.unique(np.rint(np.interp(np.linspace(0, 1, frames), times, starts)).astype(np.int64))
    return Pacing(steps, seconds / len(steps))


class _LazyFrames(Image.Image):
    """An image whose frames are drawn as the encoder asks, so that it can be cancelled."""

    def __init__(self, draw: Callable[[int], Image.Image], frames: int) -> None:
        super().__init__()
        self._draw, self.n_frames, self._frame = draw, frames, -1
        self.seek(0)

    def seek(self, frame: int) -> None:
        if frame >= self.n_frames:
            raise EOFError
        if frame > self._frame:  # encoders rewind only when they are done
            image = self._draw(frame)
            self.im, self._mode, self._size, self._frame = image.im, image.mode, image.size, frame

    def tell(self) -> int:
        return self._frame


def save_animation(
    scene: Scene,
    path: Path | str,
    view: View | None = None,
    size: Size = (960, 720),
    progress: Progress = UNWATCHED,
) -> None:
    """Write GIF or WebP, by the suffix, of the steps of the scene's outcome, over its rule."""
    from gridlens.engine.render.figure import Page, SceneFigure, check_size  # slow
    from gridlens.engine.render.rule_strip import RuleStrip
    from gridlens.engine.render.typography import figure_style

    suffix = Path(path).suffix.lower()
    if suffix not in (".gif", ".webp"):
        raise GridLensError("An animation's name must end in .gif or .webp.")
    if scene.stepped is None:
        raise GridLensError("There are no steps to animate. Run a method first.")
    trace, scene = scene.stepped.trace, scene.unfaded
    pacing = pace(trace, 1 if trace.steps <= READABLE_STEPS else 2, FRAMES_PER_SECOND)
    scenes = [replace(scene, step=step) for step in pacing.steps.tolist()]
    check_size(size, LARGEST, 28 + len(scenes))
    entries: tuple[Entry, ...] = ()
    for one in scenes:  # all frames share one layout, with room for every entry
        progress.report(tr("Going through the steps"))
        composition = compose(one, progress)
        entries = with_earlier(composition.entries, entries, one)
    widest = [replace(one, count=len(scene.result.points)) for one in entries]
    with figure_style(composition.theme):
        strip = RuleStrip(trace.rule, composition.theme, size)
        above = size[0], size[1] - strip.size[1]
        figure = SceneFigure(
            scene, composition, widest, composition.key, view, Page.of_pixels(above), True
        )

    def draw(frame: int) -> Image.Image:
        progress.report(tr("Drawing the animation"), frame / len(scenes))
        shown = compose(scenes[frame], progress)
        with figure_style(shown.theme):
            figure.set_frame(shown, shown.entries_in(view or shown.home, above))
            image = Image.new("RGB", size, shown.theme.background)
            image.paste(figure.to_image())
            if trace.rule:
                image.paste(strip.draw(shown.working), (0, above[1]))
            return image

    durations = [round(pacing.seconds * 100) * 10] * (len(scenes) - 1) + [HOLD_SECONDS * 1000]
    with atomic_path(path) as temporary:
        _LazyFrames(draw, len(scenes)).save(
            temporary,
            suffix[1:],
            save_all=True,
            duration=durations,
            loop=0,
            lossless=True,
            quality=0,  # for lossless WebP, the effort; method 0 would store every frame whole
            method=1,
        )
        progress.check()
