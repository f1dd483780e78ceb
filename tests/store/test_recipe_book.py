import pytest

from doctray.model.problems import Trouble
from doctray.model.recipes import Recipe
from doctray.store.recipes import RecipeBook, read_recipe, read_schema

SCHEMA = '{"properties": {"größe": {"type": "number"}}}'


@pytest.fixture
def book(tmp_path):
    return RecipeBook(tmp_path / "recipes")


def test_built_ins_come_first_and_cannot_be_changed(book):
    book.save(Recipe(name="Annual reports"))
    assert [recipe.name for recipe in book.all()] == [
        *("Markdown", "Invoice", "Receipt", "Bank statement", "Contract terms"),
        *("Sort by document type", "Annual reports"),
    ]
    assert book.named("PARSE") == Recipe(name="Markdown")
    with pytest.raises(Trouble, match="built-in"):
        book.save(Recipe(name="invoice"))
    with pytest.raises(Trouble, match="built-in"):
        book.delete("Receipt")
    with pytest.raises(Trouble, match="Choose from: Markdown, Invoice"):
        book.named("Invoices")


def test_any_name_is_kept_inside_the_folder_and_apart_from_the_others(book):
    names = {"a/b", "a:b", "../up", "CON", "..", "表" * 300}
    for name in names:
        book.save(Recipe(name=name))
    assert {recipe.name for recipe in book.all()[6:]} == names
    assert len(list(book.folder.iterdir())) == len(names)


def test_saving_again_replaces_and_deleting_removes(book):
    book.save(Recipe(name="Mine"))
    book.save(Recipe(name="MINE", pages="2"))
    assert book.all()[6:] == [Recipe(name="MINE", pages="2")]
    book.delete("mine")
    assert book.all()[6:] == []


def test_a_damaged_file_hides_nothing_and_is_not_overwritten(book):
    book.save(Recipe(name="Good"))
    (book.folder / "Bad.json").write_text("{")
    book.save(Recipe(name="Bad"))
    assert [recipe.name for recipe in book.all()[6:]] == ["Bad", "Good"]
    assert book.damaged() == ["Bad.json"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"doctray_recipe": 2, "name": "A"}', "newer DocTray"),
        ('{"doctray_recipe": 1, "name": "A", "password": "x"}', "password"),
        (SCHEMA, "not a DocTray recipe"),
    ],
)
def test_a_shared_file_that_is_not_a_recipe_says_why(tmp_path, content, said):
    (tmp_path / "shared.json").write_text(content, "utf-8")
    with pytest.raises(Trouble, match=said):
        read_recipe(tmp_path / "shared.json")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be"])
def test_a_schema_is_read_in_any_unicode_encoding(tmp_path, encoding):
    (tmp_path / "s.json").write_text(SCHEMA, encoding)
    assert list(read_schema(tmp_path / "s.json")["properties"]) == ["größe"]


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (SCHEMA.encode("cp1252"), "not UTF-8"),
        (b'{"properties": {"a": {}, "a": {}}}', "“a” is there twice"),
        (b'{\n"properties": {},}', "line 2"),
        (b"[" * 100_000, "nested too deeply"),
        (b" " * 2_000_001, "too large"),
    ],
    ids=["legacy", "duplicate", "comma", "deep", "large"],
)
def test_a_bad_schema_file_is_named_with_its_fault(tmp_path, content, said):
    (tmp_path / "s.json").write_bytes(content)
    with pytest.raises(Trouble, match=f"s.json: .*{said}"):
        read_schema(tmp_path / "s.json")
