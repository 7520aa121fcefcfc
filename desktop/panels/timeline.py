"""Play, step and scrub through a run, with each step's reason."""

import math
import weakref
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QAction, QColor, QResizeEvent
from PySide6.QtWidgets import QFrame, QLabel, QSizePolicy

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.theme import set_icon
from gridlens.desktop.widgets.chapter_bar import ChapterBar
from gridlens.desktop.widgets.controls import Chooser, action_button, button, command
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.registry import method_of
from gridlens.engine.methods.rule import Chapter
from gridlens.engine.methods.trace import Trace
from gridlens.engine.render.theme import theme_of

CAPTION_CHARACTERS = 250
SPEEDS = (0.01, 0.1, 0.25, 0.5, 1, 2, 4, 8)


def _caption(name: str) -> QLabel:
    made = label(wrap=True)
    made.setAccessibleName(name)
    made.setAlignment(Qt.AlignmentFlag.AlignTop)
    made.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
    return made


class Timeline(QFrame):
    follow_toggled = Signal(bool)
    whole_wanted = Signal()  # the view should show everything again

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._presentation, self._document = presentation, presentation.document
        playback = self._playback = presentation.playback

        transport = partial(command, self)

        # As a shortcut, Space would be taken from the focused button. The window passes it on.
        self.play = transport(tr("Play or pause") + "\t" + tr("Space"), playback.toggle, "", "play")
        self.transport = [
            transport(tr("First step"), lambda: playback.seek(0), "Home", "first"),
            transport(
                tr("Previous cluster or stage"), playback.previous_chapter, "[", "chapter-back"
            ),
            transport(tr("Step back"), partial(playback.move, -1), ",", "step-back"),
            self.play,
            transport(tr("Step forward"), partial(playback.move, 1), ".", "step-forward"),
            transport(tr("Next cluster or stage"), playback.next_chapter, "]", "chapter-forward"),
            transport(tr("Last step"), lambda: playback.seek(playback.last), "End", "last"),
        ]
        self.refusal = transport(tr("Next refusal"), partial(playback.move, 1, "refusal"), "/")
        self._to_refusal = button(self.refusal.text(), self.refusal.trigger, "link")
        self._to_refusal.setMinimumWidth(1)
        self._to_refusal.setToolTip(self.refusal.toolTip())
        self.stride = Chooser(tr("How far a step goes"), playback.set_stride)
        self._led = False  # following was switched on by stepping, and not by the user
        self._trace: Callable[[], Trace | None] = lambda: None  # whose chapters are on the bar
        self.follow = command(self, tr("Follow the active cell"), None, "Ctrl+L", "follow")
        self.follow.setCheckable(True)
        self.follow.toggled.connect(self.follow_toggled)
        self.follow.triggered.connect(lambda: setattr(self, "_led", False))
        self.scrubber = ChapterBar(tr("Step"))
        self.scrubber.actionTriggered.connect(lambda: playback.seek(self.scrubber.sliderPosition()))
        self.scrubber.setMinimumWidth(90)
        self._counter = label(role="muted")
        self._counter.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.speed = Chooser(tr("Speed"), playback.set_speed)
        self.speed.offer([(f"{speed:g}×", speed) for speed in SPEEDS], playback.speed)
        self.which = Chooser(tr("Method to step through"), self._step_through)
        for chooser in (self.speed, self.which):
            chooser.setToolTip(chooser.accessibleName())
            chooser.setFixedWidth(self.fontMetrics().horizontalAdvance("Robust") + 38)
        self.stride.setToolTip(self.stride.accessibleName())
        self.stride.setFixedWidth(self.fontMetrics().horizontalAdvance(tr("By point")) + 38)
        self.caption = _caption(tr("The reason for this step"))
        self.pinned_caption = _caption(tr("The reason for the pinned run's step"))
        self.pinned_caption.hide()
        controls = row(
            row(*map(action_button, self.transport), gap=0),
            self.stride,
            self._to_refusal,
            STRETCH,
            self.speed,
            action_button(self.follow),
        )
        track = row(self.scrubber, self._counter)
        track.setStretch(0, 1)
        self._beside = row(self.which)
        below = row(self.caption, self.pinned_caption, column(self._beside, STRETCH), gap=12)
        below.setStretch(0, 5)
        below.setStretch(1, 4)
        layout = column(track, controls, below, gap=2)
        layout.setContentsMargins(10, 3, 10, 2)
        self.setLayout(layout)
        self._showing_pause = False
        playback.changed.connect(self._notice_the_end)  # while the scrubber has the earlier step
        playback.changed.connect(self._refresh)
        playback.studied.connect(self._lead)
        playback.hurried.connect(self._let_go)
        self._document.opened.connect(self._let_go)
        presentation.result_changed.connect(self._refresh)
        presentation.colours_changed.connect(self.scrubber.update)
        self._document.tags_changed.connect(self.scrubber.update)
        self._refresh()

    def add_switch(self, action: QAction) -> None:
        """The Steps panel's, which belongs here and not on the toolbar."""
        self._beside.addWidget(action_button(action, text=True))

    def show_caption(self, step: int, caption: str) -> None:
        self.caption.setText(caption)
        self.caption.setToolTip(tip(caption) if caption else "")

    def show_pinned_caption(self, caption: str) -> None:
        self.pinned_caption.setText(caption)
        self.pinned_caption.setToolTip(tip(caption) if caption else "")
        self.pinned_caption.setVisible(bool(caption))
        self._fit_captions()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._fit_captions()

    def _fit_captions(self) -> None:
        """The height depends on the width alone, so that the picture keeps still while playing."""
        metrics = self.fontMetrics()
        lines = math.ceil(CAPTION_CHARACTERS * metrics.averageCharWidth() / max(self.width(), 1))
        lines = max(2, min(lines, 4)) if self.pinned_caption.isHidden() else min(2 * lines, 6)
        for caption in (self.caption, self.pinned_caption):
            caption.setFixedHeight(lines * metrics.lineSpacing() + 2)

    def _notice_the_end(self) -> None:
        arrived = self.scrubber.value() < self._playback.step == self._playback.last
        if arrived and self.follow.isChecked():
            self.whole_wanted.emit()

    def _lead(self) -> None:
        self._led |= not self.follow.isChecked()
        self.follow.setChecked(True)

    def _let_go(self) -> None:
        if self._led:
            self._led = False
            self.follow.setChecked(False)
            self.whole_wanted.emit()

    def _describe(self, index: int) -> tuple[str, QColor | None]:
        trace, colours = self._trace(), self._presentation.cluster_colours
        title, cluster, ink = trace.chapter(index) if trace else Chapter()
        if cluster is None:
            return title, QColor(*theme_of(self._presentation.dark).inks[ink]) if ink else None
        colour = QColor(*colours[cluster].tolist()) if cluster < len(colours) else None
        return self._document.cluster_title(cluster), colour

    def _show_trace(self, trace: Trace | None) -> None:
        strides = trace.strides if trace else ()
        titles = {"point": tr("By point"), "cell": tr("By cell"), "ring": tr("By ring")}
        options = [(titles[one], one) for one in strides if one in titles]
        self.stride.offer(
            options, self._playback.stride if self._playback.stride in strides else "point"
        )
        self.stride.setVisible(len(options) > 1)
        self.refusal.setEnabled("refusal" in strides)
        self._to_refusal.setVisible("refusal" in strides)
        if trace and trace is not self._trace():
            self._trace = weakref.ref(trace)
            self.scrubber.set_chapters(trace.chapters, trace.steps, self._describe)

    def _step_through(self, index: int) -> None:
        outcome = self._outcomes()[index]
        self._playback.seek(outcome.trace.steps - 1, outcome)

    def _outcomes(self) -> tuple[Outcome, ...]:
        return self._document.result.outcomes if self._document.result else ()

    def _refresh(self) -> None:
        playback, outcomes = self._playback, self._outcomes()
        self.setEnabled(playback.outcome is not None)
        for control in (self.follow, *self.transport):
            control.setEnabled(playback.outcome is not None)
        if playback.outcome is None:
            self.caption.clear()
        if playback.playing != self._showing_pause:
            self._showing_pause = playback.playing
            set_icon(self.play, "pause" if playback.playing else "play")
        self._show_trace(playback.outcome.trace if playback.outcome else None)
        self.scrubber.setValue(playback.step)
        count = f"{playback.last + 1:,}"
        self._counter.setText(f"{playback.step + 1:,} / {count}" if playback.outcome else "")
        self._counter.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{count} / {count}") + 6)
        self.which.setVisible(len(outcomes) > 1)
        if playback.outcome in outcomes:
            titles = (tr(method_of(outcome.settings).title) for outcome in outcomes)
            options = [(title, index) for index, title in enumerate(titles)]
            self.which.offer(options, outcomes.index(playback.outcome))
