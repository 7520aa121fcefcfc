"""A list of columns, each with one cluster's histogram over that of the rest."""

from typing import Any

import numpy as np
from PySide6.QtCore import QAbstractListModel, QPointF, QRectF, QSize
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QListView, QStyledItemDelegate, QStyleOptionViewItem

from gridlens.desktop.widgets.tables import ROOT, Index, Role
from gridlens.desktop.widgets.text import LEFT, RIGHT, elided, small_font, tip
from gridlens.engine.arrays import FloatArray
from gridlens.engine.language import tr
from gridlens.engine.render.heat_colours import separation_text
from gridlens.engine.results.differences import ColumnProfile
from gridlens.engine.units import format_amount

HEIGHT, TEXT_SHARE = 46, 0.42


def describe(profile: ColumnProfile, label: int) -> str:
    median = profile.medians[label]
    return tr(
        "{column}\nMedian: {median}\nAgainst the rest: {separation}",
        column=profile.name,
        median="–" if np.isnan(median) else format_amount(median, None),
        separation=separation_text(profile.separations[label]),
    )


class Ranked(QAbstractListModel):
    def __init__(self) -> None:
        super().__init__()
        self.profiles: list[ColumnProfile] = []
        self.label = 0

    def fill(self, profiles: list[ColumnProfile], label: int) -> None:
        self.beginResetModel()
        self.profiles, self.label = profiles, label
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.profiles)

    def data(self, index: Index, role: int = Role.DisplayRole) -> Any:
        if role in (Role.ToolTipRole, Role.AccessibleTextRole):
            text = describe(self.profiles[index.row()], self.label)
            return tip(text) if role == Role.ToolTipRole else text
        return None


class Distributions(QListView):
    def __init__(self) -> None:
        super().__init__(uniformItemSizes=True)
        self.ranked = Ranked()
        self.colour = QColor()
        self.marked: int | None = None  # the table's column that colours the picture
        self.setModel(self.ranked)
        self.ranked.setParent(self)
        self.setItemDelegate(_Distribution(self))
        self.setAccessibleName(tr("Columns that set the cluster apart"))
        self.setVerticalScrollMode(QListView.ScrollMode.ScrollPerPixel)
        self.setMinimumHeight(3 * HEIGHT)


class _Distribution(QStyledItemDelegate):
    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, HEIGHT)

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        view = self.parent()
        assert isinstance(view, Distributions)
        profile, label = view.ranked.profiles[index.row()], view.ranked.label
        palette, box = view.palette(), QRectF(option.rect).adjusted(6, 4, -8, -2)
        painter.save()
        if profile.column == view.marked or (view.hasFocus() and index == view.currentIndex()):
            painter.fillRect(option.rect, faded(palette.accent().color(), 36))
        words = QRectF(box.left(), box.top(), TEXT_SHARE * box.width() - 6, box.height() / 2)
        painter.setPen(palette.text().color())
        painter.drawText(words, LEFT, elided(painter, profile.name, words.width()))
        painter.setFont(small_font(view))
        painter.setPen(muted := palette.placeholderText().color())
        below = words.translated(0, words.height() - 2)
        painter.drawText(below, LEFT, separation_text(profile.separations[label]))
        plot = box.adjusted(TEXT_SHARE * box.width(), 0, 0, -13)
        for side, end in zip((LEFT, RIGHT), profile.end_values, strict=True):
            under = QRectF(plot.left(), plot.bottom(), plot.width(), 14)
            painter.drawText(under, side, format_amount(end, None))
        own, rest = profile.distributions(label)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for heights, colour, opacity in ((rest, muted, 70), (own, view.colour, 170)):
            painter.setPen(faded(colour, opacity + 40))
            painter.setBrush(faded(colour, opacity))
            painter.drawPolygon(_outline(heights, plot))
        painter.restore()


def faded(colour: QColor, opacity: int) -> QColor:
    return QColor(colour.red(), colour.green(), colour.blue(), opacity)


def _outline(heights: FloatArray, box: QRectF) -> QPolygonF:
    across = np.linspace(box.left(), box.right(), len(heights) + 1).repeat(2)
    up = box.bottom() - box.height() * np.r_[0, heights.repeat(2), 0]
    return QPolygonF([*map(QPointF, across.tolist(), up.tolist(), strict=True)])
