"""Every way in which a piece of text can be read as a number."""

import re
from contextlib import suppress
from decimal import Decimal
from functools import cache, lru_cache
from typing import NamedTuple

from babel.numbers import NumberFormatError, get_group_symbol, list_currencies, parse_decimal

EXCEL_DIGITS = 15  # Excel turns any further digits into zeros.
_LONGEST = 48

# Between them these cover every grouping; spaces and apostrophes stand in for their separators.
_LOCALES = {".": ("en_US", "en_IN"), ",": ("de_DE",)}
_CURRENCY = r"[A-Z]{0,2}[$€£¥₹₩₽₺₪฿￥]|[A-Z]{3}(?= )|(?<=[\d ])[A-Z]{3}|kr\.?|zł|Kč|Fr\.|元|円"
_AMOUNT = re.compile(
    rf"(?P<open>[-+(])? ?(?:(?P<before>{_CURRENCY}) ?(?P<inner>[-+(])? ?)?"
    r"(?P<digits>[0-9](?:[0-9.,' ]*[0-9])?|\.[0-9]+)"
    rf"(?P<close>[-)])? ?(?:(?P<percent>%)|(?P<after>{_CURRENCY}))? ?(?P<last>\))?"
)
_SIGNS = {"": "", "+": "", "-": "-", "()": "-"}
_PLAIN_MARKS = str.maketrans("\u00a0\u202f\u2009’ʼ−–", "   ''--")
_SHAPE = str.maketrans("0123456789", "1111111111")
_NOT_DIGITS = re.compile(r"[^0-9]")
_IDENTIFIER = re.compile(r"0[0-9]+|[0-9]{16,}|\+[0-9][0-9 ]{7,}")
_SERIAL = re.compile(r"(19|20)[0-9]{2}\.[0-9]{3,}")  # A year and a running number.
_EXPONENT = re.compile(r"([-+]?)([0-9](?:([.,])[0-9]{1,14})?[eE][-+][0-9]{1,3})")
# A line break arrives as an ordinary space, but no number of its own starts with a zero.
_GAP = re.compile(r"[0-9] [1-9]")


class Amount(NamedTuple):
    digits: str  # With its separators.
    marks: str  # Each decimal mark under which `digits` is well formed; none if it is unsafe.
    sign: str  # As printed: "", "+", "-" or "()".
    currency: str
    percent: bool
    may_be_two: bool = False  # As "100 200" may.

    @property
    def is_ambiguous(self) -> bool:
        return len(self.marks) > 1 and ("." in self.digits or "," in self.digits)

    @property
    def is_bare(self) -> bool:
        """Only digits, which an identifier could be as well."""
        decorated = self.sign or self.currency or self.percent
        digits = self.digits.replace(" ", "")
        return not decorated and (digits.isdigit() or _SERIAL.fullmatch(digits) is not None)

    @property
    def grouping(self) -> str:
        """What it shows to stand between thousands, if anything."""
        if self.is_ambiguous or not self.marks or (self.may_be_two and "," not in self.digits):
            return ""
        return self.digits.partition(self.marks[0])[0].lstrip("0123456789")[:1]

    def value(self, mark: str) -> Decimal:
        whole, _, fraction = self.digits.partition(mark)
        exponent = -len(fraction) - 2 * self.percent
        return Decimal(f"{_SIGNS[self.sign]}{_NOT_DIGITS.sub('', whole)}{fraction}E{exponent}")

    def number_format(self, mark: str) -> str:
        """An Excel format that shows what was printed: places, grouping, currency and sign."""
        whole, _, fraction = self.digits.partition(mark)
        grouped = not whole.isdigit() and bool(whole)
        return _format(len(fraction), grouped, self.sign, self.currency, self.percent)


def is_identifier(text: str) -> bool:
    """Digits that a number would spoil: a leading zero, too many of them, a phone number."""
    return _IDENTIFIER.fullmatch(text) is not None


def read_amount(text: str) -> Amount | None:
    if exponent := _EXPONENT.fullmatch(text):
        return _written_out(*exponent.groups(""))
    match = len(text) <= _LONGEST and _AMOUNT.fullmatch(text.translate(_PLAIN_MARKS))
    if not match or is_identifier(text):
        return None
    opening, before, inner, digits, close, percent, after, last = match.groups("")
    sign, currency = opening + inner + close + last, before or after
    if sign not in _SIGNS or (before and (after or percent)) or not _is_currency(currency):
        return None
    if len(digits) > EXCEL_DIGITS and len(_NOT_DIGITS.sub("", digits).lstrip("0")) > EXCEL_DIGITS:
        return None
    if close == "-" and digits.isdigit() and not (currency or percent):
        return Amount(digits, "", sign, "", False)  # "2019-" is as likely an open range.
    leading_zero = digits[0] == "0"
    marks = _decimal_marks("0" * leading_zero + digits[leading_zero:].translate(_SHAPE))
    may_be_two = _GAP.search(text) is not None and " 0" not in digits
    return Amount(digits, marks, sign, currency, bool(percent), may_be_two) if marks else None


def _written_out(sign: str, text: str, mark: str) -> Amount:
    number = Decimal(text.replace(",", "."))
    # From twelve digits on, this is what Excel makes of an identifier, and its end is lost.
    if not -EXCEL_DIGITS <= number.adjusted() < 11:
        return Amount(text, "", sign, "", False)
    digits = format(number, "f")
    marks = mark or ("." if "." in digits else ".,")
    return Amount(digits.replace(".", marks[0]), marks, sign, "", False)


@cache
def _is_currency(text: str) -> bool:
    return not (text.isalpha() and text.isupper()) or text in list_currencies()


@lru_cache(maxsize=4096)
def _decimal_marks(shape: str) -> str:
    """Babel's strict reading is slow, so it judges each arrangement of digits only once."""
    marks = ""
    for mark, locales in _LOCALES.items():
        whole, _, fraction = shape.partition(mark)
        for locale in locales:
            group = get_group_symbol(locale)
            spelled = whole if group in whole else re.sub("[ ']", group, whole)
            with suppress(NumberFormatError):
                number = parse_decimal(spelled or "0", locale, strict=True)
                padded = whole.startswith("0") and number != 0
                if not padded and (not fraction or fraction.isdigit()):
                    marks += mark
                    break
    return marks


@lru_cache(maxsize=4096)
def _format(places: int, grouped: bool, sign: str, currency: str, percent: bool) -> str:
    pattern = ("#,##0" if grouped else "0") + ("." + "0" * places if places else "")
    pattern = (f'"{currency} "' if currency else "") + pattern + "%" * percent
    return {"()": f"{pattern};({pattern})", "+": f"+{pattern};-{pattern}"}.get(sign, pattern)
