"""A file past a limit is refused by what its start says, before the work that it would take."""

import gzip
import json

import h5py
import numpy as np
import pytest
from astropy.io import fits

from gridlens.engine import memory
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files import source
from gridlens.engine.files.read import read_table
from gridlens.engine.messages import GridLensError

BLOCK = source.BLOCK_BYTES
FITS = fits.PrimaryHDU().header.tostring().encode()


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setattr(memory, "available_memory", lambda: 200_000_000)


def refusal(path, progress=None):
    with pytest.raises(GridLensError) as caught:
        read_table(path, progress=progress or Progress())
    return str(caught.value)


@pytest.mark.parametrize(
    ("head", "filling", "cause"),
    [
        (FITS, b"\0", "MB of memory"),
        (b"x,y\n", b"1", "Line 2 starts a row longer"),
        (b"x,y\n", b"1,2\n", "MB of memory"),
        (bytes(257) + b"ustar\0", b"\0", "tar archive"),
    ],
    ids=["FITS", "one row", "many rows", "tar"],
)
def test_a_gzipped_file_is_not_unpacked_to_its_end(tmp_path, head, filling, cause):
    path = tmp_path / "a.gz"
    block = gzip.compress(filling * (BLOCK // len(filling)))
    path.write_bytes(gzip.compress(head) + 100 * block + b"damage that is never reached")
    assert cause in refusal(path)


@pytest.mark.parametrize(
    ("head", "cause"), [(FITS, "MB of memory"), (b"CDF\x01", "NetCDF")], ids=["FITS", "NetCDF"]
)
def test_a_large_file_that_cannot_be_read_is_not_copied(tmp_path, head, cause):
    path, progress = tmp_path / "large", Progress()
    with path.open("wb") as file:
        file.write(head)
        file.truncate(50_000_000)
    assert cause in refusal(path, progress) and not progress.stage


@pytest.mark.parametrize(
    ("shapes", "cause"),
    [
        ([(2_000_000_000, 2)], "more than 1,000,000,000 rows"),
        ([(100, 100_001)], "100,001 columns"),
        (100 * [(1_000_000,)], "needs about 300 MB"),
    ],
)
def test_hdf5_is_judged_by_its_shapes(tmp_path, shapes, cause):
    with h5py.File(tmp_path / "a.h5", "w") as file:
        for at, shape in enumerate(shapes):
            file.create_dataset(f"set {at}", shape, "u1", chunks=True)
    assert cause in refusal(tmp_path / "a.h5")


def test_the_vectors_of_a_record_count_together(tmp_path):
    records = np.zeros(2, [("a", "u1", 60_000), ("b", "u1", (2, 30_000))])
    np.save(tmp_path / "a.npy", records)
    fits.BinTableHDU(records).writeto(tmp_path / "a.fits")
    for name in ("a.npy", "a.fits"):
        assert "120,000 columns" in refusal(tmp_path / name)


@pytest.mark.parametrize(
    ("rows", "field", "cause"),
    [
        (2_000_000_000, 'datatype="double"', "more than 1,000,000,000 rows"),
        (1, 'datatype="double" arraysize="1000x1000"', "1,000,000 columns"),
        (1, 'datatype="char" arraysize="100000000"', "MB of memory"),
    ],
)
def test_a_votable_is_judged_by_the_sizes_that_it_states(tmp_path, rows, field, cause):
    table = f'<TABLE nrows="{rows}"><FIELD name="x" {field}/></TABLE>'
    (tmp_path / "a.vot").write_text(f"<VOTABLE><RESOURCE>{table}</RESOURCE></VOTABLE>")
    assert cause in refusal(tmp_path / "a.vot")


def test_a_feature_has_at_most_ten_thousand_attributes(tmp_path):
    feature = {"type": "Feature", "properties": dict.fromkeys(range(10_001), 0), "geometry": None}
    (tmp_path / "a.geojson").write_text(json.dumps(feature))
    assert "the limit is 10,000" in refusal(tmp_path / "a.geojson")
