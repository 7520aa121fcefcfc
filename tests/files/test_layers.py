"""GIS layers in and out, on files made here."""

import json
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pyproj
import pytest
import shapely
from analysis.labelled import blobs, ring, write_csv
from files.made import gpx, kml, listening, write_layer

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.data.place import UnknownSystem
from gridlens.engine.files.read import read_table
from gridlens.engine.recipe import as_command, as_python

DEGREES = blobs() / 500 + (13.35, 52.48)
METRES = np.column_stack(pyproj.Proj("EPSG:25833")(*DEGREES.T))
BERLIN = shapely.box(13.09, 52.33, 13.77, 52.68)
LINE = shapely.LineString([(0, 0), (1, 1)])
GRPC = {"method": "grpc", "cells": 20}


def shapes_in(path):
    about, data = pyogrio.read_arrow(path)
    return about["crs"], shapely.from_wkb(data.columns[-1].to_numpy())


@pytest.fixture
def utm(tmp_path):
    rows = [(f"00{at}", *place, "Süd") for at, place in enumerate(METRES.round(2).tolist())]
    return write_csv(tmp_path / "utm.csv", "fid,easting,northing,geom", rows)


@pytest.mark.parametrize("suffix", [".geojson", ".json", ".gpkg", ".shp"])
def test_points_come_with_their_properties(tmp_path, suffix):
    names = [f"Süd {at}" for at in range(len(DEGREES))]
    with analyse(write_layer(tmp_path / f"a{suffix}", DEGREES, name=names)) as found:
        table = found.dataset.table
        assert found.choices["geographic"] and table.names == ("name", "longitude", "latitude")
        assert table.cells([7]) == [["Süd 7", *map(pytest.approx, DEGREES[7])]]


def test_a_zipped_shapefile_keeps_its_feet_and_lands_in_arizona(tmp_path):
    feet = blobs() * 100 + (727_000, 874_000)
    feet[0] = pyproj.Proj("EPSG:2223")(-111.82519, 33.40727)
    write_layer(tmp_path / "crimes.shp", feet, "EPSG:2223", x=np.arange(len(feet)) * 1.5)
    write_layer(tmp_path / "roads.shp", [LINE] * 2000, "EPSG:2223", n=range(2000))
    with zipfile.ZipFile(tmp_path / "all.zip", "w") as archive:
        for part in tmp_path.glob("*.[sdp]??"):
            archive.write(part, f"folder/{part.name}")
    with analyse(tmp_path / "all.zip", **GRPC) as found:
        assert found.dataset.names == ("x [ft]", "y [ft]") and "roads" in found.notices[0]
        found.export(tmp_path / "out.geojson")
    first = shapes_in(tmp_path / "out.geojson")[1][0]
    assert (first.x, first.y) == pytest.approx((-111.82519, 33.40727), abs=3e-5)


def test_a_shapefile_depends_on_its_companions(tmp_path):
    path = write_layer(tmp_path / "a.shp", DEGREES, n=range(len(DEGREES)))
    with analyse(path, **GRPC) as found:
        found.save_project(tmp_path / "a.gridlens")
    write_layer(path, DEGREES, n=range(1, len(DEGREES) + 1))
    with pytest.raises(GridLensError, match="has changed"):
        analyse(tmp_path / "a.gridlens")
    dbf = path.with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes()[:-200])
    with pytest.raises(GridLensError, match="cut short"):
        read_table(path)
    dbf.unlink()
    with pytest.raises(GridLensError, match=r"needs its \.dbf"):
        read_table(path)


def test_a_shapefile_that_names_no_encoding_is_read_all_the_same(tmp_path):
    names = ["Улица Большая Никитская", "Новый проспект", "Красная площадь"] * 10
    path = write_layer(tmp_path / "a.shp", DEGREES[:30], encoding="cp1251", name=names)
    path.with_suffix(".cpg").unlink()
    assert read_table(path).rows([0])[0][0] == names[0]


def test_the_layer_is_a_choice_that_projects_and_commands_keep(tmp_path):
    path = tmp_path / "a.gpkg"
    write_layer(path, [LINE] * 900, layer="roads")
    write_layer(path, DEGREES[:400], layer="few")
    write_layer(path, METRES, "EPSG:25833", layer="many")
    assert read_table(path).given.layer == "many"
    with analyse(path, layer="few", **GRPC) as found:
        found.save_project(tmp_path / "a.gridlens")
        assert "--layer few" in as_command(found.dataset, found.result).replace("'", "")
        with pytest.raises(GridLensError, match="would lose its layers"):
            found.export(path, overwrite_source=True)
    with analyse(tmp_path / "a.gridlens") as again:
        assert len(again.labels) == 400
    with pytest.raises(GridLensError, match=r"only lines or polygons \(900"):
        analyse(path, layer="roads")
    with pytest.raises(GridLensError, match="It has: many, few, roads"):
        analyse(path, layer="other")


def test_a_damaged_page_of_a_geopackage_loses_no_rows_in_silence(tmp_path):
    path = write_layer(
        tmp_path / "a.gpkg", DEGREES, name=[f"row {at}" for at in range(len(DEGREES))]
    )
    data = bytearray(path.read_bytes())
    data[data.index(b"row 400") // 4096 * 4096] = 0xFF
    path.write_bytes(data)
    with pytest.raises(GridLensError, match="is damaged"):
        read_table(path)


def test_other_shapes_among_points_keep_their_rows(tmp_path):
    shapes = [*shapely.points(DEGREES), LINE, None, shapely.multipoints(DEGREES[:2])]
    with analyse(write_layer(tmp_path / "a.geojson", shapes, n=range(len(shapes)))) as found:
        assert (found.labels[-4:] == -2).tolist() == [True, True, False, False]
        assert "Lines and polygons" in found.notices[0] and "multipoint" in found.notices[1]


def test_geojson_in_pixels_or_in_utf_16_is_read_for_what_it_is(tmp_path):
    path = write_layer(tmp_path / "a.geojson", blobs() * 20)
    path.write_bytes(path.read_text().encode("utf-16"))
    with analyse(path, **GRPC) as found:
        assert found.dataset.names == ("x", "y") and not found.choices["geographic"]


def test_a_track_has_its_time_and_elevation(tmp_path):
    with analyse(gpx(tmp_path / "a.gpx", DEGREES)) as found:
        table = found.dataset.table
        assert found.choices["geographic"] and len(found.labels) == len(DEGREES)
        [row] = table.cells([3])
        assert (
            row[table.column("ele")] == 3
            and str(row[table.column("time")]) == "2010-12-14 04:17:04+00:00"
        )


@pytest.mark.parametrize("zipped", [False, True])
def test_every_folder_of_a_kml_is_read(tmp_path, zipped):
    path = kml(tmp_path / "a.kml", DEGREES)
    if zipped:
        with zipfile.ZipFile(tmp_path / "a.kmz", "w") as archive:
            archive.write(path, "doc.kml")
        path = tmp_path / "a.kmz"
    with analyse(path, **GRPC) as found:
        assert found.dataset.table.names == ("Name", "kind", "folder", "longitude", "latitude")
        assert len(found.labels) == len(DEGREES)
    with analyse(path, layer="odd", **GRPC) as found:
        assert len(found.labels) == len(DEGREES) // 2


def test_geoparquet_keeps_its_system_through_an_export(tmp_path):
    column = {"encoding": "WKB", "crs": pyproj.CRS(25833).to_json_dict()}
    about = {"geo": json.dumps({"primary_column": "g", "columns": {"g": column}})}
    data = pa.table({"g": shapely.to_wkb(shapely.points(METRES))}, metadata=about)
    pq.write_table(data, tmp_path / "a.parquet")
    with analyse(tmp_path / "a.parquet", **GRPC) as found:
        found.export(tmp_path / "b.parquet")
    again = read_table(tmp_path / "b.parquet")
    assert again.names == ("x [m]", "y [m]", "cluster") and "33N" in again.description
    assert np.array_equal(again.numbers(again.position), METRES)


@pytest.mark.parametrize("output", ["out", "outlines"])
@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
def test_projected_coordinates_land_in_berlin_or_are_asked_about(utm, output, suffix, capsys):
    path = utm.with_name(f"layer{suffix}")
    words = [str(utm), "--method", "grpc", f"--{output}", str(path)]
    assert main(words) == 1 and "--crs" in capsys.readouterr().err and not path.exists()
    assert main([*words, "--crs", "EPSG:25833"]) == 0
    crs, shapes = shapes_in(path)
    assert crs == ("EPSG:25833" if suffix == ".gpkg" else "EPSG:4326")
    convert = pyproj.Transformer.from_crs(crs, 4326, always_xy=True).transform
    assert BERLIN.contains(shapely.transform(shapes, convert, interleaved=False)).all()
    if ogrinfo := shutil.which("ogrinfo"):
        told = subprocess.run([ogrinfo, "-al", "-so", path], capture_output=True, text=True)
        assert f"Feature Count: {len(shapes)}" in told.stdout and not told.stderr


@pytest.mark.parametrize("suffix", [".geojson", ".gpkg"])
def test_a_layer_holds_every_attribute_and_every_row(utm, suffix):
    utm.write_text(
        utm.read_text("utf-8") + "008,-9999,-9999,\n" * 5 + "009,,,\n" + "010,390000,5820000,=A1\n",
        "utf-8",
    )
    with analyse(utm, crs="EPSG:25833", **GRPC) as found:
        found.export(utm.with_suffix(suffix))
        data = pyogrio.read_arrow(utm.with_suffix(suffix))[1].to_pylist()
        assert [row["cluster"] for row in data] == [None if n == -2 else n for n in found.labels]
    assert (data[7]["fid"], data[7]["geom"], data[-1]["geom"]) == ("007", "Süd", "=A1")
    assert shapes_in(utm.with_suffix(suffix))[1][-3:-1].tolist() == [None, None]


def test_every_type_of_column_can_go_into_a_layer(tmp_path):
    count = len(DEGREES)
    odd = {
        "big": np.full(count, 2**63 + 1, np.uint64),
        "when": np.full(count, "2020-01-02T03:04:05", "M8[ns]"),
        "long": np.full(count, 90, "m8[s]"),
        "list": [[1, 2]] * count,
        "none": pa.nulls(count),
        "nan": np.full(count, np.nan, np.float32),
    }
    with analyse(pa.table({"lon": DEGREES[:, 0], "lat": DEGREES[:, 1], **odd}), **GRPC) as found:
        for name in ("a.gpkg", "a.geojson"):
            found.export(tmp_path / name)
            table = read_table(tmp_path / name)
            assert table.names == ("lon", "lat", *odd, "cluster") and table.position == (0, 1)
            cells = [cell[:19] for cell in table.rows([0])[0][2:5]]
            assert cells == [str(2**63 + 1), "2020-01-02 03:04:05", "0:01:30"]


@pytest.mark.parametrize("names", [("lon", "lat"), ("ra", "dec")])
def test_points_counted_to_360_lie_in_their_outlines(tmp_path, names):
    with analyse(dict(zip(names, (blobs() + np.array([300, 0])).T, strict=True)), **GRPC) as found:
        found.export(tmp_path / "points.gpkg")
        found.export_outlines(tmp_path / "zones.gpkg")
        crs, points = shapes_in(tmp_path / "points.gpkg")
        zones = shapes_in(tmp_path / "zones.gpkg")[1]
        assert zones[0].intersects(points[found.labels == 0]).all()
    assert (crs == "EPSG:4326") == (names[0] == "lon")


def test_points_on_no_map_claim_no_degrees(tmp_path, utm):
    cells = write_csv(tmp_path / "cells.csv", "x [nm],y [nm]", blobs() * 1000)
    for source, crs in ((cells, None), (utm, "none")):
        with analyse(source, crs=crs, **GRPC) as found:
            found.export_outlines(tmp_path / "a.geojson")
        assert "4326" not in shapes_in(tmp_path / "a.geojson")[0]
    with analyse(utm, crs="EPSG:4326", **GRPC) as found, pytest.raises(UnknownSystem):
        found.export(tmp_path / "a.gpkg")
    with pytest.raises(GridLensError, match="not the reference system"):
        analyse(utm, crs="EPSG:1")


@pytest.mark.parametrize(
    ("crs", "centre", "inside"),
    [("EPSG:3031", (0, 0), (50, -89.9)), ("EPSG:32660", (834_000, 0), (-179.9, 0))],
)
def test_projected_outlines_reach_over_a_pole_and_the_date_line(tmp_path, crs, centre, inside):
    places = ring(2000, 0, np.random.default_rng(0)) * 200_000 + centre
    with analyse({"x": places[:, 0], "y": places[:, 1]}, crs=crs, method="grpc", cells=4) as found:
        found.export_outlines(tmp_path / "a.geojson")
    [shape] = shapes_in(tmp_path / "a.geojson")[1]
    assert shape.is_valid and shapely.box(-180, -90, 180, 90).covers(shape)
    assert shapely.intersects_xy(shape, *inside) and not shapely.intersects_xy(shape, 0, 0)


def test_layer_options_are_saved_and_copied_and_change_no_label(utm):
    project = utm.with_suffix(".gridlens")
    with analyse(utm, fill_holes=True, **GRPC) as found:
        found.save_project(project)
    with analyse(project, crs="EPSG:25833") as again:
        assert again.project.saved and again.choices["fill_holes"]
        job = (again.dataset, again.result, None, again.membership, again.project.layer_options)
        assert "--crs EPSG:25833 --fill-holes" in as_command(*job).replace('"', "")
        assert "crs='EPSG:25833'" in as_python(*job)


def test_no_layer_makes_gdal_look_elsewhere(tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    drivers = pyogrio.list_drivers()
    layer = json.loads(write_layer(tmp_path / "a.geojson", DEGREES[:5]).read_text())
    path = tmp_path / "b"
    with listening() as (address, asked):
        path.write_text(
            json.dumps(layer | {"crs": {"type": "link", "properties": {"href": address}}})
        )
        with pytest.raises(GridLensError, match="does not follow"):
            read_table(path)
        path.write_text(
            json.dumps(layer | {"crs": {"type": "name", "properties": {"name": address}}})
        )
        assert read_table(path).row_count == 5
        link = f"<NetworkLink><Link><href>{address}</href></Link></NetworkLink><Folder>"
        text = kml(path, DEGREES[:6]).read_text().replace("<Folder>", link, 1)
        path.write_text(text.replace("<Point>", f"<styleUrl>{address}#a</styleUrl><Point>"))
        assert read_table(path).row_count == 6
        source = f"<SrcDataSource>{address}</SrcDataSource>"
        path.write_text(
            f'<OGRVRTDataSource><OGRVRTLayer name="a">{source}</OGRVRTLayer></OGRVRTDataSource>'
        )
        with pytest.raises(GridLensError, match="XML format"):
            read_table(path)
        assert not asked
    with closing(sqlite3.connect(write_layer(tmp_path / "a.gpkg", DEGREES[:5]))) as database:
        database.executescript(
            "PRAGMA writable_schema = ON; INSERT INTO sqlite_master VALUES"
            "('table', 'v', 'v', 0, 'CREATE VIRTUAL TABLE v USING VirtualOGR(''a.geojson'')')"
        )
    with pytest.raises(GridLensError, match="does not follow"):
        read_table(tmp_path / "a.gpkg")
    assert pyogrio.list_drivers() == drivers


def test_only_the_listed_drivers_are_on_while_a_layer_is_read():
    from gridlens.engine.files.gis.guards import DRIVERS, only_our_drivers

    with only_our_drivers():
        assert pyogrio.list_drivers().keys() <= DRIVERS
    assert "CSV" in pyogrio.list_drivers()


def test_a_kml_keeps_the_order_and_the_names_of_a_thousand_folders(tmp_path):
    names = ['a "b"', "c\\", "d\\'e", "f.g", *(f"folder {at}" for at in range(1000))]
    mark = "<Placemark><Point><coordinates>7,{}</coordinates></Point></Placemark>"
    folders = (
        f"<Folder><name>{n}</name>{mark.format(at / 50)}</Folder>" for at, n in enumerate(names)
    )
    path = tmp_path / "a.kml"
    path.write_text(f"<kml><Document>{''.join(folders)}</Document></kml>")
    table = read_table(path)
    assert table.names == ("folder", "longitude", "latitude")
    assert [row[0] for row in table.rows(range(len(names)))] == names
    assert table.numbers([2])[:, 0].tolist() == [at / 50 for at in range(len(names))]
