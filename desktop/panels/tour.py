"""A guided tour: a few words at chosen steps of a small sample."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSizePolicy

from gridlens.desktop.model.presentation import Presentation
from gridlens.desktop.widgets.controls import button, icon_button
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.engine.language import tr
from gridlens.engine.recipe import Recipe
from gridlens.resources.tours import Tour

LINES = 3


class TourBar(QFrame):
    def __init__(self, presentation: Presentation) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self._document, self._playback = presentation.document, presentation.playback
        self._tour: Tour | None = None
        self._recipe = Recipe()  # that the tour's steps are those of
        self._waiting: int | None = None  # the step to go to, once there is a result
        self.words, self._place = label(wrap=True), label(role="muted")
        self.words.setAccessibleName(tr("Tour"))
        self.words.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Preferred)
        self.words.setMinimumHeight(LINES * self.fontMetrics().lineSpacing() + 2)
        self._place.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.back = button(tr("Back"), partial(self._move, -1), "link")
        self.next = button(tr("Next"), partial(self._move, 1), "primary")
        close = icon_button("close", tr("End the tour"), partial(self.begin, None))
        buttons = column(row(STRETCH, self._place, close), row(self.back, self.next, gap=2), gap=0)
        layout = row(self.words, buttons)
        layout.setStretch(0, 1)
        layout.setContentsMargins(12, 2, 6, 4)
        self.setLayout(layout)
        self._playback.changed.connect(self._refresh)
        self._document.stale_changed.connect(self._refresh)
        presentation.result_changed.connect(self._refresh)
        self.hide()

    def begin(self, tour: Tour | None) -> None:
        """Call it just after the tour's points are opened."""
        self._tour, self._recipe, self._waiting = tour, self._document.recipe, 0
        self.setVisible(tour is not None)
        self._refresh()

    @property
    def _on_course(self) -> bool:
        return self._document.recipe == self._recipe and self._playback.outcome is not None

    @property
    def _now(self) -> float:
        return self._playback.step + 0.5 * self._playback.asking

    def _move(self, direction: int) -> None:
        assert self._tour
        if self._on_course:
            beyond = (one for one in self._tour.stops if (one - self._now) * direction > 0)
            stop = (min if direction > 0 else max)(beyond)
            self._playback.study(int(stop), asking=stop != int(stop))
        else:
            self._waiting = 0
            self._document.change(tr("Tour"), **vars(self._recipe))

    def _refresh(self) -> None:
        if self._tour is None:
            return
        stops, step, current = self._tour.stops, self._now, not self._document.stale
        if self._waiting is not None and self._on_course and current:
            step, self._waiting = self._waiting, None
            self._playback.study(int(step))
        following = self._on_course or self._waiting is not None
        text = tr("Take each step with the › button, or press Next for the next stop of the tour.")
        if not following:
            text = tr(
                "The settings are now your own. Step through from the start to see what they"
                " change."
            )
        elif step in stops:
            text = tr(stops[step])
        self.words.setText(text)
        self._place.setText(f"{sum(one <= step for one in stops)} / {len(stops)}" * following)
        self.next.setText(tr("Next") if following else tr("Restart"))
        self.next.setEnabled(not following or (self._on_course and current and step < max(stops)))
        self.back.setEnabled(self._on_course and current and step > 0)
