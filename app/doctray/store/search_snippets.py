"""How a section is stored so that a hit in it can be shown without reading it word by word.

Beside the text lie its folded words, where a plain byte search finds a term, and landmarks
that tie places in the one to places in the other.
"""

import re
import zlib
from array import array
from bisect import bisect_right
from typing import NamedTuple, Self

from doctray.model.hits import Hit
from doctray.store.search_text import Section, readable
from doctray.store.search_words import Term, fold, span_of_words

_STRETCH = re.compile(r".{1,400}[^\s。，、]*+", re.DOTALL)
_CONTEXT = 70  # Characters on each side of a match.
_CONTEXT_WITH_MARKUP = 4 * _CONTEXT


class StoredSection(NamedTuple):
    text: bytes
    words: bytes
    landmarks: bytes  # Pairs: a place in the words, and the same place in the text.
    pages: bytes  # Pairs: a place in the text, and the page that starts there.
    offset: int | None

    @classmethod
    def of(cls, section: Section) -> Self:
        words, landmarks = bytearray(), array("i")
        for stretch in _STRETCH.finditer(section.text):
            if folded := fold(stretch[0]):
                landmarks.extend((len(words), stretch.start()))
                words += f" {folded}".encode()
        return cls(
            zlib.compress(section.text.encode(), 1),
            zlib.compress(words + b" ", 1),
            landmarks.tobytes(),
            array("i", [number for pair in section.pages for number in pair]).tobytes(),
            section.offset,
        )

    @property
    def folded(self) -> str:
        return zlib.decompress(self.words).decode()

    def hit(self, folder: str, terms: list[Term]) -> Hit | None:
        """At the first of `terms` that is here."""
        words = zlib.decompress(self.words)
        for term in terms:
            if (found := words.find(term.needle)) >= 0:
                break
        else:
            return None
        in_words, in_text = _last_pair_before(self.landmarks, found)
        text = zlib.decompress(self.text).decode()
        skip = words.count(b" ", in_words, found)
        start, end = span_of_words(text, in_text, skip, term.words.count(" ") + 1)
        return Hit(
            folder,
            _lead_in(text, start),
            readable(text[start:end]),
            _lead_out(text, end),
            _last_pair_before(self.pages, start)[1] or None,
            None if self.offset is None else self.offset + start,
        )


def _last_pair_before(packed: bytes, place: int) -> tuple[int, int]:
    pairs = array("i", packed)
    index = 2 * (bisect_right(pairs[::2], place) - 1)
    return pairs[index], pairs[index + 1]


def _lead_in(text: str, start: int) -> str:
    lead = readable(text[max(start - _CONTEXT_WITH_MARKUP, 0) : start]).lstrip()
    if len(lead) <= _CONTEXT:
        return lead
    lead = lead[-_CONTEXT:]
    return "…" + lead[lead.find(" ", 0, _CONTEXT // 3) + 1 :]


def _lead_out(text: str, end: int) -> str:
    rest = readable(text[end : end + _CONTEXT_WITH_MARKUP]).rstrip()
    if len(rest) <= _CONTEXT:
        return rest
    space = rest.rfind(" ", 2 * _CONTEXT // 3, _CONTEXT)
    return rest[: space if space > 0 else _CONTEXT] + "…"
