"""A small sample of each kind of mark."""

from collections.abc import Sequence

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QLinearGradient, QPainter, QPen

from gridlens.engine.render.legend import TRIO, Entry
from gridlens.engine.render.prints import FILL_OPACITY
from gridlens.engine.render.theme import Colour


def gradient(box: QRectF, colours: Sequence[Colour]) -> QLinearGradient:
    brush = QLinearGradient(box.topLeft(), box.topRight())
    for at, colour in enumerate(colours):
        brush.setColorAt(at / (len(colours) - 1), QColor(*colour))
    return brush


def draw_swatch(painter: QPainter, middle: QPointF, entry: Entry) -> None:
    if not entry.colours:
        return
    ink, box = QColor(*entry.colours[0]), QRectF(-5, -5, 10, 10)
    painter.save()
    painter.translate(middle)
    painter.setPen(QPen(ink, 1.5))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    match entry.shape:
        case _ if entry.letters:
            painter.drawText(
                box.adjusted(-6, -6, 6, 6), Qt.AlignmentFlag.AlignCenter, entry.letters
            )
        case "dot":
            several = len(entry.colours) > 1
            painter.setPen(Qt.PenStyle.NoPen)
            for colour, spot in zip(entry.colours, TRIO if several else [(0, 0)], strict=False):
                painter.setBrush(QColor(*colour))
                painter.drawEllipse(QPointF(*spot), 3 if several else 4, 3 if several else 4)
        case "ring":
            painter.drawEllipse(QPointF(), 4.5, 4.5)
        case "cross":
            painter.drawLines([QLineF(-4, -4, 4, 4), QLineF(-4, 4, 4, -4)])
        case "line":
            painter.drawLine(QLineF(-6, 3, 6, -3))
        case "sides":
            painter.drawPolyline([box.bottomLeft(), box.topLeft(), box.topRight()])
        case "outline":
            painter.drawRect(box)
        case "fill":
            ink.setAlphaF(1.5 * FILL_OPACITY)
            painter.fillRect(box.adjusted(-1, -1, 1, 1), ink)
        case "shade":
            painter.fillRect(box.adjusted(-1, -1, 1, 1), gradient(box, entry.colours))
    painter.restore()
