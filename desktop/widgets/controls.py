"""Buttons, choosers, sliders and actions in the app's style."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, QSize, Qt
from PySide6.QtGui import QAction, QActionGroup, QKeySequence, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QFrame,
    QLineEdit,
    QMenu,
    QPushButton,
    QSizePolicy,
    QSlider,
    QStyle,
    QStyledItemDelegate,
    QToolButton,
    QWidget,
)

from gridlens.desktop.theme import set_icon
from gridlens.desktop.widgets.layouts import row
from gridlens.desktop.widgets.text import tip

HANDLE = 16  # the width of a slider's, as in the style sheet
Keys = str | QKeySequence.StandardKey


def named[W: QWidget](widget: W, name: str) -> W:
    """Name a widget for screen readers."""
    widget.setAccessibleName(name)
    return widget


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
            made.setMinimumWidth(made.fontMetrics().horizontalAdvance(title) + 8)
            made.setToolTip(tip(hint))
        self.setLayout(row(*self.buttons.values(), margin=2, gap=0))

    def show_value(self, value: Any) -> None:
        """A value that is none of the options leaves them all unchecked."""
        for own, one in self.buttons.items():
            one.setAutoExclusive(False)
            one.setChecked(own == value)
            one.setAutoExclusive(True)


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


def one_of(
    parent: QObject, titles: dict[str, str], current: str, choose: Callable[[Any], object]
) -> dict[str, QAction]:
    """An action for each key, of which one is ticked at a time."""
    group = QActionGroup(parent)
    actions = {key: command(group, text, partial(choose, key)) for key, text in titles.items()}
    for key, action in actions.items():
        action.setCheckable(True)
        action.setChecked(key == current)
    return actions
