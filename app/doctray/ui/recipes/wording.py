"""Operations and recipes in the analyst's words."""

from collections.abc import Sequence
from typing import NamedTuple

from PySide6.QtCore import QLocale

from doctray.model.accounts import Abilities, Provider
from doctray.model.recipes import Recipe
from doctray.model.states import Operation
from doctray.ui.kit.theme import Tone


class Look(NamedTuple):
    title: str
    icon: str
    purpose: str


OPERATIONS = {
    Operation.PARSE: Look("Parse", "file-text", "Turns each document into text and tables."),
    Operation.EXTRACT: Look("Extract", "forms", "Reads the same fields from every document."),
    Operation.CLASSIFY: Look("Classify", "tag", "Says which class each document belongs to."),
    Operation.SPLIT: Look("Split", "scissors", "Cuts a bundle into the documents inside it."),
    Operation.GROUND: Look("Ground", "focus-2", "Finds where phrases appear on the page."),
    Operation.COMPARE: Look("Compare", "columns-2", "Parses with several providers, side by side."),
}

OPTIONS = {
    "providers": "Provider",
    "outputs": "Also save",
    "mode": "Effort",
    "pages": "Pages",
    "sheets": "Sheets",
    "figures": "Pictures",
    "per_page": "Each page",
    "instructions": "Instructions",
}


def output_title(output: str) -> str:
    return output.upper() if output in ("html", "json") else output.capitalize()


def providers_of(services: Sequence[Abilities]) -> dict[str, Provider]:
    return {provider.id: provider for service in services for provider in service.providers}


def who_can_run(recipe: Recipe, services: Sequence[Abilities]) -> tuple[str, Tone]:
    if able := [service.title for service in services if not service.why_not(recipe)]:
        return f"Runs on: {QLocale('en_GB').createSeparatedList(able)}.", Tone.NEUTRAL
    near = [service for service in services if recipe.operation in service.operations]
    reasons = (service.why_not(recipe) or "" for service in near)
    return "\n".join(["No service can run this recipe as it is set.", *reasons]), Tone.WARNING
