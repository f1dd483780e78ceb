"""Finding a saved result again by what it says."""

import subprocess
import sys
import tracemalloc
import unicodedata
from contextlib import closing
from datetime import UTC, datetime

import pytest

from doctray.model.hits import Hit
from doctray.model.results import Correction, Findings, Manifest
from doctray.store import search
from doctray.store.saved import MANIFEST, add_correction
from doctray.store.search import SearchIndex

NOW = datetime(2026, 3, 1, tzinfo=UTC)
FILLER = "Nothing of note happened on this day.\n\n"


class Archive:
    def __init__(self, root, index):
        self.root, self.index = root, index

    def write(self, folder, content, name="scan.pdf"):
        is_markdown = isinstance(content, str)
        manifest = Manifest(
            account={"id": "local", "name": "local", "service": "local", "url": ""},
            batch={"name": "March", "folder": "March"},
            source={"name": name, "location": ""},
            operation="parse" if is_markdown else "extract",
            idempotency_key="key",
            created_at=NOW,
            main="result.md" if is_markdown else "findings.json",
        )
        path = self.root / folder
        path.mkdir(parents=True, exist_ok=True)
        (path / MANIFEST).write_bytes(manifest.model_dump_json().encode())
        text = content if is_markdown else content.model_dump_json()
        (path / manifest.main).write_bytes(text.encode())

    def save(self, folder, content, name="scan.pdf"):
        self.write(folder, content, name)
        self.index.add(self.root, [folder])

    def found(self, words, limit=50):
        return [hit.folder for hit in self.index.find(words, limit)]


@pytest.fixture
def archive(tmp_path):
    with closing(SearchIndex(tmp_path / "search.db")) as index:
        yield Archive(tmp_path, index)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_hit_shows_plain_text_and_where_to_open(archive, line_end):
    markdown = (
        "--- Page 1 ---\n\n# Costs\n\n--- Page 2 ---\n\n| Firm | Due |\n|---|---|\n"
        "| **Société** R&amp;D | [1\\*2](https://example.com/x)<br>soon |\n"
    ).replace("\n", line_end)
    archive.save("March/a", markdown)
    assert archive.index.find("societe") == [
        Hit("March/a", "Costs Firm Due ", "Société", " R&D 1*2 soon", 2, markdown.index("Société"))
    ]
    assert [archive.found(noise) for noise in ("page", "br", "amp", "example")] == [[]] * 4


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Zürich", "ZURICH"),
        (unicodedata.normalize("NFD", "Crème brûlée"), "crème brûlée"),
        ("cafe", unicodedata.normalize("NFD", "café")),
        ("Straße", "strasse"),
        ("Łódź", "lodz"),
        ("ＩＮＶ２０２４", "inv2024"),
        ("ﬁnance", "finance"),
        ("ｶﾞｽ", "ガス"),
        (unicodedata.normalize("NFD", "서울"), "서울"),
        ("Отчёт", "отчет"),
        ("हिन्दी", "हिन्दी"),
        ("INV-2024/03", "inv-2024/03"),
        ("a.b", "a.b"),
        ("NOT", "NOT"),
        ("near far", 'NEAR(far* "'),
        ("Revenue", "reven"),
    ],
)
def test_spelling_does_not_matter_and_the_hit_keeps_the_documents_own(archive, written, typed):
    markdown = f"{FILLER * 30}½ ㍿ see {written} here"
    archive.save("a", markdown)
    [hit] = archive.index.find(typed)
    assert (hit.match, hit.offset, hit.after) == (written, markdown.rindex(written), " here")


def test_two_chinese_characters_are_found_inside_a_run(archive):
    archive.save("a", "安徽省建设用地使用标准2020年版")
    [hit] = archive.index.find("用地")
    assert (hit.before, hit.match, hit.offset) == ("安徽省建设", "用地", 5)
    assert archive.found("地用") == []


def test_all_words_must_match_and_quotes_keep_them_together(archive):
    archive.save("together", "The net profit of INV-2024/03")
    archive.save("apart", "Profit, net of tax, on INV-2024/04 and 03 others")
    archive.save("half", "Gross profit")
    assert sorted(archive.found("net profit")) == ["apart", "together"]
    for typed in ('"net profit"', "“net profit”", "INV-2024/03"):
        assert archive.found(typed) == ["together"]


@pytest.mark.parametrize("typed", ["", '"', "*", "-", "a OR", "words:", "^ (", "\0", "\ud800"])
def test_stray_marks_find_nothing_and_break_nothing(archive, typed):
    archive.save("a", "Profit")
    assert archive.found(typed) == []


def test_the_best_match_comes_first_and_whole_words_before_longer_ones(archive):
    archive.save("longer", "Rental rental rental")
    archive.save("passing", f"{FILLER * 20}Rent")
    archive.save("about", "Rent is due. Rent rose.")
    assert archive.found("rent") == ["about", "passing", "longer"]
    assert archive.found("rent", limit=1) == ["about"]


def test_a_common_word_reaches_older_results_too(archive, monkeypatch):
    monkeypatch.setattr(search, "_RANKED_AT_ONCE", 2)
    for folder in "abcde":
        archive.save(folder, "Rent")
    assert sorted(archive.found("rent")) == list("abcde")


def test_a_result_is_found_by_its_name(archive):
    archive.save("a", "", name="Lease_2026.pdf")
    assert archive.index.find("lease") == [Hit("a", "", "Lease", "_2026.pdf", None, None)]


def test_fields_corrections_labels_and_phrases_are_found(archive):
    findings = Findings(
        fields=[{"path": ["vendor_name"], "value": "Quilmer", "places": [{"page": 3}]}],
        labels=[{"label": "Invoice"}],
        matches=[{"phrase": "late fee"}, {"phrase": "penalty", "status": "not_found"}],
    )
    archive.write("a", findings)
    add_correction(
        archive.root / "a", Correction(pointer="/vendor_name", value="Quillmere", at=NOW)
    )
    archive.index.add(archive.root, ["a"])
    [hit] = archive.index.find("quillmere")
    assert (hit.page, hit.offset) == (3, None)
    assert archive.found('vendor quilmer invoice "late fee"') == ["a"]
    assert archive.found("penalty") == []


def test_a_long_result_is_one_hit_at_the_right_place_and_is_never_held_whole(archive):
    markdown = f"Goodwill\n\n--- Page 7 ---\n\n{('-' * 400 + FILLER) * 10_000}Impairment"
    archive.write("a", markdown)
    tracemalloc.start()
    archive.index.add(archive.root, ["a"])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < len(markdown) / 2
    [hit] = archive.index.find("goodwill impairment")
    assert (hit.match, hit.page, hit.offset) == ("Impairment", 7, markdown.index("Impairment"))
    assert archive.found("nothing") == ["a"]


def test_indexing_again_replaces_and_removing_forgets(archive):
    assert archive.index.is_new
    archive.save("a", "Draft", name="old.pdf")
    archive.save("a", "Final")
    assert [archive.found(word) for word in ("draft", "old", "final")] == [[], [], ["a"]]
    assert not archive.index.is_new
    archive.index.remove(["a", "never indexed"])
    assert archive.found("final") == []


def test_an_unreadable_folder_is_dropped_and_the_rest_go_on(archive):
    archive.save("lost", "Rent")
    (archive.root / "lost" / "result.md").unlink()
    archive.write("fine", "Rent")
    archive.index.add(archive.root, ["lost", "missing", "fine"])
    assert archive.found("rent") == ["fine"]


@pytest.mark.parametrize("intact_bytes", [0, 4096])
def test_a_damaged_index_starts_afresh_and_says_so(archive, intact_bytes):
    archive.save("a", "Rent")
    archive.index.close()
    path = archive.root / "search.db"
    path.write_bytes(path.read_bytes()[:intact_bytes].ljust(path.stat().st_size, b"x"))
    assert archive.found("rent") == []
    assert archive.index.is_new
    archive.save("a", "Rent")
    assert archive.found("rent") == ["a"]


def test_what_other_processes_add_is_found_here(archive):
    script = (
        "import pathlib, sys; from doctray.store.search import SearchIndex;"
        "root = pathlib.Path(sys.argv[1]); SearchIndex(root / 'search.db').add(root, sys.argv[2:])"
    )
    for folder in "ab":
        archive.write(folder, "Rent")
    workers = [subprocess.Popen([sys.executable, "-c", script, archive.root, f]) for f in "ab"]
    assert archive.found("profit") == []
    assert [worker.wait() for worker in workers] == [0, 0]
    assert sorted(archive.found("rent")) == ["a", "b"]
