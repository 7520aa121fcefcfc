"""The controls for one declared setting: a field to type in, and a slider where one helps."""

import math
from typing import Any

from PySide6.QtCore import QEvent, Qt, QTimer, Signal
from PySide6.QtGui import QKeyEvent, QKeySequence
from PySide6.QtWidgets import QLineEdit, QWidget

from gridlens.desktop.widgets.controls import Slider
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.slider_marks import SliderMarks
from gridlens.desktop.widgets.text import label, tip
from gridlens.engine.language import tr
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Kind, Number
from gridlens.engine.units import Length

TYPING_PAUSE_MS = 500
DRAG_INTERVAL_MS = 60
TICKS = 100
PADDING = 22
WIDE_SPAN = 20  # a slider over a larger ratio is logarithmic


class SettingField(QWidget):
    """An empty field leaves the setting to be chosen from the data, and shows the choice."""

    edited = Signal(object)  # a checked value, or None

    def __init__(self, kind: Kind, ends: tuple[str, str] | None = None, blank: str = "") -> None:
        """`blank` names what an empty field means, where that is no choice from the data."""
        super().__init__()
        self._kind, self._blank = kind, blank
        self._value: Any = None
        title = tr(kind.label)
        self.field = _Field(alignment=Qt.AlignmentFlag.AlignRight)
        self.field.setAccessibleName(title)
        self.field.setAccessibleDescription(tr(kind.help))
        self.field.setFixedWidth(self.fontMetrics().horizontalAdvance("Auto 000, 000") + PADDING)
        self.problem = label(role="problem", wrap=True)
        self.symbol = label(kind.symbol, "muted")
        heading = row(label(title), self.symbol, STRETCH, self.field, gap=4)
        layout = column(heading, self.problem, gap=2)
        self.setLayout(layout)
        self.setToolTip(tip(tr(kind.help)))
        self.problem.hide()

        self._typing = QTimer(self, singleShot=True, interval=TYPING_PAUSE_MS)
        self._typing.timeout.connect(self._commit_text)
        self.field.textEdited.connect(lambda: self._typing.start())
        self.field.editingFinished.connect(self._commit_text)

        self.slider: Slider | None = None
        if isinstance(kind, Number) and kind.usual:
            self._span, self._whole = kind.usual, kind.whole
            self.slider = Slider(title)
            self.slider.setRange(0, TICKS)
            self._dragging = QTimer(self, singleShot=True, interval=DRAG_INTERVAL_MS)
            self._dragging.timeout.connect(self._commit_slider)
            self.slider.actionTriggered.connect(self._slider_moved)
            parts = (label(ends[0], "muted"), self.slider, label(ends[1], "muted")) if ends else ()
            layout.addLayout(row(*parts or [self.slider]))
            self.marks = SliderMarks(self.slider, self.edited.emit)
            layout.addWidget(self.marks)

    def show_value(self, value: Any, resolved: Any) -> None:
        if value != self._value:
            self._value = value
            self.drop_typing()
        self._show_choice(_text(resolved, 4))
        shown = resolved if value is None else value
        if self.slider and shown is not None and not self._dragging.isActive():
            number = shown[0] if isinstance(shown, tuple) else shown
            if number != self._at(self.slider.value()) and not self.slider.isSliderDown():
                ticks = range(TICKS + 1)
                self.slider.setValue(min(ticks, key=lambda tick: abs(self._at(tick) - number)))

    def drop_typing(self) -> None:
        """Show the value in use again, instead of text that was never accepted."""
        self._typing.stop()
        self._show_problem("")
        self.field.setText(_text(self._value))
        self.field.setCursorPosition(0)  # a long list shows its start

    def _show_choice(self, choice: str) -> None:
        whole = self._blank or tr("Auto {value}", value=choice).strip()
        fits = self.fontMetrics().horizontalAdvance(whole) <= self.field.width() - PADDING
        self.field.setPlaceholderText(whole if fits else choice)
        self.field.setToolTip("" if fits else tip(whole))

    def _commit_text(self) -> None:
        self._typing.stop()
        values = [self._kind.parse(word) for word in _words(self.field.text(), self._kind)]
        try:
            typed = values[0] if len(values) == 1 else values
            value = self._kind.check(tr(self._kind.label), typed) if values else None
        except GridLensError as error:
            self._show_problem(str(error))
            return
        self._show_problem("")
        self.field.setModified(False)
        if value != self._value and self.field.text() != _text(self._value):
            self._value = value
            self.edited.emit(value)

    def _slider_moved(self) -> None:
        if not self._dragging.isActive():
            self._dragging.start()

    def _commit_slider(self) -> None:
        assert self.slider
        self.edited.emit(self._at(self.slider.sliderPosition()))

    def _at(self, tick: int) -> float:
        (low, high), share = self._span, tick / TICKS
        wide = low > 0 and high / low > WIDE_SPAN
        value = low * math.pow(high / low, share) if wide else low + (high - low) * share
        return round(value) if self._whole else float(f"{value:.3g}")

    def _show_problem(self, text: str) -> None:
        if text != self.problem.text():
            self.problem.setText(text)
            self.problem.setVisible(bool(text))
            self.field.setProperty("invalid", bool(text))
            self.field.style().polish(self.field)


class _Field(QLineEdit):
    def event(self, event: QEvent) -> bool:
        """Ctrl+E is the window's, as are undo and redo once the text has been accepted."""
        if isinstance(event, QKeyEvent) and event.type() == QEvent.Type.ShortcutOverride:
            history = (QKeySequence.StandardKey.Undo, QKeySequence.StandardKey.Redo)
            undoing = not self.isModified() and any(map(event.matches, history))
            if undoing or QKeySequence(event.keyCombination()) == QKeySequence("Ctrl+E"):
                return False
        return super().event(event)


def _words(text: str, kind: Kind) -> list[str]:
    if isinstance(kind, Length):  # a number and its unit are one value
        return [text.strip()] if text.strip() else []
    # A comma parts the values of a list. Elsewhere it can only be a decimal mark.
    whole = isinstance(kind, Number) and kind.whole
    text = text.replace(",", " " if kind.many else "" if whole else ".")
    return text.replace(";", " ").replace("×", " ").split()


def _text(value: Any, digits: int = 10) -> str:
    values = value if isinstance(value, tuple) else () if value is None else (value,)
    return ", ".join(f"{one:.{digits}g}" if isinstance(one, float) else str(one) for one in values)
