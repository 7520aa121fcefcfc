"""FCS, astronomy's tables, HDF5 and NumPy, and what any damaged or foreign file is told."""

import gzip
import pickle
import re
import zipfile
from contextlib import suppress

import h5py
import numpy as np
import pytest
from analysis.labelled import blobs
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from files.made import SPILLOVER, fcs, gpx, kml, listening, write_layer

from gridlens.engine import GridLensError, analyse
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.read import preview, read_table

PLACES = blobs()
COUNT = len(PLACES)
TRUE = np.column_stack([np.arange(COUNT), PLACES[:, ::-1] * 7, PLACES * 100 - 900])
SKY = {"fits": "fits", "vot": "votable", "tbl": "ascii.ipac"}


def catalogue(path, names=("RA_ICRS", "DE_ICRS"), unit="deg"):
    masked = np.arange(COUNT) == 1
    table = Table({"dist_x": PLACES[:, 0], "n": MaskedColumn(np.arange(COUNT), mask=masked)})
    table["pm"] = MaskedColumn(PLACES[:, 1], mask=masked, unit="mas/yr")
    for name, values in zip(names, PLACES.T, strict=True):
        table[name] = MaskedColumn(np.radians(values) if unit == "rad" else values, unit=unit)
    table["name"] = ["a star"] * COUNT
    table.write(path, format=SKY[path.suffix[1:]])
    return path


def picasso(path):
    names = ("frame", "x", "y", "z", "lpx", "lpy")
    with h5py.File(path, "w") as file:
        file["locs"] = np.rec.fromarrays([np.arange(COUNT), *PLACES.T, *TRUE.T[2:]], names=names)
        file["drift/path"] = PLACES[:50]
    return path


def npy(path):
    np.save(path, PLACES)
    return path


def geoparquet(path):
    with analyse(write_layer(path.with_suffix(".gpkg"), PLACES), method="grpc") as found:
        found.export(path)
    return path


def zipped_shapefile(path):
    write_layer(path.with_suffix(".shp"), PLACES, n=range(COUNT))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for suffix in (".shp", ".shx", ".dbf"):
            archive.write(path.with_suffix(suffix), f"a{suffix}")
    return path


def test_fcs_channels_carry_their_markers_and_are_compensated(tmp_path):
    path = fcs(tmp_path / "a.fcs", TRUE)
    with analyse(path) as found:
        table = found.dataset.table
        assert table.names == ("Time", "SSC-A", "FSC-A", "CD3", "CD4")
        assert table.numbers(range(5)) == pytest.approx(TRUE, abs=1e-3)
        assert found.dataset.names == ("FSC-A", "SSC-A")
    with analyse(path, columns=["CD3", "SSC-A"]) as found:
        assert found.choices["transforms"] == ("asinh", "none")
    with analyse(path, columns=["CD3", "CD4"], transforms="none") as found:
        assert found.choices["transforms"] == ("none", "none")


def test_gates_are_written_without_a_reference_system(tmp_path):
    with analyse(fcs(tmp_path / "a.fcs", TRUE * 1000)) as found:
        found.export_outlines(tmp_path / "gates.geojson")
    assert "LOCAL_CS" in (tmp_path / "gates.geojson").read_text()


def test_a_spillover_matrix_for_other_channels_is_not_applied(tmp_path):
    table = read_table(fcs(tmp_path / "a.fcs", TRUE, "2,FL1,FL2,1,0.3,0.1,1"))
    assert table.numbers([3, 4]) == pytest.approx(TRUE[:, 3:] @ SPILLOVER, abs=1e-3)
    assert "not applied" in table.notices[0].text


@pytest.mark.parametrize("suffix", SKY)
def test_a_catalogue_keeps_its_names_units_and_masks(tmp_path, suffix):
    names = ("ra", "dec") if suffix == "tbl" else ("RA_ICRS", "DE_ICRS")
    path = catalogue(tmp_path / f"a.{suffix}", names)
    with analyse(path) as found:
        assert found.dataset.names == names and found.choices["geographic"]
        assert found.dataset.table.rows([1])[0][1:3] == ["", ""]
        assert found.dataset.table.rows([1])[0][-1] == "a star"
    with analyse(path, columns=["pm", "n"]) as found:
        assert found.labels[1] == -2 and re.match(r"pm \[mas.*yr", found.dataset.axis_titles[0])


def test_radians_become_degrees(tmp_path):
    with analyse(catalogue(tmp_path / "a.vot", unit="rad")) as found:
        assert found.choices["geographic"] and found.dataset.points.shown == pytest.approx(PLACES)


def test_the_longest_fits_table_is_read_and_an_image_is_named(tmp_path):
    parts = {"GTI": Table({"a": [1.0], "b": [2.0]}), "EVENTS": Table({"pos": PLACES})}
    hdus = [fits.BinTableHDU(table, name=name) for name, table in parts.items()]
    fits.HDUList([fits.PrimaryHDU(), *hdus]).writeto(tmp_path / "a.fits.gz")
    assert read_table(tmp_path / "a.fits.gz").names == ("pos_1", "pos_2")
    assert read_table(tmp_path / "a.fits.gz", ReadOptions(layer="GTI")).names == ("a", "b")
    fits.writeto(tmp_path / "b.fits", PLACES)
    with pytest.raises(GridLensError, match="Images are not read"):
        read_table(tmp_path / "b.fits")


def test_a_votable_fetches_nothing(tmp_path):
    text = catalogue(tmp_path / "a.vot").read_text()
    with listening() as (address, asked):
        stream = f'<BINARY><STREAM href="{address}"/></BINARY>'
        (tmp_path / "a.vot").write_text(re.sub("(?s)<TABLEDATA>.*</TABLEDATA>", stream, text))
        with pytest.raises(GridLensError, match="does not follow"):
            read_table(tmp_path / "a.vot")
        assert not asked


def test_picassos_records_come_first_and_its_z_is_in_other_units(tmp_path):
    path = picasso(tmp_path / "a.hdf5")
    with analyse(path) as found:
        assert found.dataset.axis_titles == ("x [px]", "y [px]") and "drift" in found.notices[0]
    assert preview(path).sheets == ("locs", "drift/path")
    assert read_table(path, ReadOptions(layer="drift/path")).row_count == 50


def test_anndata_gives_its_annotations_with_an_embedding(tmp_path):
    with h5py.File(path := tmp_path / "a.h5ad", "w") as file:
        file["X"], file["obsm/X_pca"], file["obsm/X_umap"] = TRUE, TRUE, PLACES
        file["obs/_index"] = [f"cell {at}" for at in range(COUNT)]
        file["obs/type/categories"], file["obs/type/codes"] = ["B", "T"], np.arange(COUNT) % 3 - 1
        file["obs/n/values"], file["obs/n/mask"] = np.arange(COUNT), np.arange(COUNT) == 2
        file["obs"].attrs.update({"_index": "_index", "column-order": ["type", "n"]})
    with analyse(path) as found:
        assert found.dataset.names == ("umap_1", "umap_2")
        rows = [row[:3] for row in found.dataset.table.rows(range(3))]
        assert rows == [["cell 0", "", "0"], ["cell 1", "B", "1"], ["cell 2", "T", ""]]
    with analyse(path, layer="obsm/X_pca") as found:
        assert found.dataset.names == ("pca_1", "pca_2")


@pytest.mark.parametrize("way", ["link", "storage", "virtual"])
def test_hdf5_opens_no_other_file(tmp_path, way):
    other = str(picasso(tmp_path / "other.h5"))
    with h5py.File(tmp_path / "a.h5", "w") as file:
        if way == "link":
            file["a"] = h5py.ExternalLink(other, "locs")
        elif way == "storage":
            file.create_dataset("a", (50, 2), "u1", external=[(other, 0, 100)])
        else:
            layout = h5py.VirtualLayout((50, 2), "f8")
            layout[:] = h5py.VirtualSource(other, "drift/path", (50, 2))
            file.create_virtual_dataset("a", layout)
    with pytest.raises(GridLensError, match=r"does not follow|holds no table"):
        read_table(tmp_path / "a.h5")


def test_numpy_arrays_are_read_and_pickles_never(tmp_path):
    np.save(tmp_path / "rows.npy", PLACES.astype(">f8"))
    np.save(tmp_path / "axes.npy", PLACES.T)
    np.savez(tmp_path / "lists.npz", x=PLACES[:, 0], y=PLACES[:, 1])
    for path in [*tmp_path.iterdir()]:
        assert np.array_equal(read_table(path).numbers([0, 1]), PLACES)
    np.save(tmp_path / "a.npy", np.array([{"x": 1}]))
    with pytest.raises(GridLensError, match="pickled objects"):
        read_table(tmp_path / "a.npy")


MAKERS = {
    **dict.fromkeys(SKY, catalogue),
    **dict.fromkeys(("geojson", "gpkg", "shp"), lambda to: write_layer(to, PLACES, n=range(COUNT))),
    "gpx": lambda path: gpx(path, PLACES),
    "kml": lambda path: kml(path, PLACES),
    "zip": zipped_shapefile,
    "fcs": lambda path: fcs(path, TRUE),
    "h5": picasso,
    "npy": npy,
    "parquet": geoparquet,
}


@pytest.mark.parametrize("suffix", MAKERS)
def test_a_truncated_or_damaged_file_gets_a_plain_message(tmp_path, suffix):
    path = MAKERS[suffix](tmp_path / f"a.{suffix}")
    whole, rng = path.read_bytes(), np.random.default_rng(0)
    for size in (12, 101, len(whole) // 3, len(whole) * 4 // 5):
        path.write_bytes(whole[:size].rstrip()[:-1])
        with pytest.raises(GridLensError, match=rf"^a\.{suffix} is damaged or cut short") as told:
            read_table(path)
        assert ".gridlens-" not in str(told.value) and "\n" not in str(told.value)
    for start in rng.integers(80, len(whole) - 40, 5):
        path.write_bytes(whole[:start] + rng.bytes(40) + whole[start + 40 :])
        with suppress(GridLensError):  # bytes among the values cannot always be told from values
            assert read_table(path).row_count == COUNT


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("JSON", b'[\n {"x": 1, "y": 2},\n {"x": 3, "y": 4}]'),
        ("JSON Lines", b'{"type": "Feature", "geometry": null}\n' * 3),
        ("TopoJSON", b'{"type": "Topology", "objects": {"a": {"type": "Point"}}}'),
        ("GML", b'<?xml version="1.0"?>\n<ogr:FeatureCollection >'),
        ("SQLite", b"SQLite format 3\0" + bytes(100)),
        ("LAS", b"LASF" + bytes(20) + b"\1\4" + bytes(200)),
        ("MATLAB", b"MATLAB 5.0 MAT-file, Platform"),
        ("Python pickle", pickle.dumps([1, 2])),
        ("R data", gzip.compress(b"X\n\0\0\0\3\0\4", mtime=0)),
        ("PLY (binary)", b"ply\nformat binary_little_endian 1.0\n"),
    ],
    ids=lambda one: one if isinstance(one, str) else "",
)
def test_a_format_that_is_not_read_is_named(tmp_path, name, content):
    (tmp_path / "a.dat").write_bytes(content)
    with pytest.raises(GridLensError, match=re.escape(f"in the {name} format")):
        read_table(tmp_path / "a.dat")
