"""What a column's name and values, and the rest of its document, say about how to read it."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import lru_cache

from doctray.export.dates import EITHER, MONTH_FIRST, Dates, read_date
from doctray.export.numbers import Amount, is_identifier, read_amount


class Kind(Enum):
    """Of a value, or of a column."""

    BLANK = auto()  # Or a dash, "n/a" and the like.
    TEXT = auto()
    IDENTIFIER = auto()
    DIGITS = auto()  # A count or an identifier.
    AMOUNT = auto()
    DATE = auto()
    DISPUTED = auto()  # A column that is named like an identifier, but holds what looks like money.


CODES = (Kind.IDENTIFIER, Kind.DISPUTED)  # Columns that say nothing of how amounts are written.

Reading = tuple[Kind, Amount | Dates | None]

_PLACEHOLDERS = frozenset({"", "-", "--", "–", "—", "−", "n/a", "n.a.", "nil", "$", "€", "£"})
_DIGIT = re.compile(r"[0-9]")
_WORD_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
_IDENTIFIER_NAME = re.compile(
    r"\b(ids?|no|nr|num|\w+ numbers?|\w*nummer|\w*codes?|zip|plz|\w*phone|tel|fax|mobile|iban|bic"
    r"|(?<!\bon )account|ref|references?|skus?|ean|upc|gtin|isbn|serial|version|po|ssn|ein"
    r"|sire[nt])$"
    r"|^(id|code|n[uú]m[eé]ro)\b|(编号|号码|代码|番号)$"
)
_AMOUNT_NAME = re.compile(
    r"\b(\w*total|amount|price|cost|sum|balance|fee|quantity|qty|count|tax|discount"
    r"|\w*betrag|montant)s?\b"
)
_AMOUNT_IN_PROSE = re.compile(r"[$€£] ?[0-9][0-9.,]*[0-9]|(?<![0-9.,])[0-9]{1,3}[.,][0-9]{1,2} ?%")


@lru_cache(maxsize=65_536)
def read(text: str) -> Reading:
    if not _DIGIT.search(text):
        return (Kind.BLANK if text.lower() in _PLACEHOLDERS else Kind.TEXT), None
    if amount := read_amount(text):
        return (Kind.DIGITS if amount.is_bare else Kind.AMOUNT), amount
    if (dates := read_date(text)) is not None:
        return Kind.DATE, dates
    return (Kind.IDENTIFIER if is_identifier(text) else Kind.TEXT), None


@lru_cache(maxsize=4096)
def kind_by_name(name: str) -> Kind | None:
    words = _WORD_BREAK.sub(" ", name.replace("#", " no")).strip().lower()
    is_amount = _AMOUNT_NAME.search(words)
    if _IDENTIFIER_NAME.search(words) and not words.startswith(("total ", "amount ")):
        return Kind.IDENTIFIER
    return Kind.AMOUNT if is_amount else None


@dataclass
class Evidence:
    """What the values that can be read only one way have shown."""

    kinds: Counter[Kind] = field(default_factory=Counter)
    marks: set[str] = field(default_factory=set)  # Decimal marks.
    orders: set[str] = field(default_factory=set)  # Of day and month.
    fine_marks: set[str] = field(default_factory=set)  # Seen before three or more places.
    groupings: set[str] = field(default_factory=set)  # Seen between thousands.
    money: int = 0  # How many values have a currency or two places.

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Evidence":
        evidence = cls()
        for text, count in Counter(texts).items():
            kind, reading = read(text)
            evidence.kinds[kind] += count
            if isinstance(reading, Amount):
                places = 0
                if len(reading.marks) == 1:
                    evidence.marks.add(reading.marks)
                    if (places := len(reading.digits.partition(reading.marks)[2])) >= 3:
                        evidence.fine_marks.add(reading.marks)
                evidence.groupings.update(reading.grouping)
                evidence.money += count * bool(reading.currency or places == 2)
            elif reading and len(reading) == 1 and EITHER not in reading:
                evidence.orders.update(reading)
        return evidence

    @classmethod
    def of_prose(cls, text: str) -> "Evidence":
        """Only money and percentages count, since "3.1" may be a section."""
        return cls.of(match[0] for match in _AMOUNT_IN_PROSE.finditer(text))

    def include(self, other: "Evidence") -> None:
        self.kinds.update(other.kinds)
        self.marks |= other.marks
        self.orders |= other.orders
        self.fine_marks |= other.fine_marks
        self.groupings |= other.groupings
        self.money += other.money

    @property
    def likely_marks(self) -> set[str]:
        # Wherever the month comes first, the decimal mark is a point.
        return self.marks or ({"."} if self.orders == {MONTH_FIRST} else set())

    def column_kind(self, name: str, *, digits_count: bool = True) -> Kind:
        """AMOUNT, DATE, IDENTIFIER, DISPUTED, or TEXT for a column that is no one thing.

        Without `digits_count`, plain digits are identifiers unless something says otherwise.
        """
        named, kinds = kind_by_name(name), self.kinds
        filled = kinds.total() - kinds[Kind.BLANK]
        numbers = kinds[Kind.AMOUNT] + kinds[Kind.DIGITS]
        if named is Kind.IDENTIFIER:
            return Kind.DISPUTED if self.money * 2 > filled else named
        if kinds[Kind.DATE] * 2 > filled:
            return Kind.DATE
        if named and numbers:
            return named
        if not kinds[Kind.AMOUNT] and (kinds[Kind.IDENTIFIER] or (numbers and not digits_count)):
            return Kind.IDENTIFIER
        return Kind.AMOUNT if numbers and numbers * 2 >= filled else Kind.TEXT
