"""A small picture of each part of a series, to flip through."""

from PySide6.QtCore import QSignalBlocker, QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem, QStyle

from gridlens.desktop.model.series import Entry, SeriesModel
from gridlens.desktop.widgets.controls import icon_button, named
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import percent, tip
from gridlens.desktop.widgets.thumbnail import thumbnail
from gridlens.engine.language import tr

PICTURE = QSize(62, 56)
CARD_WIDTH = 70
CHOOSABLE = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable


class PartsBar(QFrame):
    chosen = Signal(object)  # a part
    left = Signal()

    def __init__(self, series: SeriesModel) -> None:
        super().__init__()
        self.setProperty("role", "parts")
        self._series = series
        self._entries: list[Entry] = []
        self.cards = cards = named(QListWidget(), tr("Parts of the series"))
        cards.setViewMode(QListWidget.ViewMode.IconMode)
        cards.setMovement(QListWidget.Movement.Static)
        cards.setWrapping(False)
        cards.setIconSize(PICTURE)
        cards.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        cards.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self._card = QSize(CARD_WIDTH, PICTURE.height() + self.fontMetrics().height() + 12)
        cards.setFixedHeight(self._card.height() + 12)  # and a scroll bar
        cards.currentRowChanged.connect(self._choose)
        leave = icon_button("close", tr("Leave the series"), self.left.emit)
        layout = row(cards, column(leave, STRETCH), gap=0)
        layout.setContentsMargins(6, 4, 6, 0)
        self.setLayout(layout)
        series.changed.connect(self._refresh)
        self.hide()

    def _choose(self, place: int) -> None:
        if place >= 0:
            self.chosen.emit(self._entries[place].part)

    def _refresh(self) -> None:
        series, cards = self._series, self.cards
        self.setVisible(series.active)
        entries, keys = series.entries, [one.part.key for one in self._entries]
        with QSignalBlocker(cards):
            for place, entry in enumerate(entries):
                if place >= len(keys) or entry is not self._entries[place]:
                    self._draw(cards.item(place) or QListWidgetItem(cards), entry)
            while cards.count() > len(entries):
                cards.takeItem(cards.count() - 1)
            self._entries, keys = entries, [one.part.key for one in entries]
            shown = series.shown.key
            if (place := keys.index(shown) if shown in keys else -1) != cards.currentRow():
                cards.setCurrentRow(place)

    def _draw(self, card: QListWidgetItem, entry: Entry) -> None:
        result, icon = entry.result, QIcon()
        counts = tr(
            "Clusters: {count:,}. Points clustered: {share}.",
            count=result.clusters,
            share=percent(result.share_clustered),
        )
        if entry.sketch:
            icon = thumbnail(entry.sketch[0], PICTURE, inks=entry.sketch[1])
        else:
            icon = self.style().standardIcon(QStyle.StandardPixmap.SP_MessageBoxWarning)
        card.setText(" ".join(result.name.split()))
        card.setToolTip(tip(f"{result.name}\n{result.problem or counts}"))
        card.setIcon(icon)
        card.setSizeHint(self._card)
        card.setFlags(Qt.ItemFlag.NoItemFlags if result.problem else CHOOSABLE)  # arrows pass it
