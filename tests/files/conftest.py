import numpy as np
import pytest

from gridlens.engine.files import source
from gridlens.engine.files.csv import reader
from gridlens.engine.files.export import AddedColumn, export_rows
from gridlens.engine.files.read import read_table


@pytest.fixture
def open_text(tmp_path):
    def open_(text, reading=None, encoding="utf-8"):
        path = tmp_path / "in.csv"
        path.write_bytes(text.encode(encoding))
        return read_table(path, reading)

    return open_


@pytest.fixture
def export(tmp_path):
    """Export with a `cluster` column that counts from -1, and give the path."""

    def export_(table, name="out.csv", **options):
        codes = np.arange(table.row_count, dtype=np.int32) - 1
        export_rows(table, tmp_path / name, [AddedColumn("cluster", codes)], **options)
        return tmp_path / name

    return export_


@pytest.fixture
def tiny_blocks(monkeypatch):
    monkeypatch.setattr(reader, "BLOCK_BYTES", 16)
    monkeypatch.setattr(source, "BLOCK_BYTES", 64)
