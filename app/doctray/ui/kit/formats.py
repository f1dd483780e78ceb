"""Numbers, sizes, times and costs, in the user's locale."""

from datetime import datetime

from PySide6.QtCore import QDateTime, QLocale

from doctray.model.jobs import Cost


def number(value: float, decimals: int = 2) -> str:
    """Grouped, with no more decimals than it needs."""
    needed = len(f"{value:.{decimals}f}".partition(".")[2].rstrip("0"))
    return _locale().toString(float(value), "f", needed)


def count(value: float, one: str, many: str = "") -> str:
    """Such as "1 page" or "1,204 pages"."""
    return f"{number(value)} {one if value == 1 else many or one + 's'}"


def percent(share: float) -> str:
    return f"{number(share * 100, 0)}{_locale().percent()}"


def size(in_bytes: int) -> str:
    return _locale().formattedDataSize(in_bytes, 1, QLocale.DataSizeFormat.DataSizeSIFormat)


def duration(seconds: float) -> str:
    """Such as "2.4 s", "3 min 5 s", "19 h" or "6 days"."""
    whole = round(seconds)
    if whole < 60:
        return f"{number(seconds, 1 if seconds < 10 else 0)} s"
    if whole < 3600:
        return f"{whole // 60} min {whole % 60} s".removesuffix(" 0 s")
    if whole < 48 * 3600:
        return f"{whole // 3600} h {whole // 60 % 60} min".removesuffix(" 0 min")
    return count(whole // 86400, "day")


def date(when: float | datetime) -> str:
    return _locale().toString(_local(when).date(), QLocale.FormatType.ShortFormat)


def moment(when: float | datetime) -> str:
    """The date and the time of day."""
    return _locale().toString(_local(when), QLocale.FormatType.ShortFormat)


def cost(reported: Cost) -> str:
    """Whatever the service reported; empty if it reported nothing."""
    parts = []
    if reported.usd is not None:
        # A page can cost a fraction of a cent.
        decimals = 2 if reported.usd >= 1 or round(reported.usd, 2) == round(reported.usd, 4) else 4
        parts.append(_locale().toCurrencyString(float(reported.usd), "US$", decimals))
    if reported.credits is not None:
        parts.append(count(reported.credits, "credit"))
    if reported.units is not None:
        parts.append(count(reported.units, "unit"))
    return " · ".join(parts)


def _locale() -> QLocale:
    # The C locale, which is what an unset one means, doesn't group digits.
    locale = QLocale()
    return QLocale("en_GB") if locale.language() is QLocale.Language.C else locale


def _local(when: float | datetime) -> QDateTime:
    return QDateTime.fromSecsSinceEpoch(
        int(when.timestamp() if isinstance(when, datetime) else when)
    )
