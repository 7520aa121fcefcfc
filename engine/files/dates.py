"""Dates and times as people write them. As a number, one is its seconds since 1970 in UTC."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime, timedelta

from gridlens.engine.files.numerals import is_missing

EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
ORDERS = ("day-first", "month-first")
_MONTHS = (  # how their names begin in English, German, French, Spanish, Italian and Portuguese
    "jan|jän|ene|gen",
    "feb|fév|fev",
    "mar|mär|mrz",
    "apr|avr|abr",
    "may|mai|mag",
    "jun|juin|giu",
    "jul|juil|lug",
    "aug|aoû|ago",
    "sep|set",
    "oct|okt|ott|out",
    "nov",
    "dec|dez|déc|dic",
)
_NAME, _YEAR = r"(?P<name>[^\W\d_]{3,10})\.?", r"(?P<year>\d{4}|\d\d)"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th|\.)?"
_CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r"(?:\s?(?P<half>[ap])\.?m\.?)?"
)
_ZONE = r" ?(?:Z|UTC|GMT)?(?:(?P<east>[-+]\d\d):?(?P<east_minutes>\d\d)?)?"
_DATES = (
    r"(?P<year>\d{4}) ?[-/.:年년] ?(?P<month>\d\d?) ?[-/.:月월] ?(?P<day>\d\d?)[日일.]?",
    rf"(?P<first>\d\d?)(?P<mark>[-/.]) ?(?P<other>\d\d?)(?P=mark) ?{_YEAR}",
    rf"(?:\w+,? )??{_DAY}(?:[-/ ]| de )?{_NAME}(?:[-/ ]|, | de )?{_YEAR}",
    rf"(?:\w+,? )??{_NAME} {_DAY},? {_YEAR}",
)
_SPELLINGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        *(rf"{date}(?:(?:[T_]|,? +){_CLOCK}{_ZONE})?" for date in _DATES),
        r"(?P<year>\d{4})(?P<month>\d\d)(?P<day>\d\d)T(?P<hour>\d\d)(?P<minute>\d\d)"
        rf"(?P<second>\d\d(?:\.\d+)?)?{_ZONE}",
        r"(?P<year>(?:18|19|20)\d\d)-(?P<month>\d\d)",
        _CLOCK + _ZONE,
    )
]


def _parts(text: str) -> dict[str, str]:
    text = text.strip()
    for spelling in _SPELLINGS if len(text) < 60 else ():
        if found := spelling.fullmatch(text):
            return found.groupdict("")
    return {}


def to_seconds(text: str, order: str | None) -> float | None:
    """None if the text is no date, or if it is one of two and there is no `order` to tell which."""
    if not (parts := _parts(text)):
        return float("nan") if is_missing(text) else None
    year, month, day = (int(parts.get(key, 1)) for key in ("year", "month", "day"))
    if len(parts.get("year", "")) < 4:  # two digits turn over as in POSIX; a bare time has none
        year = year + (1900 if year > 68 else 2000) if "year" in parts else EPOCH.year
    if "name" in parts:
        named = (at for at, own in enumerate(_MONTHS, 1) if re.match(own, parts["name"].lower()))
        month = next(named, 0)
    if "first" in parts:
        day, month = int(parts["first"]), int(parts["other"])
        if order is None and day != month and max(day, month) <= 12:
            return None
        if order == ORDERS[1] or (order is None and month > 12):
            day, month = month, day
    hour, minute = (int(parts.get(key) or 0) for key in ("hour", "minute"))
    second = float((parts.get("second") or "0").replace(",", "."))
    if half := parts.get("half"):
        hour = hour % 12 + 12 * (half in "pP")
    if east := parts.get("east"):
        second -= 3600 * int(east) + 60 * int(east[0] + (parts["east_minutes"] or "0"))
    try:
        return (
            datetime(year, month, day, hour, minute, tzinfo=UTC) - EPOCH
        ).total_seconds() + second
    except ValueError:
        return None


def is_date(text: str) -> bool:
    return any(to_seconds(text, order) is not None for order in ORDERS) and not is_missing(text)


def are_dates(texts: Iterable[str]) -> bool:
    """Whether most of the cells that hold something are dates or times."""
    filled = [is_date(text) for text in texts if not is_missing(text)]
    return 0 < 0.8 * len(filled) <= sum(filled)


def has_an_order(text: str) -> bool:
    """Whether it starts with two numbers, of which either could be the day."""
    return "first" in _parts(text)


def find_order(texts: Iterable[str]) -> str | None:
    """As a day beyond 12 shows it. Dots, as in 1.2.2024, are written only with the day first."""
    found = [parts for parts in map(_parts, texts) if "first" in parts]
    days = sum(int(one["first"]) > 12 for one in found)
    months = sum(int(one["other"]) > 12 for one in found)
    if days or months:
        return ORDERS[months > days]
    return ORDERS[0] if found and all(one["mark"] == "." for one in found) else None


def moment_of(seconds: float) -> datetime:
    """Within the years that Python has."""
    return EPOCH + timedelta(seconds=min(max(seconds, -6.2e10), 2.5e11))


def date_text(seconds: float, precision: float = 1) -> str:
    """As ISO 8601, down to the day, minute or second that `precision` in seconds calls for."""
    moment = moment_of(seconds if precision >= 60 else round(seconds, 3)).replace(tzinfo=None)
    if precision >= 86_400:
        return moment.date().isoformat()
    last = "minutes" if precision >= 60 else "seconds" if precision >= 1 else "milliseconds"
    return moment.isoformat(" ", last).removeprefix("1970-01-01 ")
