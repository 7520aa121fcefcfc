import gc
import subprocess
import sys
import time
from dataclasses import replace
from functools import partial
from itertools import pairwise

import numpy as np

from gridlens.engine import AutoCluster
from gridlens.engine.results.corrections import parse_correction
from timing import best_time, duration, points, workload, workload_file

FRAMES = 20
HEARTBEAT_MS = 10  # the least stall that shows; a quicker beat would take time from the workers
LAUNCH = """
import os, sys
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication
from gridlens.desktop.app import main

def first_paint(_):
    while not any(window.isExposed() for window in QApplication.allWindows()):
        QApplication.processEvents()
    QApplication.processEvents()
    os._exit(0)

QApplication.exec = first_paint
main([])
"""


def launch(sizes, folder):
    """From starting the process to the painted window."""
    job = partial(subprocess.run, [sys.executable, "-c", LAUNCH], check=True)
    yield "Launch", "Time", duration(best_time(job, 5))


def features(sizes, folder):
    """The window: the time until the picture is up to date, and in brackets the longest stall."""
    from PySide6.QtWidgets import QApplication

    from gridlens.desktop.app import SWITCH_SECONDS

    application = QApplication.instance() or QApplication([])
    application.setStyle("Fusion")
    sys.setswitchinterval(SWITCH_SECONDS)
    for count in (min(sizes), *sizes):  # the first round loads the kernels, and is overwritten
        trial = _Trial(folder)
        gc.freeze()
        for name, cell in trial.run(workload_file(count, folder)):
            yield name, points(count), cell
        size = trial.canvas.plot.area_size()
        trial.close()
        for name, cell in _datashader(count, size):
            yield name, points(count), cell


def turning(sizes, folder):
    """The window in 3-D: for each frame of a drag, the processor time of all threads together."""
    from PySide6.QtWidgets import QApplication

    application = QApplication.instance() or QApplication([])
    application.setStyle("Fusion")
    for count in sizes:
        flat = np.asarray(workload(count))
        heights = np.sin(flat[:, 0]) + np.cos(flat[:, 1])
        heights += np.random.default_rng(0).normal(0, 0.1, count)
        np.save(path := folder / "cloud.npy", np.column_stack([flat, heights]))
        trial = _Trial(folder)
        for name, seconds in trial.turn(path):
            yield name, points(count), duration(seconds)
        trial.close()


def _datashader(count, size):
    """Aggregate and shade the same points, on a canvas of the same size."""
    import datashader
    import pandas
    from datashader.transfer_functions import shade

    table = pandas.DataFrame(workload(count), columns=["x", "y"])
    table["cluster"] = pandas.Categorical(AutoCluster().fit_predict(table))
    canvas = datashader.Canvas(*size, *((table[axis].min(), table[axis].max()) for axis in "xy"))
    colours = ["red", "green", "blue"] * len(table["cluster"].cat.categories)
    counts, by_cluster = datashader.count(), datashader.by("cluster")
    for name, kind in (("counts alone", counts), ("coloured by cluster", by_cluster)):
        job = partial(canvas.points, table, "x", "y", kind)
        took = best_time(lambda job=job: shade(job(), color_key=colours))
        yield f"Datashader, per frame, {name}", duration(took)


class _Trial:
    def __init__(self, folder):
        from gridlens.desktop.dialogs import questions
        from gridlens.desktop.dialogs.figure import FigureDialog
        from gridlens.desktop.preferences import Preferences
        from gridlens.desktop.window import Window

        questions.file_to_save = lambda _, title, name, types: folder / f"out{name.suffix}"
        FigureDialog.exec = lambda dialog: dialog.accept() or True
        questions.ask_size = lambda _, title, usual: usual
        (folder / "preferences.ini").unlink(missing_ok=True)
        self.window = Window(Preferences(folder / "preferences.ini"))
        self.canvas, self.document = self.window.canvas_area.canvas, self.window.document
        self.window.resize(1280, 800)
        self.window.show()
        self.wait(lambda: None)

    def close(self):
        self.document.history.setClean()
        self.window.close()

    def wait(self, action, done=None):
        """The time until the window is quiet, and the longest gap between turns of its loop."""
        from PySide6.QtCore import QAbstractEventDispatcher, QEventLoop, Qt, QTimer

        loop, ticks = QEventLoop(), [time.perf_counter()]

        def tick():
            ticks.append(time.perf_counter())
            if done() if done else self.up_to_date():
                loop.quit()

        heartbeat = QTimer(interval=HEARTBEAT_MS, timerType=Qt.TimerType.PreciseTimer)
        idle = QAbstractEventDispatcher.instance().aboutToBlock
        action()
        heartbeat.start()
        idle.connect(tick)
        loop.exec()
        idle.disconnect(tick)
        QAbstractEventDispatcher.instance().processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
        ticks.append(time.perf_counter())  # the last paint counts
        assert not self.window.report, self.window.report.report.toPlainText()
        assert not self.window.messages.problem, self.window.messages.problem
        return ticks[-1] - ticks[0], max(b - a for a, b in pairwise(ticks))

    def up_to_date(self):
        """Levels and steadiness follow the picture, and compete with whatever is timed next."""
        window = self.window
        drawing = any(one.busy for one in window.canvas_area.canvases)
        return not drawing and len(window.jobs.busy) == window.assessment.running

    def once(self, action):
        took, stall = self.wait(action)
        return f"{duration(took)} ({1000 * stall:.0f})"

    def each(self, action, count=FRAMES):
        """The mean over several frames."""
        times, stalls = zip(*(self.wait(partial(action, at)) for at in range(count)), strict=True)
        return f"{duration(sum(times) / count)} ({1000 * max(stalls):.0f})"

    def tune(self, **settings):
        self.document.change("", clustering=replace(self.document.recipe.clustering, **settings))

    def move_line(self, at):
        self.tune(levels=None, thresholds=1.1 * self.document.clustering.thresholds[0])

    def run(self, path):
        window, canvas = self.window, self.canvas
        presentation, playback = window.presentation, window.presentation.playback
        yield "Open, cluster and draw", self.once(partial(window.opener.open_path, path))
        home = canvas.view()
        middle = f"{self.document.dataset.points.shown[:1000, 0].mean():.6g}"
        yield "Pan, per frame", self.each(lambda at: canvas.set_view(home.moved(at / 500, 0)))
        yield "Zoom, per frame", self.each(lambda at: canvas.set_view(home.scaled(0.85**at)))
        self.wait(canvas.fit)
        yield "Hover", self.each(partial(self.point, False), 8)
        yield "Auto's slider", self.each(lambda at: self.tune(detail=0.3 + at / 10), 4)
        self.wait(lambda: self.tune(detail=0.5))
        yield "Cluster table, every column", self.once(partial(window.sidebar.open, "clusters"))
        yield "Heat map", self.once(partial(window.sidebar.open, "heat"))
        self.wait(partial(window.sidebar.open, "point"))
        yield "Outlines", self.once(partial(presentation.set_layer, "outlines", True))
        self.wait(partial(presentation.set_layer, "outlines", False))
        yield "Colour by density", self.once(partial(presentation.set_colour_by, "density"))
        yield "Colour by a column", self.once(partial(presentation.set_colour_by, 0))
        self.wait(partial(presentation.set_colour_by, "cluster"))
        yield "Select everything", self.once(window.canvas_area.select_view)
        self.wait(window.menus.deselect.trigger)
        self.wait(partial(window.sidebar.open, "filter"))
        yield "A filter's histogram", self.once(partial(window.filters.show_column, 0))
        yield "Filter the rows", self.once(partial(window.filters.picker.picked.emit, middle, ""))
        self.wait(self.document.use_all_rows)
        self.wait(partial(window.sidebar.open, "point"))
        yield "Pin and compare", self.once(presentation.comparing.pin)
        self.wait(partial(presentation.comparing.compare_with, None))
        yield from self.edit()
        yield "Export the rows", self.once(window.exporter.rows)
        yield "Export a figure", self.once(window.exporter.figure)
        methods = {"GECM": "gecm", "GRPC": "grpc", "DBSCAN": "dbscan", "Hot spots": "hotspots"}
        methods |= {"Auto": "auto", "BGN": "bgn", "Robust": "robust"}
        for title, key in methods.items():
            panel = window.boundary if key in ("bgn", "robust") else window.clustering
            self.wait(partial(window.sidebar.open, ""))
            yield f"Switch to {title}", self.once(partial(panel.use, key))
            outcome = self.document.result.outcomes[-1]

            def scrub(at, outcome=outcome):
                playback.seek(outcome.trace.steps * (at + 1) // FRAMES, outcome)

            yield f"Scrub {title}, first frame", self.once(partial(scrub, FRAMES // 2))
            yield f"Scrub {title}, per frame", self.each(scrub)
            self.wait(partial(window.sidebar.open, "point"))
            yield f'Click, until "Why?" answers, {title}', self.ask_why()
            self.wait(window.menus.deselect.trigger)
            if key == "grpc":
                yield "Move a GRPC line", self.each(self.move_line, 4)
        self.wait(partial(window.boundary.use, None))
        yield "Cancel, at its slowest", duration(max(self.cancel()))

    def turn(self, path):
        window, shown = self.window, self.window.presentation

        def frame():
            start = time.process_time()
            self.wait(partial(self.canvas.turned.emit, shown.camera.turned(4, 0, np.zeros(3))))
            return time.process_time() - start

        def usual():
            self.wait(lambda: None, lambda: not window.busy)
            return np.median([frame() for _ in range(2 * FRAMES)])

        self.wait(partial(window.opener.open_path, path))
        self.document.change("", columns=(0, 1, 2))
        self.wait(partial(window.clustering.use, "gecm"))
        self.wait(partial(shown.set_three_d, True))
        yield "Turn", usual()
        self.wait(partial(shown.set_layer, "numbers", True))
        yield "Turn, with cluster numbers", usual()
        self.wait(partial(shown.set_layer, "numbers", False))
        self.wait(partial(shown.playback.seek, shown.playback.last // 2))
        yield "Turn, halfway through GECM", usual()
        self.wait(partial(window.boundary.use, "bgn"))
        yield "Turn, with BGN's boundary", usual()

    def edit(self):
        window, document = self.window, self.document
        start, (x0, x1, y0, y1) = document.history.index(), self.canvas.view()
        edits = {
            "Merge two clusters": "merge 0 1",
            "Split a cluster": "split 0",
            "Move half the points": f"move to new within #1 #2 {x0},{y0} {(x0 + x1) / 2},{y1}",
            "Cluster inside a cluster": "inside 0",
        }
        self.wait(partial(document.tag, 0, name="Named"))
        for title, text in edits.items():
            yield title, self.once(partial(document.correct, parse_correction(text)))
        yield "Undo an edit", self.once(document.history.undo)
        self.wait(window.saver.save_as)
        project = document.project_path
        yield "Apply a project", self.once(partial(window.corrector.apply_project, project))
        self.wait(partial(document.history.setIndex, start))

    def ask_why(self):
        inspection, times, stalls = self.window.presentation.inspection, [], []
        for at in range(8):
            self.wait(partial(inspection.inspect, None))
            took, stall = self.wait(partial(self.point, True, at), lambda: inspection.value)
            times.append(took)
            stalls += [stall, self.wait(lambda: None)[1]]
        return f"{duration(sum(times) / len(times))} ({1000 * max(stalls):.0f})"

    def point(self, click, at):
        """Put the pointer on a point."""
        from PySide6.QtCore import QPointF, Qt
        from PySide6.QtGui import QMouseEvent
        from PySide6.QtTest import QTest
        from PySide6.QtWidgets import QApplication

        plot, (x0, x1, y0, y1) = self.canvas.plot, self.canvas.view()
        some = self.document.dataset.points.shown[:1000]
        spot = plot.to_pixel(*some[((some > (x0, y0)) & (some < (x1, y1))).all(axis=1)][at])
        if click:
            QTest.mouseClick(plot.viewport(), Qt.MouseButton.LeftButton, pos=spot.toPoint())
        else:
            still = Qt.MouseButton.NoButton, Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
            move = QMouseEvent(QMouseEvent.Type.MouseMove, spot, QPointF(spot), *still)
            QApplication.sendEvent(plot.viewport(), move)

    def cancel(self):
        """Interrupt several kinds of work, at several moments."""
        window = self.window
        jobs = [window.opener.reload, window.exporter.rows, window.exporter.cluster_table]
        jobs += [partial(window.clustering.use, key) for key in ("gecm", "grpc")]
        jobs.append(partial(window.boundary.use, "robust"))
        for job in jobs:
            for delay in (0.02, 0.15, 0.4):
                until = time.perf_counter() + delay
                self.wait(job, lambda until=until: time.perf_counter() > until)
                if runner := window.jobs.foremost:
                    yield self.wait(runner.cancel, lambda runner=runner: not runner.busy)[0]
                self.wait(lambda: (window.clustering.use("auto"), window.boundary.use(None)))
