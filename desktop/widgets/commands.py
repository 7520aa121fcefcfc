"""Actions that read the same in a menu, on a button and in its tooltip."""

import re
from collections.abc import Callable

from PySide6.QtCore import QObject
from PySide6.QtGui import QAction, QKeySequence

from gridlens.desktop.theme import set_icon

Keys = str | QKeySequence.StandardKey


def command(
    parent: QObject, text: str, act: Callable[[], object] | None, keys: Keys = "", icon: str = ""
) -> QAction:
    action = QAction(text, parent)
    if act:
        action.triggered.connect(lambda: act())
    return dress(action, keys, icon)


def dress(action: QAction, keys: Keys, icon: str) -> QAction:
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
