"""Seeded random use. GRIDLENS_WALK=5000 takes the long walk, and GRIDLENS_SEED another one."""

import os
import random

import numpy as np
from marker_panel import marker_panel
from PySide6.QtCore import QPoint, Qt, QThread
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QApplication,
    QComboBox,
    QDialog,
    QInputDialog,
    QLineEdit,
    QMenu,
    QSlider,
    QTableView,
)
from user import LEFT, write_blobs

from gridlens.desktop.dialogs import questions
from gridlens.desktop.dialogs.inner_method import InnerMethodDialog
from gridlens.desktop.dialogs.read_options import ReadingDialog
from gridlens.engine import analyse
from gridlens.engine.compute.progress import Progress
from gridlens.engine.project.edits import Edits, find_answer
from gridlens.resources.samples import SAMPLES
from gridlens.resources.tours import EXAMPLES, TOURS

ACTIONS = int(os.environ.get("GRIDLENS_WALK", "250"))
SEED = int(os.environ.get("GRIDLENS_SEED", "0"))
TYPED = ("", "0", "1", "2", "0.5", "7", "40", "3, 90", "1e9", "-1", "abc", "0.999", "nan", "1 2")
CONDITIONS = (
    "x > 1",
    "mass != 20",
    "kind in (a, c)",
    "y is missing",
    "0 < lat < 9",
    "z < 1e-9",
    "=",
)
KEYS = ("Ctrl+Z", "Ctrl+Z", "Ctrl+Y", "Home", "End", ".", ",", "]", "[", "Space", "Esc", "F5", "/")


class Walk:
    def __init__(self, user, monkeypatch, folder):
        self.user, self.folder, self.random = user, folder, random.Random(SEED)
        self.files = [
            write_blobs(folder / "flat.csv"),
            write_blobs(folder / "map.csv", ("lon", "lat")),
            folder / "panel.csv",
        ]
        marker_panel().to_csv(self.files[-1], index=False)
        odd = {
            "one.csv": "x,y\n1,2\n",
            "same.csv": "x,y,w\n" + "1,1,0\n" * 50,
            "gaps.csv": "x;y;z\n"
            + "".join(f"{i % 7};{i % 11},5;{i if i % 9 else ''}\n" for i in range(300)),
            "globe.csv": "lon,lat\n"
            + "".join(f"{i * 137.5 % 360 - 180},{i % 170 - 85}\n" for i in range(900)),
            "broken.csv": 'x,y\n1,"2\n3,4\n',
            "empty.csv": "",
        }
        for name, text in odd.items():
            (folder / name).write_text(text)
        self.files += [*self.files * 3, *(folder / name for name in odd), folder / "out.gridlens"]
        monkeypatch.setattr(
            questions, "choose", lambda *asked: self.pick([None, *range(len(asked[3]))])
        )
        monkeypatch.setattr(questions, "file_to_open", lambda *_: self.pick(self.files))
        monkeypatch.setattr(
            questions, "file_to_save", lambda _, title, name, types: folder / f"out{name.suffix}"
        )
        monkeypatch.setattr(ReadingDialog, "exec", lambda dialog: dialog.reject())
        monkeypatch.setattr(InnerMethodDialog, "exec", lambda dialog: True)
        monkeypatch.setattr(QInputDialog, "getInt", lambda *asked: (asked[-1], True))
        analyse(self.files[0], edits="split 0").save_project(folder / "model.gridlens")

    def pick(self, options):
        return self.random.choice(list(options))

    def some(self, kind):
        found = [
            one
            for one in self.user.window.findChildren(kind)
            if one.isVisible() and one.isEnabled()
        ]
        found = [one for one in found if not (hasattr(one, "menu") and one.menu())]
        return [self.pick(found)] if found else []

    def spot(self, widget):
        return QPoint(self.random.randrange(widget.width()), self.random.randrange(widget.height()))

    def step(self):
        usual = (self.click, self.click, self.choose, self.type, self.slide, self.key, self.key)
        usual += (self.point, self.drag, self.table, self.method, self.command)
        usual += (self.filter, self.series, self.edit, self.columns, self.heat, self.turn)
        usual += (self.three_d, self.stroke)
        rare = (
            self.draw,
            self.open_several,
            self.apply,
            self.open,
            self.open,
            self.sample,
            self.tour,
            self.export,
            self.cancel,
            self.relaunch,
        )
        self.pick(rare if self.random.random() < 0.08 else usual)()
        for dialog in self.user.window.findChildren(QDialog):
            if dialog is not self.user.window.report:
                dialog.close()
        for menu in self.user.window.findChildren(QMenu):
            menu.close()
        QApplication.processEvents()

    def open(self):
        self.user.window.opener.open_path(self.pick(self.files))

    def tour(self):
        self.user.window.opener.open_tour(self.pick([*TOURS, *EXAMPLES]))

    def open_several(self):
        self.user.window.opener.open_path(*self.random.sample(self.files, 3))

    def filter(self):
        window, table = self.user.window, self.user.document.table
        if table is None:
            return
        window.sidebar.open("filter")
        panel = window.filters
        if self.pick([0, 1, 1]):
            panel.show_column(self.random.randrange(len(table.names)))
            self.user.settle()
        if panel.picker.isVisible() and self.pick([0, 1]):
            QTest.mousePress(panel.picker, LEFT, pos=self.spot(panel.picker))
            QTest.mouseMove(panel.picker, self.spot(panel.picker))
            QTest.mouseRelease(panel.picker, LEFT, pos=self.spot(panel.picker))
        elif panel.values.isVisible():
            self.table()
        elif chips := self.pick([(), window.selection.chips.chips]):
            self.pick(chips).remove()
        else:
            panel.typed.setText(self.pick(CONDITIONS))
            QTest.keyClick(panel.typed, Qt.Key.Key_Return)

    def series(self):
        window, menus, table = self.user.window, self.user.menus, self.user.document.table
        cards = window.parts.cards
        if cards.isVisible() and self.pick([0, 1, 1]):
            QTest.mouseClick(cards.viewport(), LEFT, pos=QPoint(self.random.randrange(220), 30))
        elif cards.isVisible():
            offered = [one for one in menus.series_exports if one.isVisible()]
            self.pick([menus.export_pooled, *offered]).trigger()
        elif table and "kind" in table.names and self.pick([0, 1]):
            window.sidebar.open("series")
            window.series_commands.split_by(table.column("kind"))

    def edit(self):
        user, corrector = self.user, self.user.window.corrector
        user.settle()
        count = len(user.document.clustering.sizes) if user.document.clustering else 0
        chosen = self.random.sample(range(count), min(count, self.pick([1, 2])))
        user.presentation.choose(tuple(sorted(chosen)))
        menu = corrector.cluster_menu
        if corrector.selection_menu.menuAction().isEnabled():
            (menu := corrector.selection_menu).aboutToShow.emit()
        if offered := [one for one in menu.actions() if one.isEnabled() and one.text()]:
            self.pick(offered).trigger()

    def turn(self):
        if dataset := self.user.document.dataset:
            columns = sorted({*dataset.columns, *dataset.table.numeric})
            self.user.presentation.show_columns(tuple(self.random.sample(columns, 2)))
            self.user.presentation.set_reversed(self.pick([0, 1]), self.pick([False, True]))

    def three_d(self):
        shown = self.user.presentation
        if shown.z_column is None or not self.pick(range(4)):
            self.user.menus.three_d.trigger()
        elif self.pick([0, 1]):
            shown.show_third(self.pick(shown.spare_columns))
            shown.set_reversed(2, self.pick([False, True]))
        self.user.settle()
        self.drag()

    def draw(self):
        self.user.menus.draw.trigger()
        self.user.settle()
        for _ in range(self.pick(range(4))):
            self.stroke()

    def stroke(self):
        """Something else may happen before the button is released."""
        if self.user.presentation.drawable:
            self.pick(self.user.menus.pens).trigger()
            plot = self.user.canvas.plot.viewport()
            QTest.mousePress(plot, LEFT, pos=self.spot(plot))
            for _ in range(self.pick(range(3))):
                QTest.mouseMove(plot, self.spot(plot))
                self.pick([self.key, self.method, *[QApplication.processEvents] * 6])()
            QTest.mouseRelease(plot, LEFT, pos=self.spot(plot))

    def apply(self):
        if self.user.document.table:
            self.user.window.corrector.apply_project(self.folder / "model.gridlens")

    def columns(self):
        data = self.user.window.data
        if data.isVisible():
            data.many.click()
            dialog = data.column_list
            for item in self.random.choices([*dialog.items.values()], k=self.pick([1, 2, 9])):
                dialog.list.itemClicked.emit(item)
            dialog.use.click()

    def heat(self):
        panel = self.user.window.differences
        if not panel.isVisible():
            self.user.window.sidebar.switches["heat"].trigger()
        for view in (panel.heat, self.pick([panel.heat.columns, panel.apart])):
            QTest.mouseClick(view.viewport(), LEFT, pos=self.spot(view))

    def sample(self):
        self.user.window.opener.open_sample(self.pick(one for one in SAMPLES if one.count < 50_000))

    def click(self):
        for button in self.some(QAbstractButton):
            if button is not self.user.window.welcome.cards["million"]:
                QTest.mouseClick(button, LEFT)

    def choose(self):
        for chooser in self.some(QComboBox):
            QTest.keyClick(chooser, self.pick([Qt.Key.Key_Up, Qt.Key.Key_Down, Qt.Key.Key_Down]))

    def type(self):
        for field in self.some(QLineEdit):
            field.setText(self.pick(TYPED))
            QTest.keyClick(field, Qt.Key.Key_Return)

    def slide(self):
        for slider in self.some(QSlider):
            QTest.mouseClick(slider, LEFT, pos=self.spot(slider))

    def key(self):
        self.user.activate()
        QTest.keySequence(self.user.canvas.plot, QKeySequence(self.pick(KEYS)))

    def point(self):
        plot = self.user.canvas.plot.viewport()
        QTest.mouseMove(plot, self.spot(plot))
        QTest.mouseClick(plot, LEFT, pos=self.spot(plot))

    def drag(self):
        self.pick(self.user.menus.tools.values()).trigger()
        histogram = self.user.canvas.cards.histogram
        target = (
            histogram
            if histogram.isVisible() and self.pick([0, 1])
            else self.user.canvas.plot.viewport()
        )
        QTest.mousePress(target, LEFT, pos=self.spot(target))
        for _ in range(3):
            QTest.mouseMove(target, self.spot(target))
        QTest.mouseRelease(target, LEFT, pos=self.spot(target))

    def table(self):
        for view in self.some(QTableView):
            QTest.mouseClick(view.viewport(), LEFT, pos=self.spot(view.viewport()))

    def method(self):
        panel = self.pick([self.user.window.clustering, self.user.window.boundary])
        if panel.isVisible():
            QTest.mouseClick(self.pick(panel.choice.buttons.values()), LEFT)

    def command(self):
        menus, axis = self.user.menus, self.pick(self.user.window.data.coordinates)
        actions = [
            menus.narrow,
            menus.widen,
            menus.select_view,
            menus.reload,
            menus.save,
            menus.fit,
        ]
        if axis.row.isVisible():
            actions += [*axis.transforms.values(), axis.remove]
        self.pick(actions).trigger()

    def export(self):
        menus = self.user.menus
        exports = (
            menus.export_selection,
            menus.export_members,
            menus.export_table,
            *menus.difference_exports,
            menus.export_outlines,
            menus.export_figure,
        )
        self.pick([*exports, menus.export_rows, menus.copy_python, menus.copy_command]).trigger()

    def cancel(self):
        self.method()
        self.user.window.jobs.cancel_foremost()

    def relaunch(self):
        self.method()
        self.user.quit()
        assert not any(thread.isRunning() for thread in self.user.window.findChildren(QThread))
        self.user.launch()
        self.open()

    def check(self):
        """Once all is quiet, the picture and the labels are those of the settings on show."""
        user, document = self.user, self.user.document
        user.presentation.playback.seek(user.presentation.playback.step)
        user.settle()
        if document.result is None or document.stale:
            assert not user.menus.export_rows.isEnabled()
            return
        scene = user.presentation.scene()
        assert (user.shown.result, user.shown.step, user.shown.axes) == (
            scene.result,
            scene.step,
            scene.axes,
        )
        assert (user.shown.z_axis, user.shown.camera) == (scene.z_axis, scene.camera)
        assert document.dataset.table is document.table
        if document.clustering and user.window.series.complete:
            shown = user.window.series.shown.key
            [entry] = [one for one in user.window.series.done if one.part.key == shown]
            assert entry.result.clustered == np.count_nonzero(user.labels >= 0)
        if document.clustering:
            fresh = find_answer(document.table, Edits(document.recipe), Progress()).result
            assert np.array_equal(fresh.clustering.labels, user.labels)


def test_random_use_gives_no_error_hang_or_stale_picture(newcomer, monkeypatch, tmp_path):
    walk = Walk(newcomer, monkeypatch, tmp_path)
    newcomer.drop(walk.files[0])
    for _ in range(ACTIONS):
        walk.step()
        if walk.random.random() < 0.2:
            walk.check()
    walk.check()
