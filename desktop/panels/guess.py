"""Says that the columns are a guess, and shows the likeliest pairs to pick from."""

from functools import partial

from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QFrame, QSizePolicy, QToolButton

from gridlens.desktop.model.document import Document
from gridlens.desktop.widgets.controls import icon_button
from gridlens.desktop.widgets.layouts import STRETCH, clear, column, row
from gridlens.desktop.widgets.text import label, menu_text, tip
from gridlens.desktop.widgets.thumbnail import thumbnail
from gridlens.engine.arrays import FloatArray
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.language import tr

PICTURE = QSize(124, 60)


class GuessBar(QFrame):
    """It stays while the columns are one of its pairs, so that they can be tried in turn."""

    def __init__(self, document: Document) -> None:
        super().__init__()
        self.setProperty("role", "notice")
        self.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Maximum)
        self._document = document
        self.cards: dict[tuple[int, ...], QToolButton] = {}
        self._text = label(wrap=True)
        heading = row(self._text, icon_button("close", tr("Dismiss"), self._forget))
        heading.setStretch(0, 1)
        self._place = row()
        layout = column(heading, row(self._place, STRETCH), gap=2)
        layout.setContentsMargins(12, 2, 6, 8)
        self.setLayout(layout)
        document.started.connect(self._forget)
        document.edited.connect(self._refresh)
        self.hide()

    def offer(self, pairs: dict[tuple[int, ...], FloatArray]) -> None:
        """Each pair, and any larger set of columns before them, comes with some points."""
        self._forget()
        text = tr(
            "Nothing looks like coordinates, so the columns are a guess. "
            "Pick a pair, or choose on the left."
        )
        if any(len(columns) > 2 for columns in pairs):
            text = tr(
                "Nothing looks like coordinates, so all the measurements are used. Or pick a pair."
            )
        self._text.setText(text)
        for pair, points in pairs.items():
            self.cards[pair] = self._card(pair, points)
            self._place.addWidget(self.cards[pair])
        self._refresh()

    def _card(self, pair: tuple[int, ...], points: FloatArray) -> QToolButton:
        assert self._document.table
        names = [self._document.table.names[one] for one in pair]
        if len(names) > 2:
            names = [tr("All {count:,}", count=len(names))]
        card = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        card.setProperty("role", "card")
        card.setCheckable(True)
        middle = Qt.TextElideMode.ElideMiddle
        card.setText(
            menu_text(self.fontMetrics().elidedText(", ".join(names), middle, PICTURE.width()))
        )
        card.setAccessibleName(", ".join(names))
        card.setToolTip(tip(", ".join(names)))
        card.setIcon(thumbnail(points, PICTURE, to_scale=False))
        card.setIconSize(PICTURE)
        card.setMinimumWidth(PICTURE.height())
        card.clicked.connect(partial(self._pick, pair))
        return card

    def _pick(self, pair: tuple[int, ...]) -> None:
        if pair != self._document.recipe.columns:
            self._document.change(tr("Columns"), columns=pair, geometry=Geometry())
        self._refresh()

    def _forget(self) -> None:
        self.cards.clear()
        clear(self._place)
        self.hide()

    def _refresh(self) -> None:
        chosen = self._document.recipe.columns
        self.setVisible(chosen in self.cards)
        for pair, card in self.cards.items():
            card.setChecked(pair == chosen)
