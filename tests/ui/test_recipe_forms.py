import json

import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QApplication,
    QCheckBox,
    QComboBox,
    QLineEdit,
    QListWidget,
    QPlainTextEdit,
    QTreeWidget,
)

from doctray.model.recipes import DocumentClass, Recipe
from doctray.services.registry import SERVICES
from doctray.store.recipes import RecipeBook, read_recipe, read_schema, write_recipe
from doctray.ui.recipes.dialog import RecipesDialog
from doctray.ui.recipes.editor import RecipeEditor
from tests.ui.acting import answer, appears, click, named, pick, press, words
from tests.waiting import until

Key = Qt.Key


@pytest.fixture
def book(tmp_path):
    return RecipeBook(tmp_path / "recipes")


async def opened(dialog):
    dialog.show()
    dialog.activateWindow()
    await until(dialog.isActiveWindow)
    return dialog


async def editor_of(book, recipe=None, operation=None):
    editor = await opened(RecipeEditor(recipe, book, list(SERVICES.values())))
    if operation:
        named(editor, "Name", QLineEdit).setText("Mine")
        operations = named(editor, "Operation", QComboBox)
        operations.setCurrentIndex(operations.findData(operation))
    return editor


async def list_of(book):
    dialog = await opened(RecipesDialog(book, list(SERVICES.values())))
    await until(lambda: names(dialog))
    return dialog


def names(dialog):
    recipes = dialog.findChild(QListWidget)
    return [recipes.item(row).text() for row in range(recipes.count())]


def write(text):
    QTest.keyClicks(QApplication.focusWidget(), text)


async def save(editor):
    click(editor, "Save")
    await until(lambda: not editor.isVisible())
    return editor.recipe


async def refusal(editor, text):
    click(editor, "Save")
    await until(lambda: text in words(editor))


def ticks(editor):
    return {tick.text() for tick in editor.findChildren(QCheckBox) if tick.isVisible()}


async def test_an_extract_recipe_is_made_without_json(book):
    editor = await editor_of(book, operation="extract")
    await refusal(editor, "Add at least one field")
    click(editor, "Add field")
    write("total")
    press(Key.Key_Tab)
    write("N")
    press(Key.Key_Tab)
    write("With tax")
    click(editor, "Add repeating group")
    write("lines")
    await refusal(editor, "“lines[]” has no fields")
    click(editor, "Add field")
    write("item")
    recipe = await save(editor)
    assert book.named("mine") == recipe
    assert recipe.json_schema["properties"] == {
        "total": {"type": "number", "description": "With tax"},
        "lines": {
            "type": "array",
            "items": {"type": "object", "properties": {"item": {"type": "string"}}},
        },
    }


async def test_editing_a_built_in_saves_a_copy(book):
    invoice = book.named("Invoice")
    editor = await editor_of(book, invoice)
    fields = named(editor, "Field list", QTreeWidget)
    fields.setCurrentItem(fields.topLevelItem(9))
    click(editor, "Move up")
    fields.setCurrentItem(fields.topLevelItem(0))
    click(editor, "Remove field")
    copy = await save(editor)
    assert (copy.name, book.named("Invoice")) == ("Invoice copy", invoice)
    kept = copy.json_schema["properties"]
    assert list(kept)[-2:] == ["line_items", "total"]
    assert kept.items() < invoice.json_schema["properties"].items()


async def test_a_schema_goes_in_and_out_whole(book, tmp_path):
    schema = {"properties": {"kind": {"enum": ["a", "b"]}}, "required": ["kind"]}
    (tmp_path / "in.json").write_text(json.dumps(schema))
    editor = await editor_of(book)
    click(editor, "Import schema…")
    await pick(tmp_path / "in.json")
    await until(lambda: editor.findChild(QTreeWidget).topLevelItem(0).text(0) == "kind")
    click(editor, "Export schema…")
    await pick(tmp_path / "out.json")
    await until((tmp_path / "out.json").exists)
    assert read_schema(tmp_path / "out.json") == read_schema(tmp_path / "in.json")


async def test_a_compare_ticks_nothing_unasked_and_offers_shared_outputs_only(book):
    editor = await editor_of(book, operation="compare")
    assert "each one is billed" in words(editor)
    await refusal(editor, "at least two providers")
    click(editor, "LlamaParse")
    click(editor, "Tables")
    click(editor, "Images")
    click(editor, "Datalab")
    assert "Tables" not in ticks(editor)
    recipe = await save(editor)
    assert (recipe.providers, recipe.outputs) == (("datalab", "llamaparse"), ("images",))


async def test_the_form_says_who_can_run_the_recipe_as_it_is_set(book):
    editor = await editor_of(book, operation="parse")
    assert "This computer" in words(editor)
    named(editor, "Effort", QComboBox).setCurrentIndex(3)
    assert "Runs on: NDI and Nace Console." in words(editor)
    named(editor, "Provider", QComboBox).setCurrentIndex(1)
    assert "No service can run this recipe" in words(editor)
    named(editor, "Pages", QLineEdit).setText("3-1")
    await refusal(editor, "“3-1” is not a page")


async def test_ground_takes_up_to_thirty_phrases(book):
    editor = await editor_of(book, operation="ground")
    phrases = named(editor, "Phrases", QPlainTextEdit)
    phrases.setPlainText("\n".join(f"clause {n}" for n in range(31)))
    await refusal(editor, "can find at most 30")
    phrases.setPlainText(" penalty \n\npenalty\nnotice")
    assert (await save(editor)).phrases == ("penalty", "notice")


@pytest.mark.parametrize(
    "options",
    [
        {"sheets": ("Q1, Q2", 'The "big" one'), "figures": True, "mode": "high"},
        {"providers": ("a-newer-provider",)},
        {"operation": "split", "classes": (DocumentClass(label="Bill"),), "instructions": "Keep"},
    ],
)
async def test_renaming_changes_nothing_else(book, options):
    recipe = Recipe(name="Old", **options)
    book.save(recipe)
    editor = await editor_of(book, recipe)
    write("Receipt")
    await refusal(editor, "There is already a recipe")
    write("s")
    assert (await save(editor)).fingerprint == recipe.fingerprint
    assert [own.name for own in book.all()[6:]] == ["Receipts"]


async def test_changes_are_not_discarded_unasked(book):
    editor = await editor_of(book)
    write("Half done")
    press(Key.Key_Escape)
    await answer("Discard")
    await until(lambda: not editor.isVisible())
    assert editor.recipe is None


async def test_a_recipe_is_duplicated_shared_and_deleted(book, tmp_path):
    dialog = await list_of(book)
    assert not named(dialog, "Delete…").isEnabled()
    click(dialog, "Duplicate…")
    click(await appears(RecipeEditor), "Save")
    await until(lambda: names(dialog)[-1] == "Markdown copy")
    click(dialog, "Share…")
    await pick(tmp_path / "shared.json")
    await until((tmp_path / "shared.json").exists)
    assert read_recipe(tmp_path / "shared.json") == Recipe(name="Markdown copy")
    click(dialog, "Delete…")
    assert "Markdown copy" in await answer("Delete")
    await until(lambda: len(names(dialog)) == 6)


async def test_an_import_never_replaces_a_recipe(book, tmp_path):
    book.save(Recipe(name="Mine"))
    (book.folder / "broken.json").write_text("{")
    write_recipe(Recipe(name="mine", pages="1"), tmp_path / "theirs.json")
    dialog = await list_of(book)
    assert "broken.json" in words(dialog)
    click(dialog, "Import…")
    await pick(tmp_path / "theirs.json")
    await until(lambda: names(dialog)[-2:] == ["Mine", "mine 2"])
