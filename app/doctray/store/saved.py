"""Reading one result folder, and adding corrections to it. These calls block."""

import os
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from doctray.model.problems import Cause, Trouble
from doctray.model.results import ARCHIVE_FORMAT, Correction, Findings, Manifest, SavedResult

MANIFEST = "manifest.json"
CORRECTIONS = "corrections.jsonl"


def read_manifest(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / MANIFEST).read_bytes())
    except (OSError, ValidationError) as error:
        raise _unreadable(folder, MANIFEST, error) from None
    if manifest.format > ARCHIVE_FORMAT:
        raise Trouble.of(
            Cause.REFUSED, f"“{folder.name}” was saved by a newer DocTray.", "Update DocTray."
        )
    named = filter(None, [*manifest.files, manifest.main, manifest.pages_pdf])
    if any(Path(name).anchor or ".." in Path(name).parts for name in named):
        raise Trouble.of(Cause.GONE, f"The manifest of “{folder.name}” points outside its folder.")
    return manifest


def holds_a_result(folder: Path) -> bool:
    """By a manifest of ours that can be read, even one from a newer DocTray."""
    try:
        return bool(read_manifest(folder))
    except Trouble as trouble:
        return trouble.cause is Cause.REFUSED


def read_result(folder: Path) -> SavedResult:
    manifest = read_manifest(folder)
    if not manifest.main or not manifest.main.endswith(".json"):
        return SavedResult(folder, manifest)
    try:
        findings = Findings.model_validate_json((folder / manifest.main).read_bytes())
    except (OSError, ValidationError) as error:
        raise _unreadable(folder, manifest.main, error) from None
    return SavedResult(folder, manifest, findings, _read_corrections(folder))


def add_correction(folder: Path, correction: Correction) -> None:
    """Append, so that earlier corrections stay on record. The last one for a field counts."""
    with (folder / CORRECTIONS).open("ab") as file:
        # The leading break closes a line that a crash may have cut.
        file.write(b"\n" + correction.model_dump_json().encode())
        file.flush()
        os.fsync(file.fileno())


def carry_corrections(source: Path, target: Path) -> None:
    """Between two copies of one result. Where both correct a field, the later word counts."""
    known = _read_corrections(target)
    for pointer, correction in _read_corrections(source).items():
        if pointer not in known or known[pointer].at.timestamp() < correction.at.timestamp():
            add_correction(target, correction)


def _read_corrections(folder: Path) -> dict[str, Correction]:
    corrections = {}
    with suppress(FileNotFoundError):
        for line in (folder / CORRECTIONS).read_bytes().splitlines():
            with suppress(ValidationError):
                correction = Correction.model_validate_json(line)
                corrections[correction.pointer] = correction
    return corrections


def _unreadable(folder: Path, name: str, error: Exception) -> Trouble:
    state = "missing" if isinstance(error, FileNotFoundError) else "damaged"
    return Trouble.of(
        Cause.GONE,
        f"{name} in “{folder.name}” is {state}.",
        "Verify the archive to fetch it again, if the service still has it.",
    )
