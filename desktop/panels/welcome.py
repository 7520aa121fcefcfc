"""What the window shows before there is any data."""

from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QAction, QIcon
from PySide6.QtWidgets import QFrame, QLabel, QToolButton, QWidget

from gridlens.desktop.widgets.controls import button
from gridlens.desktop.widgets.layouts import STRETCH, column, row
from gridlens.desktop.widgets.text import label
from gridlens.desktop.widgets.thumbnail import thumbnail
from gridlens.engine.language import tr
from gridlens.resources import icon_path
from gridlens.resources.samples import SAMPLES, Sample
from gridlens.resources.tours import TOURS

THUMBNAIL = QSize(140, 100)
THUMBNAIL_POINTS = 7_000


class Welcome(QWidget):
    sample_chosen = Signal(object)
    tour_chosen = Signal(object)

    def __init__(self, open_file: QAction, paste: QAction, draw: QAction) -> None:
        super().__init__()
        logo = _centred(label())
        logo.setPixmap(QIcon(str(icon_path("gridlens"))).pixmap(56))
        self.open = button(tr("Open a file…"), open_file.trigger, "primary")
        drop = QFrame()
        drop.setProperty("role", "drop")
        kinds = tr("CSV, Excel, Parquet, GIS layers, FCS, FITS, HDF5 and more")
        drop.setLayout(
            column(
                logo,
                _centred(label(tr("Drop a table of points here"), "title")),
                _centred(label(kinds, "muted")),
                row(
                    STRETCH,
                    self.open,
                    button(tr("Paste a table"), paste.trigger),
                    button(tr("Draw your own points"), draw.trigger),
                    STRETCH,
                ),
                margin=30,
                gap=12,
            )
        )
        self.cards = {sample.key: self._card(sample) for sample in SAMPLES}
        cards = []
        for sample in SAMPLES:
            summary = label(tr(sample.summary), "muted", wrap=True)
            summary.setAlignment(Qt.AlignmentFlag.AlignHCenter | Qt.AlignmentFlag.AlignTop)
            summary.setFixedWidth(self.cards[sample.key].width())
            cards.append(column(self.cards[sample.key], summary))
        heading = label(tr("Or try a sample"), "heading")
        self.tours = {
            tour.key: button(tr(tour.title), partial(self.tour_chosen.emit, tour), "link")
            for tour in TOURS
        }
        learn = row(
            heading,
            STRETCH,
            label(tr("Learn a paper's method in five minutes:"), "muted"),
            *self.tours.values(),
        )
        page = column(STRETCH, drop, learn, row(*cards, gap=12), STRETCH, gap=14)
        self.setLayout(row(STRETCH, page, STRETCH, margin=12))

    def _card(self, sample: Sample) -> QToolButton:
        card = QToolButton(toolButtonStyle=Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
        card.setProperty("role", "card")
        card.setText(tr(sample.title))
        card.setAccessibleDescription(tr(sample.summary))
        card.setIcon(thumbnail(sample.points(THUMBNAIL_POINTS), THUMBNAIL))
        card.setIconSize(THUMBNAIL)
        card.setFixedSize(THUMBNAIL + QSize(22, 28 + self.fontMetrics().height()))
        card.setCursor(Qt.CursorShape.PointingHandCursor)
        card.clicked.connect(partial(self.sample_chosen.emit, sample))
        return card


def _centred(text: QLabel) -> QLabel:
    text.setAlignment(Qt.AlignmentFlag.AlignHCenter)
    return text
