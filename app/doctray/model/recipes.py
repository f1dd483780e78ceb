"""A recipe is a name, an operation and its options. It never holds a password."""

import hashlib
import json
import re
from functools import cached_property
from typing import Any, Literal, Self

from pydantic import BaseModel, ConfigDict, ValidationError, field_validator, model_validator

from doctray.model.problems import Cause, Trouble
from doctray.model.states import Operation

MAX_PAGE = 100_000
_PAGE_RANGE = re.compile(r"(\d+)(?:[-–](\d+))?")


def page_ranges(text: str) -> list[tuple[int, int]]:
    """Read "1-3, 7" as sorted, merged, inclusive ranges."""
    ranges = []
    for part in re.findall(r"[^,;\s]+", re.sub(r"\s*([-–])\s*", r"\1", text)):
        match = _PAGE_RANGE.fullmatch(part)
        if not match or not 1 <= int(match[1]) <= int(match[2] or match[1]) <= MAX_PAGE:
            raise ValueError(f"“{part}” is not a page or a range of pages, such as 1-3, 7")
        ranges.append((int(match[1]), int(match[2] or match[1])))
    merged: list[tuple[int, int]] = []
    for start, end in sorted(ranges):
        if merged and start <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(end, merged[-1][1]))
        else:
            merged.append((start, end))
    return merged


class DocumentClass(BaseModel, frozen=True, extra="forbid"):
    label: str
    description: str = ""


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", str_strip_whitespace=True)

    name: str
    operation: Operation = Operation.PARSE
    mode: Literal["low", "medium", "high"] | None = None
    pages: str = ""
    sheets: tuple[str, ...] = ()
    figures: bool = False  # Parse: save the pictures too.
    json_schema: dict[str, Any] | None = None
    instructions: str = ""  # Extract: guidance. Split: the rules.
    classes: tuple[DocumentClass, ...] = ()
    per_page: bool = False  # Classify each page rather than the document.
    phrases: tuple[str, ...] = ()
    providers: tuple[str, ...] = ()  # One for a parse, several for a compare.
    outputs: tuple[str, ...] = ()  # What to ask of providers besides Markdown.

    @field_validator("pages")
    @classmethod
    def _spell_pages_one_way(cls, text: str) -> str:
        return ", ".join(f"{a}-{b}" if a < b else str(a) for a, b in page_ranges(text))

    @field_validator("providers", "outputs")
    @classmethod
    def _ignore_order(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(sorted(set(names)))

    @model_validator(mode="after")
    def _has_what_its_operation_needs(self) -> Self:
        labels = [kind.label.strip().casefold() for kind in self.classes]
        if not self.name:
            raise ValueError("Give the recipe a name")
        if not all(labels) or len(set(labels)) < len(labels):
            raise ValueError("Give each class a name of its own")
        match self.operation:
            case Operation.EXTRACT if not (self.json_schema or {}).get("properties"):
                raise ValueError("Add at least one field to extract")
            case Operation.CLASSIFY | Operation.SPLIT if not self.classes:
                raise ValueError("Add at least one class")
            case Operation.GROUND if not self.phrases or not all(self.phrases):
                raise ValueError("Add at least one phrase to find")
            case Operation.COMPARE if len(self.providers) < 2:
                raise ValueError("Choose at least two providers to compare")
            case Operation.PARSE if len(self.providers) > 1:
                raise ValueError("A parse takes one provider; use compare for several")
        return self

    @classmethod
    def checked(cls, data: object) -> Self:
        """Build a recipe from a form or a file, or say what is wrong with it."""
        try:
            return cls.model_validate(data)
        except ValidationError as error:
            first = error.errors()[0]
            message = first["msg"].removeprefix("Value error, ")
            if first["type"] != "value_error" and first["loc"]:
                message = f"{'.'.join(map(str, first['loc']))}: {message}"
            raise Trouble.of(Cause.BAD_INPUT, f"{message}.") from None

    @cached_property
    def stored(self) -> str:
        return self.model_dump_json(exclude_defaults=True)

    @cached_property
    def fingerprint(self) -> str:
        """Equal for recipes that ask for the same work, whatever they are called."""
        options = self.model_dump(mode="json", exclude_defaults=True, exclude={"name"})
        return hashlib.sha256(json.dumps(options, sort_keys=True).encode()).hexdigest()
