"""What counts as a word, and as the same word. The index, queries and snippets all ask here."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

BLANK = "\0"  # Stands in for markup, so that offsets hold. It neither shows nor parts words.

_UNSEEN = f"{BLANK}\u00ad\u200c\u200d\u2060"
_MARKS = "".join(c for c in map(chr, range(0x300, 0x3100)) if unicodedata.category(c)[0] == "M")
# These continue a character: accents, the rest of a decomposed Hangul syllable, kana voicing.
_TRAILING = f"{_MARKS}\u1160-\u11ff\ufe00-\ufe0f\uff9e\uff9f"
# Each is a word by itself: scripts written without spaces, and footnote marks.
_SOLO = (
    "\u0e01-\u0e30\u0e32\u0e33\u0e40-\u0e46\u0e81-\u0eb0\u1100-\u115f\u1780-\u17b3\u2e80-\u2fdf"
    "\u3005-\u3007\u3041-\u3096\u309d-\u309f\u30a1-\u30fa\u30fc-\u9fff\uac00-\ud7a3\uf900-\ufaff"
    "\uff66-\uff9d\U00020000-\U0003ffff¹²³⁰⁴-⁹"
)
_LETTER = rf"[^\W_{_SOLO}]"
# Left to `re` to compile at first use: that takes 40 ms, which most commands can do without.
_WORD = (
    rf"{_LETTER}++(?:[{_TRAILING}]{_LETTER}*+|[{_UNSEEN}]++{_LETTER}++)*+|[{_SOLO}][{_TRAILING}]*+"
)
_ACCENTS = re.compile("[\u0300-\u036f\u0591-\u05c7\u064b-\u065f\ufe00-\ufe0f]")
# Letters whose stroke or second half Unicode doesn't count as an accent.
_PLAIN_LETTERS = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", **dict.fromkeys(_UNSEEN, "")}
)
_QUERY_PART = re.compile(r'["“”„«»＂]([^"“”„«»＂]*)["“”„«»＂]|([^\s"“”„«»＂]+)')
_SHORTEST_PREFIX = 3


@dataclass(frozen=True, slots=True)
class Term:
    """Folded words that must stand next to each other."""

    words: str
    is_prefix: bool = False

    @property
    def expression(self) -> str:
        return f'"{self.words}"' + "*" * self.is_prefix

    @property
    def needle(self) -> bytes:
        """How it looks among folded words that have a space on both sides."""
        return f" {self.words}{'' if self.is_prefix else ' '}".encode()


def fold(text: str) -> str:
    """Its words without case, accents or width, with one space between them."""
    return " ".join(filter(None, map(_fold_word, re.findall(_WORD, text))))


def span_of_words(text: str, start: int, skip: int, count: int) -> tuple[int, int]:
    """Where in `text` the `count` folded words are that come `skip` words after `start`."""
    first = end = start
    seen = 0
    for word in re.compile(_WORD).finditer(text, start):
        if seen <= skip:
            first = word.start()
        if folded := _fold_word(word[0]):
            seen += folded.count(" ") + 1
        end = word.end()
        if seen >= skip + count:
            break
    return first, end


def readings(query: str) -> list[list[Term]]:
    """The query as typed, then with its last word as a prefix, if it may be unfinished."""
    parts = [(fold(quoted or bare), bool(bare)) for quoted, bare in _QUERY_PART.findall(query)]
    parts = [(words, is_bare) for words, is_bare in parts if words]
    if not parts:
        return []
    terms = [Term(words) for words, _ in parts]
    last, is_bare = parts[-1]
    if is_bare and len(last) >= _SHORTEST_PREFIX and len(last.rpartition(" ")[2]) > 1:
        return [terms, [*terms[:-1], Term(last, is_prefix=True)]]
    return [terms]


@lru_cache(maxsize=2**16)
def _fold_word(word: str) -> str:
    if word.isascii():
        return word.lower().replace(BLANK, "")
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", word).casefold())
    # One character may unfold into several words, as ½ and ㍿ do.
    plain = unicodedata.normalize("NFC", bare.translate(_PLAIN_LETTERS))
    return " ".join(re.findall(_WORD, plain))
