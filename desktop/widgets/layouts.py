"""Rows and columns of widgets."""

from collections.abc import Iterable

from PySide6.QtWidgets import QBoxLayout, QHBoxLayout, QLayout, QVBoxLayout, QWidget

GAP = 6
MARGIN = 12
STRETCH = None  # in `row` and `column`: the place that takes the spare room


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
