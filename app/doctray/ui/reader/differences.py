"""Which words of one provider's result the other lacks, a piece at a time."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from doctray.ui.reader.markup import comparable, rough_text
from doctray.ui.reader.pacing import paced
from doctray.ui.reader.pieces import MarkdownFile, Piece, Span

_MARGIN = 12_000  # Bytes of the other result to search on each side of the likely place.
_WIDEST = 120_000
_MOST_PAIRS = 40_000  # Of words, for an exact comparison.
_WORD = re.compile(r"[\u3040-\u9fff]|[^\s|\u3040-\u9fff]+")  # Chinese and Japanese have no spaces.


class Alignment:
    """Pairs places in two results: by the pages that both mark, and in proportion between."""

    def __init__(self, own: MarkdownFile, other: MarkdownFile) -> None:
        self._other = other
        theirs = dict(marker for piece in other.pieces for marker in piece.markers)
        self._pairs = [(0, 0)]
        for page, offset in (marker for piece in own.pieces for marker in piece.markers):
            if theirs.get(page, 0) > self._pairs[-1][1]:
                self._pairs.append((offset, theirs[page]))
        self._pairs.append((own.size + 1, other.size))

    def counterpart(self, offset: int) -> int:
        after = min(bisect_right(self._pairs, offset, key=lambda p: p[0]), len(self._pairs) - 1)
        (own_start, start), (own_end, end) = self._pairs[after - 1 : after + 1]
        return start + (offset - own_start) * (end - start) // (own_end - own_start)

    def differences(self, piece: Piece, shown: str) -> list[Span]:
        """Where `shown`, the text of `piece`, departs from the other result. Blocks."""
        # With no pages to go by, the two drift further apart.
        margin = _MARGIN if len(self._pairs) > 2 else 3 * _MARGIN
        start = max(0, self.counterpart(piece.start) - margin)
        end = min(self.counterpart(piece.end) + margin, start + _WIDEST)
        theirs = [word for word, _ in _words(rough_text(self._other.between(start, end)))]
        own = _words(shown)
        # A repeated table header was compared where it first stood.
        own = own[len(_words(rough_text(piece.lead.decode(errors="replace")))) :]
        runs = _unmatched([word for word, _ in own], theirs)
        return [(own[first][1][0], own[last - 1][1][1]) for first, last in runs]


def _words(text: str) -> list[tuple[str, Span]]:
    words = ((comparable(match[0]), match.span()) for match in paced(_WORD.finditer(text)))
    return [(word, span) for word, span in words if word.strip("-#:>•\ufffc")]


def _unmatched(own: Sequence[str], theirs: Sequence[str]) -> Iterator[Span]:
    # The first pass skips common words, which keeps it quick; the second settles its gaps.
    for kind, first, last, start, end in SequenceMatcher(None, own, theirs).get_opcodes():
        if kind not in ("replace", "delete"):
            continue
        length = last - first
        if first == 0 and last < len(own):  # The margins are not part of the difference.
            start = max(start, end - 2 * length)
        elif last == len(own) and first > 0:
            end = min(end, start + 2 * length)
        if length * (end - start) > _MOST_PAIRS:
            yield first, last
            continue
        exact = SequenceMatcher(None, own[first:last], theirs[start:end], autojunk=False)
        for step, a, b, _, _ in exact.get_opcodes():
            if step in ("replace", "delete"):
                yield first + a, first + b
