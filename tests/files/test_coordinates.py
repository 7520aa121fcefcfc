"""Positions as people save them: the files in coordinates/, and others of each kind."""

import json
import shlex
from pathlib import Path

import numpy as np
import pyarrow.parquet as pq
import pytest

from gridlens.engine import GridLensError, analyse
from gridlens.engine.batch.command import main
from gridlens.engine.data.geometry import Geometry
from gridlens.engine.files.guess import guess_coordinates
from gridlens.engine.files.options import Ambiguous, ReadOptions
from gridlens.engine.files.read import preview, read_table, table_from_columns, table_from_text
from gridlens.engine.pipeline import prepare
from gridlens.engine.recipe import Recipe, as_command

FILES = Path(__file__).parent / "coordinates"
RANDOM = np.random.default_rng(0)
LON, LAT = np.round(RANDOM.normal((7.1, 50.9), 0.05, (60, 2)), 5).T
A, B = np.round(RANDOM.normal(50, 9, (2, 60)), 1)


def dataset_of(source, **geometry):
    table = read_table(FILES / source) if isinstance(source, str) else source
    return prepare(table, Recipe(geometry=Geometry(**geometry)))


def written(header, row, *columns):
    return table_from_text(
        "\n".join([header, *map(row.format, *columns, strict=False)]) + "\n", "table"
    )


def said(dataset):
    return " ".join(one.text for one in (*dataset.table.notices, *dataset.notices))


@pytest.mark.parametrize(
    ("file", "names", "first", "notice"),
    [
        ("laengengrad.csv", "Längengrad,Breitengrad", (7.00273, 50.88767), ""),
        ("regionprops.csv", "centroid-0,centroid-1", (30.75, 59.96), ""),
        ("napari_points.csv", "axis-0,axis-1,axis-2", (21.47, 30.75, 59.96), ""),
        ("row_names.csv", "FSC.A,SSC.A", (612, 650), "are a guess"),
        ("two_floors.pts", "column 1,column 2,column 3", (2.464, 2.726, 5.997), ""),
        ("two_floors.ply", "x,y,z", (2.464, 2.726, 5.997), ""),
        ("mesh.ply", "x,y,z", (0.73, 0.96, 0.45), ""),
        ("ipac.tbl", "ra,dec", (149.23866, 21.17162), ""),
        ("wkt.csv", "geometry longitude,geometry latitude", (7.00273, 50.88767), ""),
        ("latlon_cell.csv", "Location longitude,Location latitude", (7.00273, 50.88767), ""),
        ("swapped.csv", "lat,lon", (-121.98657, 37.39823), "names are swapped"),
        ("lonW.csv", "Longitude (W),Latitude (N)", (-121.98657, 37.39823), "counts westwards"),
        ("ns.csv", "E,N", (392020, 5819989), ""),
        ("xyz_deg.csv", "x,y,z", (-121.98657, 37.39823, 361.6), "“z” is in other units"),
        ("dms_suffix.csv", "longitude,latitude", (-0.47781, -0.3712), ""),
        ("dms_degmin.csv", "longitude,latitude", (-0.4778, -0.3712), ""),
        ("vizier_sexagesimal.tsv", "RAJ2000,DEJ2000", (149.23875, 21.171611), ""),
        ("vizier_two_tables.tsv", "_RAJ2000,_DEJ2000", (149.2387, 21.1716), "starts on line 46"),
        ("gbif_odd_quote.tsv", "decimalLongitude,decimalLatitude", (7.00273, 50.88767), ""),
    ],
)
def test_the_right_columns_are_found(file, names, first, notice):
    dataset = dataset_of(file)
    assert ",".join(dataset.names) == names
    assert dataset.points.shown[0] == pytest.approx(first, abs=1e-6)
    assert notice in said(dataset) if notice else not said(dataset)
    assert dataset.skipped == 0


@pytest.mark.parametrize(
    ("file", "rows"), [("mesh.ply", 6), ("vizier_two_tables.tsv", 40), ("gbif_odd_quote.tsv", 60)]
)
def test_the_rows_are_those_of_the_table(file, rows):
    assert read_table(FILES / file).row_count == rows


@pytest.mark.parametrize(
    "file",
    [
        "wkt.csv",
        "swapped.csv",
        "lonW.csv",
        "xyz_deg.csv",
        "ph_x.csv",
        "two_floors.ply",
        "vizier_two_tables.tsv",
    ],
)
def test_a_project_and_the_copied_command_give_the_same_labels(file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with analyse(FILES / file) as first:
        first.save_project("a.gridlens")
        first.export("first.csv")
        assert main(shlex.split(as_command(first.dataset, first.result))[1:]) == 0
        with analyse("a.gridlens", rerun=True) as again:
            assert np.array_equal(again.dataset.points.coords, first.dataset.points.coords)
    [copied] = tmp_path.glob("*-clustered.csv")
    assert copied.read_bytes() == Path("first.csv").read_bytes()
    assert read_table(copied).names.count("cluster") == 1


@pytest.mark.parametrize(
    "names",
    [
        "Широта;Долгота",
        "Szerokość geograficzna;Długość geograficzna",
        "zeměpisná šířka;zeměpisná délka",
        "Γεωγραφικό πλάτος;Γεωγραφικό μήκος",
        "ENLEM;BOYLAM",
        "Breite;Länge",
        "geogr. Breite;geogr. Länge",
        "Breedtegraad;Lengtegraad",
        "خط العرض;خط الطول",
        "קו רוחב;קו אורך",
        "Vĩ độ;Kinh độ",
        "ละติจูด;ลองจิจูด",
        "अक्षांश;देशांतर",
        "위도;경도",
        "站点纬度;站点经度",
        "Position (lat);Position (lon)",
        "YGCSWGS84;XGCSWGS84",
        "Y;X",
    ],
)
def test_degrees_are_known_in_any_script_and_beat_a_projection(names):
    table = written(f"a;b;easting;northing;{names}", "{0};{1};{0}e4;{1}e5;{2};{3}", A, B, LAT, LON)
    dataset = dataset_of(table)
    assert (dataset.columns, dataset.geometry.geographic) == ((5, 4), True)


@pytest.mark.parametrize("names", ["x,y", "X,Y", "Länge,Breite"])
def test_other_small_numbers_are_not_taken_for_degrees(names):
    values = np.random.default_rng(1).normal(20, 6, (2, 60))
    assert not dataset_of(written(names, "{},{}", *values)).geometry.geographic


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("WKT", "POINT({0} {1})"),
        ("the_geom", "SRID=4326;Point Z ({0} {1} 3)"),
        ("shape", '{{""type"": ""Point"", ""coordinates"": [{0}, {1}]}}'),
        ("geometry", "c({0}, {1})"),
        ("where", "{1}, {0}"),
        ("lon_lat", "[{0}, {1}]"),
        ("Location 1", "12 Main St\nBonn\n({1}, {0})"),
        ("GPS", "{1}°N {0}°E"),
        ("GPS", "E {0} N {1}"),
    ],
)
@pytest.mark.parametrize("copies", [1, 400])
def test_a_position_in_one_cell(name, cell, copies):
    lon, lat = np.tile(LON, copies), np.tile(LAT, copies)
    cells = [*map(cell.format, lon, lat, strict=False), "unknown"]
    dataset = dataset_of(written(f"id,{name}", '{},"{}"', range(len(cells)), cells))
    assert dataset.geometry.geographic and dataset.skipped == 1
    assert np.array_equal(dataset.points.shown, np.column_stack([lon, lat]))


def test_a_pair_that_is_no_place_is_left_alone():
    table = written("x,y,interval", '{0},{1},"(0.{2}1234, 0.9{2}321)"', A, B, range(60))
    assert table.names == ("x", "y", "interval")


@pytest.mark.parametrize(
    ("header", "row", "degrees"),
    [
        ("lon,lat", "0 28 40.8 W,S 0 22.5", (-0.478, -0.375)),
        ("lon,lat", "-0:28:40.8,-00:22:30", (-0.478, -0.375)),
        ("lon,lat", "13d24m36s,52d30m", (13.41, 52.5)),
        ("lon,lat", "13W,52N", (-13, 52)),
        ("经度,纬度", "东经116度24分,北纬39度54分", (116.4, 39.9)),
        ("ra,dec", "09:56:24,+21:10:30", (149.1, 21.175)),
        ("ra,dec", "9h56m24s,-0d10m30s", (149.1, -0.175)),
        ("ra,dec", "149:06:00,+21:10:30", (149.1, 21.175)),
        ("RA (h),Dec (deg)", "9.94,21.175", (149.1, 21.175)),
        ("lat,NS,lon,EW", "33.5,S,70.5,W", (-70.5, -33.5)),
        ("RAJ2000\tDEJ2000\nh:m:s\td:m:s\n---\t---", "09 56 24\t+21 10 30", (149.1, 21.175)),
        ("geometry", "POINT (7.00273 50.88767)", (7.00273, 50.88767)),
        ("lon_W,lat_S", "70.5,33.5", (-70.5, -33.5)),
        ("Longitude W,Latitude N", "-70.5,33.5", (-70.5, 33.5)),
    ],
)
def test_angles_as_people_write_them(header, row, degrees):
    dataset = dataset_of(table_from_text(f"{header}\n" + f"{row}\n" * 5, "table"))
    assert dataset.geometry.geographic and len(dataset.points) == 5
    assert dataset.points.shown[0] == pytest.approx(degrees)


def test_longitude_west_is_negative_in_centres_and_outlines_unless_taken_as_written():
    with analyse(FILES / "lonW.csv") as analysis:
        assert (analysis.summary()["centre Longitude (W)"] < -120).all()
        assert all(shape.bounds[2] < -120 for shape in analysis.outlines())
    assert read_table(FILES / "lonW.csv", ReadOptions(angles="written")).numbers([1]).min() > 120


def test_empty_coordinates_get_a_message_unless_others_are_filled():
    with pytest.raises(GridLensError, match="empty in every row: Longitude, Latitude"):
        dataset_of("empty_latlon.csv")
    assert dataset_of(written("lat,lon,x,y", ",,{},{}", A, B)).names == ("x", "y")


def test_a_guess_passes_over_codes_and_is_called_a_guess(tmp_path, capsys):
    codes = RANDOM.integers(100, 999, 60)
    columns = {"Beat": codes, "zip_code": codes[::-1], "p": A, "q": B, "u": LAT, "w": LON}
    table = table_from_columns("table", columns)
    assert guess_coordinates(table).pairs[:2] == ((4, 5), (2, 3))
    (path := tmp_path / "a.csv").write_text(table.to_csv())
    flags = [str(path), "--quiet", "--out", str(tmp_path / "b.csv")]
    assert main(flags) == 0 and "u, w are a guess" in capsys.readouterr().err
    assert main([*flags, "--columns", "u", "w"]) == 0 and "guess" not in capsys.readouterr().err


@pytest.mark.parametrize(
    ("file", "skipped", "geographic"),
    [
        ("ais_91.csv", 2, True),
        ("placeholder30.csv", 180, True),
        ("ph_x.csv", 60, False),
        ("null_island_wide.csv", 12, True),
    ],
)
def test_placeholders_are_skipped_and_can_be_taken_back(file, skipped, geographic):
    dataset = dataset_of(file)
    assert (dataset.skipped, dataset.geometry.geographic) == (skipped, geographic)
    assert f"{skipped} rows were skipped" in said(dataset)
    assert len(dataset_of(file, keep_placeholders=True).points) == dataset.table.row_count


@pytest.mark.parametrize(
    ("x", "y", "skipped"),
    [
        (-999, 50, 3),
        (99999, 99999, 3),
        (50, -3.4028235e38, 3),
        (99, 50, 0),
        (0, 0, 0),
        (-500, 50, 0),
    ],
)
def test_only_far_codes_are_placeholders(x, y, skipped):
    table = table_from_columns("table", {"x": np.r_[A * 1.2, [x] * 3], "y": np.r_[B, [y] * 3]})
    assert dataset_of(table).skipped == skipped


def test_ships_with_no_fix_are_skipped_however_many_they_are():
    lon, lat = np.r_[LON, [181] * 300], np.r_[LAT, [91] * 299, 51]
    dataset = dataset_of(table_from_columns("table", {"lon": lon, "lat": lat}))
    assert dataset.geometry.geographic and dataset.skipped == 300


def test_of_an_images_axes_the_last_three_that_vary_are_chosen():
    table = written("axis-0,axis-1,axis-2,axis-3", "{0},0,{0},{1}", A, B)
    assert dataset_of(table).names == ("axis-2", "axis-3")


ARFF = """% Made up
@RELATION 'a b'
@attribute 'the name' string
@ATTRIBUTE x NUMERIC
@attribute y real
@attribute kind {a,b}

@data
'O\\'Neil, J',1.5,2,a
% a remark
plain,?,3,b
other,2.5,4,b
"""
PCD = """# .PCD v0.7
VERSION 0.7
FIELDS rgb normal x y z
COUNT 1 2 1 1 1
POINTS 2
DATA ascii
4.2e6 0.1 0.2 1.5 2 7
4.3e6 0.3 0.4 2.5 4 8
"""


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_the_headers_of_arff_and_pcd_name_the_columns(open_text, export, end):
    table = open_text(ARFF.replace("\n", end))
    assert table.names == ("the name", "x", "y", "kind")
    assert (table.rows([0])[0][0], table.lines([0, 2])) == ("O'Neil, J", [9, 12])
    assert preview(table.source).names == table.names
    with pytest.raises(GridLensError, match="would lose its format"):
        export(table, "in.csv")
    table = open_text(PCD.replace("\n", end))
    assert dataset_of(table).points.shown.tolist() == [[1.5, 2, 7], [2.5, 4, 8]]
    assert export(table).read_text().splitlines()[0] == "rgb,normal_0,normal_1,x,y,z,cluster"
    with pytest.raises(GridLensError, match="promises 3 points"):
        open_text(PCD.replace("POINTS 2", "POINTS 3"))


@pytest.mark.parametrize("rows", [6, 5000])
@pytest.mark.parametrize("second", ["x,y", "Run 2\nid,u,v"])
def test_a_second_table_is_told_of_and_can_be_read(open_text, export, rows, second):
    row = "7,8" if second == "x,y" else "1,7.5,8"
    text = "x,y\n" + "1.5,2\n" * rows + f"\n{second}\n" + f"{row}\n" * 30
    table = open_text(text)
    assert table.row_count == rows and f"starts on line {rows + 3:,}" in table.notices[0].text
    with pytest.raises(GridLensError, match="its other tables"):
        export(table, "in.csv")
    assert open_text(text, ReadOptions(skip=rows + 2)).row_count == 30


def test_comments_that_could_be_rows_are_counted(open_text):
    table = open_text("name,x,y\na,1,2\n# 5 Elm St,none given,here\nb,3,4\n")
    assert "taken for comments: 1, the first on line 3" in table.notices[0].text


def test_a_lone_quote_far_from_the_end_of_a_tab_separated_file_is_text(open_text):
    table = open_text('name\tx\ty\n"Old\t1\t2\n' + "b\t3\t4\n" * 3000 + 'pipe 5"\t5\t6\n')
    assert (table.row_count, table.rows([0])) == (3002, [['"Old', "1", "2"]])


def test_dots_that_may_group_thousands_are_asked_about():
    with pytest.raises(Ambiguous, match=r"'3\.944' is in doubt"):
        read_table(FILES / "de_thousands_tab.txt")
    table = read_table(FILES / "de_thousands_tab.txt", ReadOptions(decimal="comma"))
    assert table.numbers([0, 1])[:2].tolist() == [[3944, 1067], [446, 857]]


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", "Łódź Kraków Gdańsk Częstochowa Świnoujście"),
        ("cp1250", "Plzeň Děčín Třebíč Přerov Žďár"),
        ("cp1250", "Győr Pécs Hódmezővásárhely Gödöllő"),
        ("cp1251", "Москва Казань Пермь"),
        ("cp1252", "Köln Düsseldorf Gießen Münster"),
        ("cp1252", "Besançon Orléans Nîmes Sète"),
        ("cp1252", "Málaga Logroño Cádiz León"),
        ("cp1252", "Århus Tromsø Næstved Malmö"),
        ("cp1252", "São Brasília Goiânia Maceió"),
        ("cp1253", "Αθήνα Θεσσαλονίκη Πάτρα"),
        ("cp1254", "İstanbul Eskişehir Muğla Aydın"),
        ("cp1255", "ירושלים חיפה אילת"),
        ("cp1256", "القاهرة دمشق بغداد"),
        ("cp874", "กรุงเทพ เชียงใหม่ ภูเก็ต"),
    ],
)
def test_windows_code_pages(open_text, encoding, names):
    rows = "".join(map("{},{},{}\n".format, names.split() * 20, A[:40], B, strict=False))
    assert open_text("name,x,y\n" + rows, encoding=encoding).categories(0)[1] == (*names.split(),)


def test_polish_names_reach_a_parquet_export(export):
    out = export(read_table(FILES / "polish_cp1250.csv"), "out.parquet")
    assert pq.read_table(out)["name"][0].as_py() == "Łódź Żółw"


def test_a_version_1_project_keeps_its_placeholders_angles_and_cofactor(tmp_path):
    path = tmp_path / "a.csv"
    path.write_text(
        "lon_W,lat\n" + "".join(map("{},{}\n".format, [*A, -9999, -9999], [*B, 1, 2], strict=False))
    )
    with analyse(path, method="gecm", transforms="asinh") as today:
        today.save_project(saved := tmp_path / "a.gridlens")
    project = json.loads(saved.read_text()) | {"version": 1, "arrays": {}}
    for recipe in (project["recipe"], project["resolved"]):
        recipe["geometry"].pop("cofactor", None)
        recipe["reading"].pop("angles", None)
    saved.write_text(json.dumps(project))
    with analyse(saved) as old:
        assert old.dataset.points.shown[:, 0] == pytest.approx(np.arcsinh([*A, -9999, -9999]))


@pytest.mark.parametrize(("file", "skip"), [("ipac.tbl", 6), ("two_floors.ply", 10)])
def test_with_its_header_skipped_a_file_is_plain_text(file, skip):
    assert read_table(FILES / file, ReadOptions(skip=skip, header=0)).names[0] == "column 1"
