"""The call to anydoc, with its failures translated and its tables tidied."""

import re
from collections.abc import Callable

import anydoc

from doctray.model.problems import Cause, Trouble
from doctray.services.local.parser.markup import outside_code, without_page_markers
from doctray.services.local.parser.outcome import damaged, past_limit
from doctray.services.local.parser.tables import Row, table

_TABLE = re.compile(r"^(\| .* \|)\n\|(?: --- \|)+$((?:\n\| .* \|$)*)", re.MULTILINE)
_IMAGE = re.compile(r"\\.|!\[((?:\\.|[^\\\[\]\n])*)\]\((?:<[^>\n]*>|(?:\\.|[^\\)\n])*)\)")


def to_markdown(
    data: bytes, kind: anydoc.Format, lay_out: Callable[[list[Row]], str] = table
) -> str:
    try:
        markdown = anydoc.to_markdown_bytes(data, kind, ocr="reject")
    except anydoc.EncryptedError:
        raise protected() from None
    except anydoc.ResourceLimitError as error:
        if "depth" in error.limit:
            raise past_limit("it is nested too deeply") from None
        raise past_limit("it is too large (tables of this size can be read as CSV)") from None
    except anydoc.ConvertError:
        raise damaged() from None

    def tidy_table(found: re.Match[str]) -> str:
        return lay_out([line[2:-2].split(" | ") for line in (found[1] + found[2]).split("\n")])

    def tidy(text: str) -> str:
        if "![" in text:
            text = _IMAGE.sub(lambda found: found[0] if found[1] is None else found[1], text)
        return _TABLE.sub(tidy_table, text)

    return without_page_markers(outside_code(markdown, tidy).strip())


def protected() -> Trouble:
    return Trouble.of(
        Cause.BAD_DOCUMENT,
        "This document is protected by a password, and DocTray can unlock only PDFs.",
        "Open it, save a copy without the password, and send that.",
    )
