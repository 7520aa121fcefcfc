import numpy as np
import pytest

from gridlens.engine.data.geometry import Geometry
from gridlens.engine.data.guess_geometry import resolve_geometry
from gridlens.engine.files.guess import guess_columns
from gridlens.engine.files.options import Ambiguous
from gridlens.engine.files.read import table_from_columns, table_from_text

UNIT = np.random.default_rng(0).random((200, 12))


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("time,latitude,longitude,depth", "longitude,latitude"),
        ("x,y,decimalLatitude,decimalLongitude", "decimalLongitude,decimalLatitude"),
        ("size,Latitude N,Longitude E", "Longitude E,Latitude N"),
        ("价格,纬度,经度", "经度,纬度"),
        ("sigma [nm],x [nm],y [nm]", "x [nm],y [nm]"),
        ("x_err,y_err,vx,vy,posx,posy", "posx,posy"),
        ("mass,Position Z,Position Y,Position X", "Position X,Position Y,Position Z"),
        ("pmRA,pmDE,e_RA,e_DE,RA_ICRS,DE_ICRS", "RA_ICRS,DE_ICRS"),
        ("mag,RAdeg,DEdeg", "RAdeg,DEdeg"),
        ("mag,RAJ2000,DEJ2000", "RAJ2000,DEJ2000"),
        ("height,Northing,Easting", "Easting,Northing"),
        ("PC_1,PC_2,UMAP_1,UMAP_2", "UMAP_1,UMAP_2"),
        ("genes,tSNE1,tSNE2", "tSNE1,tSNE2"),
        ("genes,umap_0,umap_1", "umap_0,umap_1"),
        ("genes,PC1,PC2,PC3,PC4", "PC1,PC2"),
        ("time,height,weight,age", "height,weight,age"),
        ("a,b,min,max,april,may", "a,b,min,max,april,may"),
    ],
)
def test_coordinates_are_known_by_name(names, expected):
    table = table_from_columns("table", dict(zip(names.split(","), UNIT.T, strict=False)))
    assert ",".join(table.names[column] for column in guess_columns(table)) == expected


def test_ids_and_counters_are_never_coordinates():
    count = np.arange(200)
    columns = {"n": count + 500, "Track ID": count[::-1], "frame": count // 9, "a": UNIT[:, 0]}
    assert guess_columns(table_from_columns("table", columns | {"b": UNIT[:, 1]})) == (3, 4)
    with pytest.raises(Ambiguous, match="No two columns"):
        guess_columns(table_from_columns("table", columns))


def test_a_flat_third_axis_is_left_out():
    columns = {"x": UNIT[:, 0], "y": UNIT[:, 1], "z": np.zeros(200)}
    assert guess_columns(table_from_columns("table", columns)) == (0, 1)


def test_unreadable_coordinates_are_not_swapped_for_other_columns():
    table = table_from_text("lon,lat,a,b\n13h24m,52d30m,1.5,2\n12h24m,51d30m,2.5,3\n", "table")
    assert guess_columns(table) == (0, 1)


@pytest.mark.parametrize(
    ("names", "spans", "geographic", "scale"),
    [
        ("lon,lat", (-170, 80), True, False),
        ("Longitude (°E),Latitude (°N)", (350, 1), True, False),
        ("lon,lat,depth", (10, 10, 700), True, False),
        ("ra,dec", (360, -90), True, False),
        ("X_WGS84,Y_WGS84", (13, 52), True, False),
        ("lon,lat", (5e5, 4e7), False, False),
        ("lon_rad,lat_rad", (3, 1), False, False),
        ("pmRA,pmDE", (80, 1), False, False),
        ("pmRA,DE_ICRS", (25, 1), False, True),
        ("longitude,depth", (10, 700), False, True),
        ("depth,lat,lon", (700, 10, 10), True, False),
        ("x,y", (100, 50), False, False),
        ("x,y,z", (1e6, 1e3, 1), False, False),
        ("easting,northing,elevation", (1e6, 1e4, 10), False, False),
        ("UMAP1,UMAP2", (100, 1), False, False),
        ("column 1,column 2", (100, 1), False, False),
        ("u,v", (100, 1), False, False),
        ("span [mm],girth [mm]", (100, 1), False, False),
        ("span [mm],mass [g]", (1, 1), False, True),
        ("age,income", (80, 1e5), False, True),
        ("age,income", (0, 1e5), False, False),
    ],
)
def test_geometry_follows_names_and_ranges(names, spans, geographic, scale):
    _, geometry = resolve_geometry(names.split(","), UNIT[:, : len(spans)] * spans, Geometry())
    assert (geometry.geographic, geometry.scale) == (geographic, scale)


def test_longitude_and_latitude_move_to_the_front_and_transforms_move_with_their_columns():
    asked = Geometry(transforms=("log", "none", "none"))
    order, geometry = resolve_geometry(["depth", "lat", "lon"], UNIT[:, :3], asked)
    assert (order, geometry.transforms) == ([2, 1, 0], ("none", "none", "log"))


@pytest.mark.parametrize("asked", [{"geographic": False}, {"scale": True}, {"transforms": "log"}])
def test_a_guess_of_degrees_never_overrules_a_choice(asked):
    order, geometry = resolve_geometry(["lat", "lon"], UNIT[:, :2], Geometry(**asked))
    assert (order, geometry.geographic) == ([0, 1], False)
