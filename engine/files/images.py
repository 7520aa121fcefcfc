"""An image, and where its file says that it lies: GeoTIFF tags, a world file, or a pixel size."""

import re
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from gridlens.engine.arrays import FloatArray
from gridlens.engine.compute.progress import Progress
from gridlens.engine.files.library import reading
from gridlens.engine.files.options import ReadOptions
from gridlens.engine.files.source import ReadRequest
from gridlens.engine.memory import require_memory
from gridlens.engine.messages import GridLensError
from gridlens.engine.units import find_unit

_DESCRIPTION, _RESOLUTION = 270, 282  # TIFF tags
_SCALE, _TIE_POINT, _MATRIX, _GEO_KEYS, _NO_DATA = 33550, 33922, 34264, 34735, 42113
_RASTER_TYPE, _GEOGRAPHIC, _PROJECTED = 1025, 2048, 3072  # GeoTIFF keys
_IS_POINT, _USER_DEFINED = 2, 32767


class PlacedImage(NamedTuple):
    pixels: Image.Image  # RGBA
    matrix: FloatArray | None  # (2, 3): (column, row, 1) to x and y; a pixel's corner is whole
    crs: str
    pixel_size: str | None  # as ImageJ states it


def read_image(path: Path, progress: Progress) -> PlacedImage:
    """Of a stack, the first plane."""
    with reading(ReadRequest(path.name, ReadOptions(), progress)):
        try:
            image = Image.open(path, formats=("PNG", "JPEG", "TIFF"))
        except Image.DecompressionBombError:
            raise GridLensError(
                "{name} has more than {limit:,} pixels, which is the limit. Crop it, or reduce it.",
                name=path.name,
                limit=2 * (Image.MAX_IMAGE_PIXELS or 0),
            ) from None
        except UnidentifiedImageError:
            raise GridLensError(
                "{name} is no PNG, JPEG or TIFF image of grey or RGB pixels.", name=path.name
            ) from None
        with image:
            require_memory(24 * image.width * image.height, path.name)
            tags = dict(getattr(image, "tag_v2", {}))
            matrix, crs = _geotiff(tags)
            matrix = _world_file(path) if matrix is None else matrix
            if not crs and path.with_suffix(".prj").is_file():
                crs = path.with_suffix(".prj").read_text("utf-8-sig", "replace")
            upright = ImageOps.exif_transpose(image) if matrix is None else image
            return PlacedImage(_as_rgba(upright, tags), matrix, crs, _imagej_pixel(tags))


def _as_rgba(image: Image.Image, tags: dict[int, Any]) -> Image.Image:
    """Counts and heights are stretched between their 0.1st and 99.9th percentiles."""
    if image.mode[0] not in "IF":
        return image.convert("RGBA")
    values = np.asarray(image, np.float32)
    known = np.isfinite(values) & (values != np.float32(tags.get(_NO_DATA, "nan")))
    probes = values[known][:: values.size // 1_000_000 + 1]
    low, high = np.quantile(probes, (0.001, 0.999)) if len(probes) else (0, 1)
    grey = (np.where(known, values, low).clip(low, high) - low) * (255 / (high - low or 1))
    return Image.fromarray(np.dstack([grey.astype(np.uint8), known * np.uint8(255)])).convert(
        "RGBA"
    )


def _geotiff(tags: dict[int, Any]) -> tuple[FloatArray | None, str]:
    if _MATRIX in tags:
        matrix = np.reshape(tags[_MATRIX], (4, 4))[:2, [0, 1, 3]]
    elif _SCALE in tags and _TIE_POINT in tags:
        (across, down, *_), (column, row, _, x, y, *_) = tags[_SCALE], tags[_TIE_POINT]
        matrix = np.array([[across, 0, x - column * across], [0, -down, y + row * down]])
    else:
        return None, ""
    rows = np.reshape(tags.get(_GEO_KEYS, ()), (-1, 4))[1:].tolist()
    keys = {key: value for key, elsewhere, _, value in rows if not elsewhere}
    code = keys.get(_PROJECTED) or keys.get(_GEOGRAPHIC, _USER_DEFINED)
    matrix = _from_centres(matrix) if keys.get(_RASTER_TYPE) == _IS_POINT else matrix
    return matrix, "" if code == _USER_DEFINED else f"EPSG:{code}"


def _world_file(path: Path) -> FloatArray | None:
    suffix = path.suffix.lower()
    for ending in (f".{suffix[1]}{suffix[-1]}w", f"{suffix}w", ".wld"):
        for file in (path.with_suffix(ending), path.with_suffix(ending.upper())):
            if file.is_file():
                numbers = file.read_text("utf-8-sig").replace(",", ".").split()
                return _from_centres(np.array(numbers[:6], np.float64).reshape(3, 2).T)
    return None


def _from_centres(matrix: FloatArray) -> FloatArray:
    return np.column_stack([matrix[:, :2], matrix @ (-0.5, -0.5, 1)])


def _imagej_pixel(tags: dict[int, Any]) -> str | None:
    stated = re.search(r"^unit=(.+)$", str(tags.get(_DESCRIPTION, "")), re.MULTILINE)
    unit = find_unit(stated[1].replace("\\u00B5", "µ")) if stated else None
    per_unit = float(tags.get(_RESOLUTION, 0))
    return f"{1 / per_unit:.15g} {unit.symbol}" if unit and per_unit > 0 else None
