"""Play, step and scrub through a run, with each step's reason."""

import math
from functools import partial

from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QFrame, QSizePolicy

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.theme import set_icon
from gridlens.desktop.widgets.controls import Chooser, Slider, action_button, command
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.registry import method_of

CAPTION_CHARACTERS = 250
SPEEDS = (0.01, 0.1, 0.25, 0.5, 1, 2, 4, 8)


class Timeline(QFrame):
    follow_toggled = Signal(bool)
    followed_to_the_end = Signal()

    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self.setProperty("role", "footer")
        self._document = presentation.document
        playback = self._playback = presentation.playback

        transport = partial(command, self)

        # As a shortcut, Space would be taken from the focused button. The window passes it on.
        self.play = transport(tr("Play or pause") + "\t" + tr("Space"), playback.toggle, "", "play")
        self.transport = [
            transport(tr("First step"), lambda: playback.seek(0), "Home", "first"),
            transport(
                tr("Previous cluster or stage"), playback.previous_chapter, "[", "chapter-back"
            ),
            transport(tr("Step back"), lambda: playback.seek(playback.step - 1), ",", "step-back"),
            self.play,
            transport(
                tr("Step forward"), lambda: playback.seek(playback.step + 1), ".", "step-forward"
            ),
            transport(tr("Next cluster or stage"), playback.next_chapter, "]", "chapter-forward"),
            transport(tr("Last step"), lambda: playback.seek(playback.last), "End", "last"),
        ]
        self.follow = command(self, tr("Follow the active cell"), None, "Ctrl+L", "follow")
        self.follow.setCheckable(True)
        self.follow.toggled.connect(self.follow_toggled)
        self.scrubber = Slider(tr("Step"))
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
        self.caption = label(wrap=True)
        self.caption.setAccessibleName(tr("The reason for this step"))
        self.caption.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.caption.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)
        controls = row(
            row(*map(action_button, self.transport), gap=0),
            self.scrubber,
            self._counter,
            self.speed,
            action_button(self.follow),
        )
        below = row(self.caption, column(self.which, STRETCH))
        below.setStretch(0, 1)
        layout = column(controls, below, gap=2)
        layout.setContentsMargins(10, 5, 10, 2)
        self.setLayout(layout)
        self._showing_pause = False
        playback.changed.connect(self._notice_the_end)  # while the scrubber has the earlier step
        playback.changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)
        self._refresh()

    def show_caption(self, step: int, caption: str) -> None:
        self.caption.setText(caption)
        self.caption.setToolTip(tip(caption) if caption else "")

    def resizeEvent(self, event: QResizeEvent) -> None:
        """The height depends on the width alone, so that the picture keeps still while playing."""
        metrics = self.fontMetrics()
        lines = math.ceil(CAPTION_CHARACTERS * metrics.averageCharWidth() / max(self.width(), 1))
        self.caption.setFixedHeight(max(2, min(lines, 4)) * metrics.lineSpacing() + 2)

    def _notice_the_end(self) -> None:
        arrived = self.scrubber.value() < self._playback.step == self._playback.last
        if arrived and self.follow.isChecked():
            self.followed_to_the_end.emit()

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
        self.scrubber.setRange(0, playback.last)
        self.scrubber.setPageStep(max(1, playback.last // 20))
        self.scrubber.setValue(playback.step)
        count = f"{playback.last + 1:,}"
        self._counter.setText(f"{playback.step + 1:,} / {count}" if playback.outcome else "")
        self._counter.setFixedWidth(self.fontMetrics().horizontalAdvance(f"{count} / {count}") + 6)
        self.which.setVisible(len(outcomes) > 1)
        if playback.outcome in outcomes:
            titles = (tr(method_of(outcome.settings).title) for outcome in outcomes)
            options = [(title, index) for index, title in enumerate(titles)]
            self.which.offer(options, outcomes.index(playback.outcome))
