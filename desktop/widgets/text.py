"""Labels and tooltips. Users' text is always shown as plain text."""

from html import escape

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QSizePolicy, QWidget

LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def tip(text: str) -> str:
    """Tooltips guess whether they hold HTML, so hand them some that shows `text` as it is."""
    return f'<p style="white-space: pre-wrap">{escape(text)}</p>'


def menu_text(text: str) -> str:
    return text.replace("&", "&&").replace("\t", " ")


def percent(share: float) -> str:
    """A few points must not read as none."""
    return "<0.1%" if 0 < share < 0.0005 else f"{share:.1%}"


def label(text: str = "", role: str = "", *, wrap: bool = False) -> QLabel:
    made = QLabel(textFormat=Qt.TextFormat.PlainText, wordWrap=wrap)
    made.setText(text)
    made.setProperty("role", role)
    return made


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


def small_font(widget: QWidget) -> QFont:
    font = QFont(widget.font())
    font.setPixelSize(max(round(widget.fontInfo().pixelSize() * 0.88), 11))
    return font


def small_painter(widget: QWidget) -> QPainter:
    painter = QPainter(widget)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setFont(small_font(widget))
    return painter


def elided(
    painter: QPainter, text: str, room: float, mode: Qt.TextElideMode = Qt.TextElideMode.ElideRight
) -> str:
    return painter.fontMetrics().elidedText(" ".join(text.split()), mode, int(room))
