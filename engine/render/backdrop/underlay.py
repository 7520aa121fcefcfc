"""A layer or an image of the user's, as a project keeps it."""

from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Number, Settings, Text, setting
from gridlens.engine.units import Length

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".tif", ".tiff")
SHAPE_SUFFIXES = (".geojson", ".json", ".gpkg", ".shp", ".zip", ".kml", ".kmz", ".gpx", ".parquet")


@dataclass(frozen=True, kw_only=True)
class Underlay(Settings):
    path: str = setting("", Text("File", "A GIS layer or an image, to lie beneath the points."))
    layer: str | None = setting(
        None, Text("Layer", "The one layer to draw, of a file that holds several.")
    )
    opacity: float = setting(
        0.6, Number("Opacity", "Lower values let the points stand out.", 0, 1, usual=(0.05, 1))
    )
    pixel_size: float | str | None = setting(
        None,
        Length(
            "Pixel size",
            "The side of an image's pixel, such as 100 nm. Its first row and column then begin at "
            "0, and both axes rise from there.",
        ),
    )
    extent: float | tuple[float, ...] | None = setting(
        None,
        Number(
            "Extent",
            "Where an image's left, right, bottom and top edges lie on the axes.",
            -1e100,
            1e100,
            many=True,
        ),
    )

    def __post_init__(self) -> None:
        if isinstance(self.path, PathLike):
            object.__setattr__(self, "path", str(self.path))
        super().__post_init__()
        if not self.path or "\0" in self.path:
            raise GridLensError("An underlay needs the path of a layer or an image.")
        box = self.extent
        if box is not None and not (
            isinstance(box, tuple) and len(box) == 4 and box[0] != box[1] and box[2] != box[3]
        ):
            raise GridLensError("An extent is four numbers: left, right, bottom and top.")

    @property
    def name(self) -> str:
        return Path(self.path).name

    @property
    def is_image(self) -> bool:
        return Path(self.path).suffix.lower() in IMAGE_SUFFIXES


def underlays_of(given: Any) -> tuple[Underlay, ...]:
    """From a path or an `Underlay`, or several, lowest first."""
    found = []
    for one in given if isinstance(given, list | tuple) else [given]:
        if not isinstance(one, str | PathLike | Underlay):
            raise GridLensError("An underlay needs the path of a layer or an image.")
        own = one.given() if isinstance(one, Underlay) else {"path": one}
        found.append(Underlay(**own | {"path": str(Path(own["path"]).absolute())}))
    return tuple(found)
