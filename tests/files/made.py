"""Files in the fields' formats, and a loopback server that notes who calls."""

import threading
import warnings
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer

import numpy as np
import pyarrow as pa
import pyogrio
import shapely
from flowio import create_fcs

SPILLOVER = np.array([[1, 0.3], [0.1, 1]])


def write_layer(path, shapes, crs="EPSG:4326", layer=None, encoding=None, **attributes):
    shapes = shapely.points(shapes) if isinstance(shapes, np.ndarray) else shapes
    kinds = {shape.geom_type for shape in shapes if shape}
    with warnings.catch_warnings(action="ignore"):
        pyogrio.write_arrow(
            pa.table({**attributes, "shape": shapely.to_wkb(shapes)}),
            path,
            layer=layer,
            driver={".json": "GeoJSON"}.get(path.suffix),
            geometry_name="shape",
            geometry_type=kinds.pop() if len(kinds) == 1 else "Unknown",
            crs=crs,
            encoding=encoding,
        )
    return path


def fcs(path, true, spill="2,FITC-A,PE-A,1,0.3,0.1,1"):
    observed = np.column_stack([true[:, :3], true[:, 3:] @ SPILLOVER])
    channels, markers = ["Time", "SSC-A", "FSC-A", "FITC-A", "PE-A"], ["", "", "", "CD3", "CD4"]
    with path.open("wb") as file:
        create_fcs(file, observed.ravel().tolist(), channels, markers, {"spillover": spill})
    return path


def gpx(path, places):
    points = "".join(
        f'<trkpt lat="{y}" lon="{x}"><ele>{at}</ele>'
        "<time>2010-12-14T06:17:04+02:00</time></trkpt>\n"
        for at, (x, y) in enumerate(places)
    )
    start = '<?xml version="1.0"?>\n<gpx version="1.1" creator="a"><wpt lat="1" lon="2"/>'
    path.write_text(f"{start}<trk><trkseg>{points}</trkseg></trk></gpx>")
    return path


def kml(path, places):
    kind = '<ExtendedData><Data name="kind"><value>tree</value></Data></ExtendedData>'
    marks = [
        f"<Placemark><name>a</name>{kind}<Point><coordinates>{x},{y},0</coordinates></Point>"
        "</Placemark>\n"
        for x, y in places
    ]
    folders = "".join(
        f"<Folder><name>{name}</name>{''.join(marks[first::2])}</Folder>"
        for first, name in enumerate(("even", "odd"))
    )
    path.write_text(
        f'<kml xmlns="http://www.opengis.net/kml/2.2"><Document>{folders}</Document></kml>'
    )
    return path


@contextmanager
def listening():
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

        do_HEAD = do_GET

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/a.kml", asked
        finally:
            server.shutdown()
            thread.join()
