"""Recipes and schemas as files. These calls block."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from uuid import uuid4

from doctray.bundled import RESOURCES
from doctray.model.names import safe_name
from doctray.model.problems import Cause, Trouble
from doctray.model.recipes import Recipe
from doctray.model.schemas import Schema, checked_schema, without_duplicates
from doctray.store.durable import replace_file

RECIPE_FORMAT = 1

_FORMAT_KEY = "doctray_recipe"
_MAX_BYTES = 2_000_000
_BUILT_IN = ("markdown", "invoice", "receipt", "bank-statement", "contract-terms", "sort-by-type")
_ALIASES = {"parse": "markdown"}


class RecipeBook:
    """The built-in recipes, and the user's own in `folder`. Names ignore letter case."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def all(self) -> list[Recipe]:
        own = {_key(recipe.name): recipe for recipe in self._own().values()}
        return [*_built_in(), *(own[name] for name in sorted(own))]

    def is_built_in(self, name: str) -> bool:
        return any(_key(recipe.name) == _key(name) for recipe in _built_in())

    def named(self, name: str) -> Recipe:
        recipes = self.all()
        for recipe in recipes:
            if _key(recipe.name) == _key(name):
                return recipe
        names = ", ".join(recipe.name for recipe in recipes)
        raise Trouble.of(Cause.BAD_INPUT, f"There is no recipe “{name}”.", f"Choose from: {names}.")

    def has(self, name: str) -> bool:
        return self.is_built_in(name) or bool(self._files_of(name))

    def free_name(self, wanted: str) -> str:
        """`wanted`, numbered if it is taken."""
        name, number = wanted, 1
        while self.has(name):
            number += 1
            name = f"{wanted} {number}"
        return name

    def damaged(self) -> list[str]:
        """The names of the files that `all` had to leave out."""
        return sorted(path.name for path in {*self.folder.glob("*.json")} - self._own().keys())

    def save(self, recipe: Recipe) -> None:
        """Replaces the user's recipe of the same name."""
        self._refuse_built_in(recipe.name, "Choose another name.")
        path = next(reversed(self._files_of(recipe.name)), self.folder / file_name(recipe))
        if path.exists() and not self.has(recipe.name):  # Two names can share one safe spelling.
            path = path.with_stem(f"{path.stem} {uuid4().hex[:6]}")
        write_recipe(recipe, path)

    def delete(self, name: str) -> None:
        self._refuse_built_in(name, "It can't be deleted.")
        for path in self._files_of(name):
            with _changing(path):
                path.unlink(missing_ok=True)

    def _refuse_built_in(self, name: str, advice: str) -> None:
        if self.is_built_in(name):
            raise Trouble.of(Cause.BAD_INPUT, f"“{name}” is a built-in recipe.", advice)

    def _files_of(self, name: str) -> list[Path]:
        return [path for path, recipe in self._own().items() if _key(recipe.name) == _key(name)]

    def _own(self) -> dict[Path, Recipe]:
        found = {}
        for path in sorted(self.folder.glob("*.json")):
            with suppress(Trouble):
                recipe = read_recipe(path)
                if not self.is_built_in(recipe.name):
                    found[path] = recipe
        return found


def file_name(recipe: Recipe) -> str:
    return f"{safe_name(recipe.name)}.json"


def read_recipe(path: Path) -> Recipe:
    with _reading(path):
        data = _json_in(path)
        if not isinstance(data, dict) or not isinstance(data.get(_FORMAT_KEY), int):
            raise Trouble.of(
                Cause.BAD_INPUT,
                "This is not a DocTray recipe.",
                "If it is a JSON Schema, import it into the fields of an extract recipe.",
            )
        if data.pop(_FORMAT_KEY) > RECIPE_FORMAT:
            raise Trouble.of(Cause.BAD_INPUT, "A newer DocTray wrote this.", "Update DocTray.")
        if data.get("json_schema") is not None:
            data["json_schema"] = checked_schema(data["json_schema"])
        return Recipe.checked(data)


def write_recipe(recipe: Recipe, path: Path) -> None:
    _write_json({_FORMAT_KEY: RECIPE_FORMAT} | json.loads(recipe.stored), path)


def read_schema(path: Path) -> Schema:
    """Checked, and reduced to what the services accept."""
    with _reading(path):
        return checked_schema(_json_in(path))


def write_schema(schema: Schema, path: Path) -> None:
    _write_json(schema, path)


@cache
def _built_in() -> tuple[Recipe, ...]:
    return tuple(read_recipe(RESOURCES / "recipes" / f"{name}.json") for name in _BUILT_IN)


def _key(name: str) -> str:
    folded = name.strip().casefold()
    return _ALIASES.get(folded, folded)


def _json_in(path: Path) -> object:
    with path.open("rb") as file:
        content = file.read(_MAX_BYTES + 1)
    if len(content) > _MAX_BYTES:
        raise Trouble.of(Cause.BAD_INPUT, "It is over 2 MB, too large for a recipe or a schema.")
    data = json.loads(content, object_pairs_hook=without_duplicates)
    # `json` lets half a character through, which could then be neither sent nor saved.
    json.dumps(data, ensure_ascii=False).encode()
    return data


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong is told with the file's name."""
    try:
        yield
    except Trouble as trouble:
        why, advice = trouble.problem.message, trouble.problem.advice
    except OSError as error:
        why, advice = f"It can't be read: {error.strerror}.", ""
    except UnicodeError:
        why, advice = "Its text is not UTF-8.", "Save it again with the UTF-8 encoding."
    except json.JSONDecodeError as error:
        why = f"It is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        advice = "JSON takes straight double quotes, and no comments or trailing commas."
    except (RecursionError, ValueError):
        why, advice = "It is nested too deeply, or holds a number that is too long.", ""
    else:
        return
    raise Trouble.of(Cause.BAD_INPUT, f"{path.name}: {why}", advice)


def _write_json(data: object, path: Path) -> None:
    with _changing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        replace_file(path, f"{json.dumps(data, indent=2, ensure_ascii=False)}\n".encode())


@contextmanager
def _changing(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Trouble.of(Cause.DISK, f"{path.name} can't be changed: {error.strerror}.") from None
