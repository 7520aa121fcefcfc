"""The user's choices about how a file is read."""

from dataclasses import dataclass

from gridlens.engine.files.dates import ORDERS
from gridlens.engine.language import tr_noop
from gridlens.engine.messages import GridLensError
from gridlens.engine.settings import Choice, Number, Settings, Text, setting

SEPARATORS = {"comma": ",", "semicolon": ";", "tab": "\t", "bar": "|", "spaces": " "}
DECIMALS = {"point": ".", "comma": ","}
MAX_HEADER = 100
CHOICE_LABELS = {
    "comma": tr_noop("Comma"),
    "semicolon": tr_noop("Semicolon"),
    "tab": tr_noop("Tab"),
    "bar": tr_noop("Bar"),
    "spaces": tr_noop("Spaces"),
    "point": tr_noop("Point"),
    "day-first": tr_noop("Day first"),
    "month-first": tr_noop("Month first"),
    "degrees": tr_noop("Degrees east and north"),
    "written": tr_noop("As written"),
}

# Detection picks among these. With more it errs more: Danish would pass for cp1257.
DETECTED_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "gb18030", "big5", "cp932", "cp949"),
    *("cp1250", "cp1253", "cp1254", "cp1255", "cp1256", "cp874"),
)
ENCODINGS = (*DETECTED_ENCODINGS, "cp1257", "cp1258", "cp850", "latin-1", "mac-roman")


class Ambiguous(GridLensError):
    """The file is broken or can be read in several ways. A preview helps to settle it."""


class DayOrMonth(Ambiguous):
    """Setting `dates` settles it."""


@dataclass(frozen=True, kw_only=True)
class ReadOptions(Settings):
    """None is found from the file."""

    encoding: str | None = setting(
        None, Text("Encoding", "How letters are stored, such as utf-8 or cp1252.")
    )
    separator: str | None = setting(
        None,
        Choice("Separator", "What stands between two cells.", tuple(SEPARATORS)),
    )
    decimal: str | None = setting(
        None,
        Choice("Decimal mark", "Point for 1,234.5 and comma for 1.234,5.", tuple(DECIMALS)),
    )
    skip: int | None = setting(
        None,
        Number("Lines to skip", "Titles and comments above the table.", 0, 100_000_000, whole=True),
    )
    header: int | None = setting(
        None,
        Number(
            "Header lines",
            "Lines of names and units above the first row, or 0 for none.",
            0,
            MAX_HEADER,
            whole=True,
        ),
    )
    sheet: str | None = setting(
        None,
        Text("Sheet", "The name of the workbook's sheet that holds the table."),
    )
    layer: str | None = setting(
        None,
        Text("Layer or table", "Which one to read, where the file holds several."),
    )
    dates: str | None = setting(
        None, Choice("Dates", "Whether 01/02/2024 has the day or the month first.", ORDERS)
    )
    angles: str | None = setting(
        None,
        Choice(
            "Angles",
            "Whether columns that count west, south or in hours are turned into degrees.",
            ("degrees", "written"),
        ),
    )
