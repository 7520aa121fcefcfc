"""`gridlens --self-test`: work the window through every method and file format.

Building a bundle runs it to fill the kernel cache, so it reaches every kernel.
"""

import sys
import time
import traceback
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from PySide6.QtCore import QEventLoop
from PySide6.QtWidgets import QApplication

from gridlens.desktop.preferences import Preferences
from gridlens.desktop.window import Window
from gridlens.engine.analysis import analyse
from gridlens.engine.arrays import FloatArray
from gridlens.engine.atomic import scratch_folder
from gridlens.engine.compute.kernel import COMPILATIONS
from gridlens.engine.data.place import search_systems
from gridlens.engine.estimators import DBSCAN, AutoCluster
from gridlens.engine.files.formats import FORMATS, WRITE_SUFFIXES
from gridlens.engine.methods.gecm.method import GecmSettings
from gridlens.engine.methods.grpc.method import GrpcSettings
from gridlens.engine.methods.method import Outcome
from gridlens.engine.methods.registry import BOUNDARY_FINDERS, CLUSTERERS
from gridlens.engine.pipeline import export_labels
from gridlens.engine.precompile import GROUPS, MANY, example_points
from gridlens.engine.render.backdrop.underlay import Underlay

PATIENCE_SECONDS = 600


def self_test() -> int:
    with scratch_folder() as folder:
        test = _SelfTest(folder)
        try:
            for name, check in test.checks():
                try:
                    check()
                except Exception:
                    traceback.print_exc()
                    print(f"Self-test failed: {name}", file=sys.stderr)
                    return 1
                print(f"ok  {name}", flush=True)
        finally:
            test.window.document.history.setClean()
            test.window.close()
    print(f"Self-test passed. Kernels compiled: {COMPILATIONS.started}")
    return 0


def _expect(holds: object, what: str) -> None:
    if not holds:
        raise AssertionError(f"Expected {what}")


class _SelfTest:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._errors: list[BaseException] = []
        self._suffixes_read: set[str] = set()
        self.window = Window(Preferences(folder / "preferences.ini"))
        self.window.jobs.failed.connect(self._errors.append)
        self.window.canvas_area.failed.connect(self._errors.append)
        sys.excepthook = lambda kind, error, _: self._errors.append(error)
        self.window.show()

    def checks(self) -> Iterator[tuple[str, Callable[[], None]]]:
        yield "the window", self._settle
        tables = {
            "flat points": ("x,y", example_points(3_000)),
            "three columns": ("x,y,z", example_points(3_000, 3)),
            "a city": ("longitude,latitude", example_points(3_000) / 10 + (13, 52)),
            "the globe": ("longitude,latitude", example_points(3_000) * (80, 30)),
            "many points and a far one": ("x,y", np.vstack([example_points(MANY), [1e4, 1e4]])),
        }
        for name, (header, values) in tables.items():
            yield f"opening {name}", partial(self._open, name, header, values)
            for key in (*CLUSTERERS, *BOUNDARY_FINDERS):
                yield f"{key} on {name}", partial(self._run, key)
            yield f"inspecting {name}", self._inspect
        yield "Auto's other structures", self._other_structures
        yield "a fine grid with many clusters", self._many_clusters
        yield "lengths and time", self._space_and_time
        yield "a large export", self._export_large
        for suffix in WRITE_SUFFIXES:
            yield f"writing and reading {suffix}", partial(self._round_trip, suffix)
        yield "a projected layer", self._project_layer
        yield "the sciences' formats", self._read_sciences
        yield "the maps' formats", self._read_maps
        yield "every format", self._check_formats
        yield "turning in three dimensions", self._turn
        yield "a wide table", self._wide_table
        yield "figures, outlines and projects", self._publish

    def _settle(self) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.AllEvents)
            if not self.window.busy:
                break
            _expect(time.monotonic() < deadline, "the work to finish")
            time.sleep(0.002)
        if self._errors:
            raise self._errors[0]
        _expect(not self.window.messages.problem, f"no problem: {self.window.messages.problem}")

    def _open(self, name: str, header: str, values: FloatArray) -> None:
        path = self._folder / f"{name}.csv"
        rows = np.column_stack([values, 1 + np.arange(len(values)) % 3])
        np.savetxt(path, rows, "%.6g", ",", header=f"{header},count", comments="")
        self.window.document.history.setClean()
        self.window.opener.open_path(path)
        self._settle()
        dataset = self.window.document.dataset
        _expect(dataset and dataset.points.shown.shape == values.shape, "every row and column")

    def _run(self, key: str) -> None:
        (self.window.clustering if key in CLUSTERERS else self.window.boundary).use(key)
        self._settle()
        result = self.window.document.result
        assert result and result.clustering
        _expect(len(result.clustering.sizes) >= GROUPS, "a cluster for each group")
        _expect(key in CLUSTERERS or (result.boundary and result.boundary.fine.any()), "a boundary")
        self._step_through(result.clustering if key in CLUSTERERS else result.boundary)

    def _step_through(self, outcome: Outcome | None) -> None:
        assert outcome
        presentation = self.window.presentation
        for step in np.linspace(0, outcome.trace.steps - 1, 6).astype(int).tolist():
            presentation.playback.seek(step, outcome)
            presentation.inspection.inspect(step % 3_000)
            self._settle()
            _expect(self.window.timeline.caption.text(), "a caption")
            _expect(presentation.inspection.value, "an explanation")

    def _inspect(self) -> None:
        window, presentation = self.window, self.window.presentation
        table = window.document.table
        assert table
        weights = len(table.names) - 1
        actions: list[Callable[[], object]] = [
            partial(presentation.set_layer, "outlines", True),
            *(partial(presentation.set_colour_by, by) for by in ("density", "boundary")),
            partial(presentation.set_colour_by, weights),
            partial(presentation.set_colour_by, "cluster"),
            window.canvas_area.select_view,
            partial(window.document.tag, 0, name="First"),
            partial(presentation.highlight, 0),
            partial(presentation.zoom_to_cluster.emit, 0),
            partial(presentation.comparing.compare_with, weights),
            partial(presentation.comparing.compare_with, None),
            partial(window.sidebar.open, "clusters"),
            partial(window.document.change, "", weight=weights),
            partial(window.sidebar.open, ""),
        ]
        for action in actions:
            action()
            self._settle()
        _expect(len(window.clusters.model.statistics) > 2, "cluster statistics")

    def _turn(self) -> None:
        window, presentation = self.window, self.window.presentation
        self._open("a cloud", "x,y,z", example_points(3_000, 3))
        presentation.set_three_d(True)
        presentation.set_colour_by("density")
        self._run("gecm")
        self._run("bgn")
        picture = window.canvas_area.canvas.plot.picture
        _expect(picture and picture.composition.projection, "a turned picture")
        window.boundary.use(None)
        self._settle()

    def _other_structures(self) -> None:
        """Spots on a background and the districts of a texture, at both ends of Detail."""
        random = np.random.default_rng(0)
        spots = random.random((20, 2)).repeat(40, axis=0) + random.normal(0, 0.004, (800, 2))
        walk = (random.standard_cauchy((3_000, 1)) * random.normal(size=(3_000, 2))).cumsum(axis=0)
        for values in (np.vstack([spots, random.random((2_000, 2))]), walk):
            counts = [AutoCluster(detail).fit(values).n_clusters_ for detail in (0.1, 0.5, 0.95)]
            _expect(counts[0] < counts[1], "fewer clusters at less detail")

    def _many_clusters(self) -> None:
        for kind in (GecmSettings, GrpcSettings):
            settings = kind(cells=9_000, min_cluster_size=1)
            self.window.document.change("", clustering=settings, boundary=None, weight=None)
            self._settle()
            found = self.window.document.clustering
            _expect(found and len(found.sizes) > 100, "many clusters")

    def _space_and_time(self) -> None:
        bursts = example_points(3_000, 3)
        columns = dict(zip(("lon", "lat", "t [h]"), bursts.T, strict=True))
        lengths = {"dbscan": "eps", "hotspots": "radius", "gecm": "cell_size"}
        for method, name in lengths.items():
            choices: dict[str, Any] = {"time": "t [h]", "time_window": "20 min", name: "30 km"}
            with analyse(columns, method=method, **choices) as found:
                _expect(found.summary()["duration"].max() > 0, f"durations from {method}")
        fitted = DBSCAN(0.2).fit(bursts)
        _expect(np.array_equal(fitted.predict(bursts), fitted.labels_), "the same labels again")

    def _export_large(self) -> None:
        dataset, result = self.window.document.dataset, self.window.document.result
        assert dataset and result
        for path in (self._folder / "large.csv", self._folder / "large.tsv"):
            export_labels(dataset, result, path)
            _expect(path.read_bytes().count(b"\n") == len(dataset.points) + 1, "every row")

    def _round_trip(self, suffix: str) -> None:
        path = self._folder / ("rows.csv.gz" if suffix == ".gz" else f"rows{suffix}")
        with analyse(self._folder / "flat points.csv") as first:
            first.export(path)
            with analyse(path) as second:
                _expect(np.array_equal(first.labels, second.labels), "the same labels again")
        self._suffixes_read.add(suffix)

    def _project_layer(self) -> None:
        path = self._folder / "projected.geojson"
        with analyse(self._folder / "flat points.csv", crs="EPSG:25833") as first:
            first.export(path)
        with analyse(path) as second:
            east = second.dataset.points.shown[0, 0]
            _expect(abs(east - 10.511) < 0.001, "the origin of UTM zone 33")
        _expect(search_systems("25833"), "the list of reference systems")

    def _read_sciences(self) -> None:
        import h5py
        from astropy.table import Table
        from flowio import create_fcs

        values, folder = example_points(300), self._folder / "sciences"
        folder.mkdir()
        table = Table(values, names=("x", "y"), units=("mas", "mas"))
        for suffix, kind in {"fits": "fits", "vot": "votable", "tbl": "ascii.ipac"}.items():
            table.write(folder / f"stars.{suffix}", format=kind)
        with h5py.File(folder / "molecules.h5", "w") as file:
            file["locs"] = table.as_array()
        with (folder / "cells.fcs").open("wb") as events:
            create_fcs(events, values.ravel().tolist(), ["FSC-A", "SSC-A"])
        np.save(folder / "array.npy", values)
        self._read_each(list(folder.iterdir()), values)

    def _read_maps(self) -> None:
        import shapely
        from pyogrio.raw import write

        values, folder = example_points(300) + np.array([13, 52]), self._folder / "maps"
        folder.mkdir()
        places = shapely.to_wkb(shapely.points(values))
        paths = [folder / f"places.{suffix}" for suffix in ("shp", "kml", "gpx")]
        write(paths[0], places, [], [], geometry_type="Point", crs="EPSG:4326")
        marks = (
            f"<Placemark><Point><coordinates>{x},{y}</coordinates></Point></Placemark>"
            for x, y in values
        )
        paths[1].write_text(f"<kml><Document>{''.join(marks)}</Document></kml>")
        stops = "".join(f'<wpt lon="{x}" lat="{y}"/>' for x, y in values)
        paths[2].write_text(f'<gpx version="1.1">{stops}</gpx>')
        self._read_each(paths, values)

    def _read_each(self, paths: list[Path], values: FloatArray) -> None:
        for path in paths:
            with analyse(path) as found:
                shown = found.dataset.points.shown
                _expect(np.allclose(shown, values, atol=1e-6), f"the points of {path.name}")
            self._suffixes_read.add(path.suffix)

    def _check_formats(self) -> None:
        for one in FORMATS:
            _expect(self._suffixes_read.intersection(one.reads), f"a check of {one.title}")

    def _wide_table(self) -> None:
        with analyse(example_points(3_000, 9), columns=list(range(9))) as found:
            _expect(found.map.shape == (3_000, 2), "a map of the rows")
            _expect(found.labels.max() + 1 >= GROUPS, "a cluster for each group")
            found.save_heat_map(self._folder / "heat map.png")

    def _publish(self) -> None:
        from gridlens.engine.render.animation import save_animation
        from gridlens.engine.render.scene import Scene

        out = self._folder / "out"
        out.mkdir()
        with analyse(self._folder / "a city.csv", method="grpc") as found:
            for suffix in ("png", "svg", "pdf"):
                found.save_figure(out / f"figure.{suffix}", (400, 300))
            for suffix in ("gif", "webp"):
                save_animation(Scene(found.result), out / f"steps.{suffix}", size=(400, 300))
            found.export_outlines(out / "outlines.geojson")
            found.export_summary(out / "clusters.csv")
            found.save_project(out / "work.gridlens")
            with analyse(out / "work.gridlens") as again:
                _expect(np.array_equal(found.labels, again.labels), "the project's labels")
        _expect(sum(file.stat().st_size > 0 for file in out.iterdir()) == 8, "eight files")
        self._draw_a_map(out)

    def _draw_a_map(self, out: Path) -> None:
        """Two specks on either side of the Channel, over coasts, a layer and an image."""
        places = np.random.default_rng(0).uniform(0, 0.01, (400, 2)) + [(0, 51), (2, 49)] * 200
        beneath = Underlay(path=str(out / "figure.png"), extent=(0, 1, 49, 50))
        choices: dict[str, Any] = {"geographic": True, "method": "dbscan", "eps": "5 km"}
        with analyse(places, **choices) as found:
            found.export_outlines(out / "specks.geojson")
        with analyse(places, underlay=[beneath, out / "specks.geojson"], **choices) as found:
            for suffix in ("png", "svg"):
                found.save_figure(out / f"map.{suffix}", width=89, numbers=True)
            _expect("GridLens" in found.methods_paragraph(), "the methods paragraph")
        _expect('id="coasts' in (out / "map.svg").read_text("utf-8"), "coastlines")
