"""Labels, buttons, actions and layouts in the app's style. Text is always shown as plain text."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from html import escape
from typing import Any, TypeVar

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QKeySequence, QMouseEvent, QPainter, QPaintEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QBoxLayout,
    QComboBox,
    QFrame,
    QHBoxLayout,
    QLabel,
    QLayout,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QToolButton,
    QVBoxLayout,
    QWidget,
)

from gridlens.desktop.theme import set_icon

W = TypeVar("W", bound=QWidget)

GAP = 6
MARGIN = 12
HANDLE = 16  # the width of a slider's, as in the style sheet
STRETCH = None  # in `row` and `column`: the place that takes the spare room
Keys = str | QKeySequence.StandardKey


def tip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so hand them some that shows `text` as it is."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def percent(share: float) -> str:
    """A few points must not read as none."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def named(widget: W, name: str) -> W:
    """Name a widget for screen readers."""
    widget.setAccessibleName(name)
    return widget


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    return made


def button(text: str, press: Callable[[], object], role: str = "") -> QPushButton:
    made = QPushButton(text)
    made.setProperty("role", role)
    made.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, Space still plays
    made.clicked.connect(lambda: press())
    return made


def follow_enabled(control: QAbstractButton, action: QAction) -> None:
    control.setEnabled(action.isEnabled())
    action.enabledChanged.connect(control.setEnabled)


def drop_down(control: QPushButton | QToolButton, menu: QMenu) -> None:
    """A dialog opened from the menu would otherwise leave the button looking hovered."""
    control.setMenu(menu)
    menu.aboutToHide.connect(lambda: control.setAttribute(Qt.WidgetAttribute.WA_UnderMouse, False))


def finish_typing() -> None:
    """Make what is typed in a field count now, as it does when the focus leaves."""
    if isinstance(field := QApplication.focusWidget(), QLineEdit):
        field.clearFocus()
        if field.isVisible():  # a table's field has closed
            field.setFocus()


def icon_button(icon: str, name: str, press: Callable[[], object]) -> QToolButton:
    made = QToolButton()
    set_icon(made, icon)
    made.setAccessibleName(name)
    made.setToolTip(name)
    made.clicked.connect(lambda: press())
    return made


def action_button(action: QAction, *, text: bool = False) -> QToolButton:
    made = QToolButton()
    made.setDefaultAction(action)
    made.setIconSize(QSize(18, 18))
    made.setAccessibleName(action.iconText())
    if text:
        made.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
    return made


def row(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _fill(QHBoxLayout(), parts, margin, gap)


def column(*parts: QWidget | QLayout | None, margin: int = 0, gap: int = GAP) -> QBoxLayout:
    return _fill(QVBoxLayout(), parts, margin, gap)


def holder(layout: QLayout) -> QWidget:
    made = QWidget()
    made.setLayout(layout)
    return made


def clear(layout: QLayout) -> None:
    """Remove a layout's widgets."""
    while item := layout.takeAt(0):
        if widget := item.widget():
            widget.hide()
            widget.deleteLater()


def _fill(
    layout: QBoxLayout, parts: Iterable[QWidget | QLayout | None], margin: int, gap: int
) -> QBoxLayout:
    layout.setContentsMargins(margin, margin, margin, margin)
    layout.setSpacing(gap)
    for part in parts:
        if part is None:
            layout.addStretch()
        elif isinstance(part, QLayout):
            layout.addLayout(part)
        else:
            layout.addWidget(part)
    return layout


class ElidedLabel(QLabel):
    """One line that gives way, with the whole text in its tooltip."""

    def __init__(self, role: str = "") -> None:
        super().__init__(textFormat=Qt.TextFormat.PlainText)
        self.setProperty("role", role)
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)

    def setText(self, text: str) -> None:
        super().setText(" ".join(text.splitlines()))
        self.setToolTip(tip(text) if text else "")

    def paintEvent(self, event: QPaintEvent) -> None:
        box = self.contentsRect()
        text = self.fontMetrics().elidedText(self.text(), Qt.TextElideMode.ElideRight, box.width())
        with QPainter(self) as painter:
            painter.drawText(box, self.alignment(), text)


class Chooser(QComboBox):
    """A drop-down list of values. `choose` hears only of the user's choices."""

    def __init__(self, name: str, choose: Callable[[Any], object]) -> None:
        super().__init__()
        self._options: list[tuple[str, Any]] = []
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToMinimumContentsLengthWithIcon)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        self.setMaxVisibleItems(18)
        self.setItemDelegate(QStyledItemDelegate(self))  # the usual one ignores the style sheet
        self.activated.connect(lambda index: choose(self._options[index][1]))

    def offer(self, options: Iterable[tuple[str, Any]], current: Any) -> None:
        options = list(options)
        if options != self._options:
            self._options = options
            self.clear()
            self.addItems([text for text, _ in options])
        values = [value for _, value in options]
        self.setCurrentIndex(values.index(current) if current in values else -1)

    def showPopup(self) -> None:
        self.view().setMinimumWidth(min(self.view().sizeHintForColumn(0) + 30, 480))
        super().showPopup()

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # scrolling the panel must not change what passes under the pointer


class Slider(QSlider):
    def __init__(self, name: str) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setAccessibleName(name)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        """Jump to the pointer, where Qt would move by a page."""
        place, span = round(event.position().x()) - HANDLE // 2, self.width() - HANDLE
        if event.button() == Qt.MouseButton.LeftButton:
            value = QStyle.sliderValueFromPosition(self.minimum(), self.maximum(), place, span)
            self.setSliderPosition(value)
        super().mousePressEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()


class Segments(QFrame):
    def __init__(
        self, name: str, options: Iterable[tuple[Any, str, str]], choose: Callable[[Any], object]
    ) -> None:
        """Each option is a value, its title and its tooltip."""
        super().__init__()
        self.setProperty("role", "segments")
        self.setAccessibleName(name)
        self.buttons: dict[Any, QPushButton] = {}
        for value, title, hint in options:
            made = self.buttons[value] = button(title, partial(choose, value), "segment")
            made.setCheckable(True)
            made.setAutoExclusive(True)
            made.setMinimumWidth(made.fontMetrics().horizontalAdvance(title) + 16)
            made.setToolTip(tip(hint))
        self.setLayout(row(*self.buttons.values(), margin=2, gap=0))

    def show_value(self, value: Any) -> None:
        self.buttons[value].setChecked(True)


def command(
    parent: QObject, text: str, act: Callable[[], object] | None, keys: Keys = "", icon: str = ""
) -> QAction:
    action = QAction(text, parent)
    if act:
        action.triggered.connect(lambda: act())
    return set_keys_and_icon(action, keys, icon)


def set_keys_and_icon(action: QAction, keys: Keys, icon: str) -> QAction:
    action.setShortcuts([QKeySequence(keys)] if isinstance(keys, str) else keys)
    name, _, written_keys = action.iconText().partition("\t")
    hint = written_keys or action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
    name = re.sub(r"\(\w\)", "", name)  # a Chinese menu's access key
    action.setIconText(name)
    action.setToolTip(f"{name}  ({hint})" if hint else name)
    action.setIconVisibleInMenu(False)
    if icon:
        set_icon(action, icon)
    return action
