"""Whatever a file is called, its result's path is safe on all three systems."""

import unicodedata

from hypothesis import example, given, settings
from hypothesis import strategies as st

from doctray.model.jobs import Source
from doctray.model.names import BATCH_LENGTH, places
from doctray.model.rows import Found

RESERVED = {"con", "prn", "aux", "nul", "com1", "lpt1"}
AWKWARD = ["CON", "aux.tar", "Nul ", "..", ".", " ", "a", "A", "a (2)", "a.", "é", "e\u0301"]
AWKWARD += ["a:b", "a\\b", "x" * 255, "📄" * 63, "報" * 85]

names = st.sampled_from(AWKWARD) | st.text(min_size=1, max_size=90)
drops = st.lists(st.tuples(st.lists(names, max_size=6), names), max_size=12)


@settings(max_examples=50, derandomize=True, database=None, deadline=None)
@given(drops)
@example([([], name) for name in AWKWARD * 2])
@example([(["x" * 33] * depth, "x" * 61) for depth in range(4) for _ in range(11)])
def test_places_are_safe_short_and_never_collide(drop):
    found = [Found(Source(f"{name}.pdf"), tuple(folders)) for folders, name in drop]
    paths = places(found)

    alike = {unicodedata.normalize("NFC", path).casefold() for path in paths}
    assert len(alike) == len(found)
    assert not [path for path in alike for other in alike if other.startswith(f"{path}/")]
    for path in paths:
        archive, batch, name = "a" * 40, "b" * BATCH_LENGTH, path.rpartition("/")[2]
        longest = f"{archive}/{batch} (2)/{path} (copy 2)/pdf-inspector/{name}.json"
        assert len(longest) < 260
        for part in longest.split("/"):
            assert part == part.strip(". ") != "" and len(part.encode()) < 255
            assert part.partition(".")[0].strip().lower() not in RESERVED
            assert part.isprintable() and not set(part) & set('<>:"\\|?*')
