"""The choices of a figure, for the dialog, the command, `save_figure` and a project alike."""

from dataclasses import dataclass, replace
from typing import Any

from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Choice, Number, Settings, Switch, Text, setting

MM_PER_INCH = 25.4
MOST_VECTOR_POINTS = 50_000
USUAL_PIXELS = 1600, 1200
USUAL_WIDTH, USUAL_DPI, USUAL_TEXT = 180.0, 300, 7.0  # a page of two columns


@dataclass(frozen=True, kw_only=True)
class FigureOptions(Settings):
    width: float | None = setting(
        None,
        Number(
            "Width",
            "In millimetres. A journal's column is about 89, and a page 180.",
            30,
            2000,
            symbol="mm",
        ),
    )
    height: float | None = setting(
        None,
        Number(
            "Height",
            "In millimetres. Left out, it follows the shape of the data.",
            25,
            2000,
            symbol="mm",
        ),
    )
    dpi: int | None = setting(
        None,
        Number(
            "Resolution",
            "Dots per inch, of whatever is not a vector.",
            50,
            2400,
            whole=True,
            symbol="dpi",
        ),
    )
    text_size: float | None = setting(
        None,
        Number("Text size", "In typographic points. Journals ask for 5 to 8.", 4, 48, symbol="pt"),
    )
    point_size: float | None = setting(
        None,
        Number(
            "Point size",
            "A dot's diameter in typographic points. Left out, fewer are larger.",
            0.2,
            12,
            symbol="pt",
        ),
    )
    title: str | None = setting(None, Text("Title", "A line above the plot."))
    x_title: str | None = setting(None, Text("Title across", "In place of the column's name."))
    y_title: str | None = setting(None, Text("Title up", "In place of the column's name."))
    legend: str = setting(
        "auto",
        Choice(
            "Legend",
            "Where it goes. auto puts it below a narrow figure or a wide plot.",
            ("auto", "right", "below", "none"),
        ),
    )
    theme: str | None = setting(None, Choice("Theme", "The background.", ("light", "dark")))
    ticks: bool = setting(
        True, Switch("Ticks and axis titles", "Without them, the plot has only its frame.")
    )
    scale_bar: bool = setting(
        True, Switch("Scale bar", "It is drawn where the axes are lengths in a known unit.")
    )
    coastlines: bool | None = setting(
        None, Switch("Coastlines", "They are drawn under points on Earth.")
    )
    borders: bool | None = setting(None, Switch("Borders", "They are drawn under points on Earth."))
    numbers: bool | None = setting(
        None, Switch("Cluster numbers", "Label the largest clusters, as in the table.")
    )
    selection: bool = setting(
        False,
        Switch("Show the selection", "Fade all but the selected points and the chosen clusters."),
    )

    @property
    def for_print(self) -> bool:
        """Otherwise the size is in pixels, and the text scales with it."""
        return any((self.width, self.height, self.dpi, self.text_size))


FIGURE_CHOICES = {f"figure_{name}": name for name in FigureOptions.kinds()}  # as `analyse` has them


def with_options(options: FigureOptions, changes: dict[str, Any]) -> FigureOptions:
    for unknown in changes.keys() - FigureOptions.kinds().keys():
        raise GridLensError("There is no setting called {name}.", name=repr(unknown))
    return replace(options, **changes)
