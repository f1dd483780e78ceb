"""Every way in which a piece of text can be read as a date."""

import re
from contextlib import suppress
from datetime import date, datetime
from functools import cache

from babel.dates import get_month_names

DAY_FIRST = "day first"
MONTH_FIRST = "month first"
EITHER = "either"  # The text leaves no doubt, and so says nothing of its neighbours.

_LANGUAGES = ("en", "de", "fr", "nl", "es", "it", "pt")
_EARLIEST = date(1900, 3, 1)  # Excel counts days wrongly before this.
_YEAR_FIRST = re.compile(r"(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?", re.ASCII)
_YEAR_LAST = re.compile(r"(\d\d?)([-/.]) ?(\d\d?)\2 ?(\d{4}|\d\d)", re.ASCII)
_WITH_TIME = re.compile(r"\d{4}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d)?", re.ASCII)
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th|er|\.)?"
_MONTH = r"(?P<month>[^\W\d]{3,10})\.?"
_YEAR = r",?[ -](?:de )?(?P<year>[0-9]{4})"
_IN_WORDS = (
    re.compile(rf"{_DAY}[ -](?:de )?{_MONTH}{_YEAR}"),
    re.compile(f"{_MONTH} {_DAY}{_YEAR}"),
)

Dates = dict[str, date]  # By the order that gives each.


def read_date(text: str) -> Dates | None:
    """None for what is no date; empty for a date that can't be placed, such as 8/9/22."""
    if match := _YEAR_LAST.fullmatch(text):
        first, second, year = int(match[1]), int(match[3]), int(match[4])
        if first == second:
            return _real({EITHER: (year, first, second)})
        return _real({DAY_FIRST: (year, second, first), MONTH_FIRST: (year, first, second)})
    if match := _YEAR_FIRST.fullmatch(text):
        return _real({EITHER: (int(match[1]), int(match[2]), int(match[3]))})
    if _WITH_TIME.fullmatch(text):
        with suppress(ValueError):
            moment = datetime.fromisoformat(text)
            return {EITHER: moment} if moment.date() >= _EARLIEST else {}
    for pattern in _IN_WORDS:
        if (match := pattern.fullmatch(text)) and (month := _months().get(match["month"].lower())):
            return _real({EITHER: (int(match["year"]), month, int(match["day"]))})
    return None


def _real(readings: dict[str, tuple[int, int, int]]) -> Dates:
    dates = {}
    for order, parts in readings.items():
        with suppress(ValueError):
            if (day := date(*parts)) >= _EARLIEST:
                dates[order] = day
    return dates


@cache
def _months() -> dict[str, int]:
    return {
        name.lower().rstrip("."): number
        for language in _LANGUAGES
        for names in (
            get_month_names(locale=language),
            get_month_names("abbreviated", locale=language),
        )
        for number, name in names.items()
    }
