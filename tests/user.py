"""Works the window as a person would: with the mouse, the keys and answers to its dialogs."""

import csv
from pathlib import Path

import numpy as np
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QCheckBox

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.figure import FigureDialog
from gridlens.desktop.preferences import Preferences
from gridlens.desktop.window import Window

LEFT = Qt.MouseButton.LeftButton
CENTRES = np.array([[0.0, 0.0], [10.0, 0.0], [5.0, 9.0]])
SIZES = (900, 600, 300)
COMPILING_MS = 300_000


def write_blobs(path, names=("x", "y")):
    """Three even discs, with an id, their true group and one more number."""
    random = np.random.default_rng(0)
    group = random.permutation(np.repeat(range(3), SIZES))
    radius = 2 * np.sqrt(random.random(len(group)) * np.take(SIZES, group) / SIZES[0])
    angle = random.uniform(0, 2 * np.pi, len(group))
    points = CENTRES[group] + radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])
    with path.open("w", newline="", encoding="utf-8") as file:
        writer = csv.writer(file)
        writer.writerow(["id", *names, "kind", "mass"])
        for row, ((x, y), own) in enumerate(zip(points, group, strict=True)):
            writer.writerow(
                [f"{row:05}", f"{x:.4f}", f"{y:.4f}", "abc"[own], 30 - 10 * own + row % 3]
            )
    return path


def read_rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


class User:
    def __init__(self, qtbot, monkeypatch, folder):
        self.qtbot, self.folder = qtbot, folder
        self.answers, self.asked, self.paths = [], [], []
        monkeypatch.setattr(questions, "choose", self._answer)
        monkeypatch.setattr(questions, "file_to_save", lambda *_: self.paths.pop(0))
        monkeypatch.setattr(questions, "file_to_open", lambda *_: self.paths.pop(0))
        monkeypatch.setattr(questions, "ask_size", lambda *_: (400, 300))
        monkeypatch.setattr(FigureDialog, "exec", lambda dialog: self.in_figure_dialog(dialog))
        self.launch()

    def in_figure_dialog(self, dialog):
        dialog.accept()
        return True

    def _answer(self, parent, question, detail, answers):
        self.asked.append(question)
        wanted = self.answers.pop(0)
        return None if wanted == "Cancel" else answers.index(wanted)

    def launch(self):
        self.window = Window(Preferences(self.folder / "preferences.ini"))
        self.document, self.presentation = self.window.document, self.window.presentation
        self.canvas, self.menus = self.window.canvas_area.canvas, self.window.menus
        self.window.resize(1280, 720)
        self.window.show()
        self.activate()

    def activate(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)

    def quit(self):
        self.document.history.setClean()
        self.window.close()
        self.qtbot.waitUntil(self.window.isHidden, timeout=COMPILING_MS)
        self.window.deleteLater()

    def settle(self):
        QApplication.processEvents()
        self.qtbot.waitUntil(lambda: not self.window.busy, timeout=COMPILING_MS)
        report = self.window.report
        assert report is None, report.report.toPlainText()

    def until(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=COMPILING_MS)
        self.settle()

    def drop(self, path):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(str(path))])
        rest = (Qt.DropAction.CopyAction, data, LEFT, Qt.KeyboardModifier.NoModifier)
        QApplication.sendEvent(self.window, QDragEnterEvent(QPointF(400, 300), *rest))
        QApplication.sendEvent(self.window, QDropEvent(QPointF(400, 300), *rest))
        self.settle()

    def click(self, widget, spot=None):
        assert widget.isVisible() and widget.isEnabled()
        QTest.mouseClick(widget, LEFT, pos=spot or widget.rect().center())
        self.settle()

    def press(self, text):
        """Click the one visible button with this text or name."""
        QApplication.processEvents()  # Qt shows a new widget on the next turn of its loop
        [found] = [
            one
            for one in self.window.findChildren(QAbstractButton)
            if one.isVisible() and text in (one.text(), one.accessibleName())
        ]
        # A tick box takes no clicks beyond its text.
        self.click(found, QPoint(8, found.height() // 2) if isinstance(found, QCheckBox) else None)

    def keys(self, keys):
        QTest.keySequence(QApplication.focusWidget() or self.window, QKeySequence(keys))
        self.settle()

    def type(self, field, text):
        field.setFocus()
        field.selectAll()
        QTest.keyClick(field, Qt.Key.Key_Delete)
        QTest.keyClicks(field, text)
        QTest.keyClick(field, Qt.Key.Key_Return)
        self.settle()

    def pick(self, chooser, text):
        assert chooser.isVisible() and chooser.findText(text) >= 0
        chooser.showPopup()
        chooser.view().setCurrentIndex(chooser.model().index(chooser.findText(text), 0))
        QTest.keyClick(chooser.view(), Qt.Key.Key_Return)
        self.settle()
        self.activate()

    def pick_from(self, menu, text):
        [action] = [one for one in menu.actions() if one.text() == text]
        self.click(menu, menu.actionGeometry(action).center())
        menu.close()
        self.activate()

    def tick_columns(self, *names, opener="Add columns"):
        self.press(opener)
        dialog = self.window.data.column_list
        for name in names:
            [item] = dialog.list.findItems(name, Qt.MatchFlag.MatchExactly)
            self.click_cell(dialog.list, dialog.list.row(item), 0)
        self.press("Use these")
        self.activate()

    def method(self, key, panel=None):
        self.click((panel or self.window.clustering).choice.buttons[key])

    def pixel(self, x, y):
        return self.canvas.plot.to_pixel(x, y).toPoint()

    def click_point(self, point):
        x, y = self.document.dataset.points.shown[point, list(self.presentation.axes)]
        self.click(self.canvas.plot.viewport(), self.pixel(x, y))

    def drag(self, *places):
        target, spots = self.canvas.plot.viewport(), [self.pixel(*place) for place in places]
        QTest.mousePress(target, LEFT, pos=spots[0])
        for spot in spots[1:]:
            QTest.mouseMove(target, spot)
        QTest.mouseRelease(target, LEFT, pos=spots[-1])
        self.settle()

    def click_cell(self, view, row, column):
        index = view.model().index(row, column)
        view.scrollTo(index)
        self.click(view.viewport(), view.visualRect(index).center())

    def name_cluster(self, row):
        """Open the field for a cluster's name."""
        self.window.sidebar.open("clusters")
        self.settle()
        self.click_cell(self.window.clusters.view, row, 1)
        self.press("Name")
        return QApplication.focusWidget()

    def export(self, action, name):
        assert action.isEnabled()
        self.paths.append(Path(self.folder, name))
        action.trigger()
        self.settle()
        return self.folder / name

    @property
    def labels(self):
        return self.document.clustering.labels

    @property
    def shown(self):
        """The scene of the picture that is on the screen."""
        return self.canvas.plot.picture.scene
