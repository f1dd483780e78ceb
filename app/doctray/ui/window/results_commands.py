"""Commands on many saved results at once: export, review and verify."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QStandardPaths
from PySide6.QtWidgets import QWidget

from doctray.engine.engine import Engine
from doctray.model.names import safe_name
from doctray.model.rows import Selection
from doctray.ui.dialogs.progress import with_progress
from doctray.ui.kit.dialogs import choose_save_path, run
from doctray.ui.kit.formats import count
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import Tone
from doctray.ui.window.banners import Banners
from doctray.ui.window.detail_pane import source_of
from doctray.ui.window.job_commands import open_in_desktop

_KINDS = "Excel workbook (*.xlsx);;CSV (*.csv)"
_NOTES_SHOWN = 2


class ResultsCommands:
    def __init__(self, engine: Engine, window: QWidget, banners: Banners) -> None:
        self._engine = engine
        self._window = window
        self._banners = banners
        documents = QStandardPaths.StandardLocation.DocumentsLocation
        self._last_folder = Path(QStandardPaths.writableLocation(documents))

    async def export(self, selection: Selection, name: str) -> None:
        ids = await self._engine.actions.entry_ids(selection)
        if not ids:
            return self._banners.announce("No rows are shown, so none was exported.", Tone.WARNING)
        title, suggested = f"Export {count(len(ids), 'row')}", f"{safe_name(name)}.xlsx"
        if not (
            target := await choose_save_path(
                self._window, title, self._last_folder / suggested, _KINDS
            )
        ):
            return
        self._last_folder = target.parent
        work = partial(self._engine.library.export, ids, target)
        if exported := await with_progress(self._window, "Exporting", work):
            file = exported.files[0]
            said = [f"Exported {count(exported.documents, 'document')} to {file.name}."]
            said += exported.notes[:_NOTES_SHOWN]
            if more := exported.notes[_NOTES_SHOWN:]:
                said.append(f"The file marks {count(len(more), 'more thing')} to check.")
            tone = Tone.WARNING if exported.notes else Tone.GOOD
            self._banners.announce(" ".join(said), tone, {"Open": partial(open_in_desktop, file)})

    async def review(self, selection: Selection) -> None:
        from doctray.ui.reader.review import ReviewDialog

        engine = self._engine
        entries = await engine.rows.by_id(await engine.actions.entry_ids(selection))
        documents = {
            engine.rows.path(entry.job.folder): source_of(entry)
            for entry in entries
            if entry.job and entry.job.folder
        }
        dialog = ReviewDialog(list(documents.items()), self._window)
        dialog.corrected.connect(lambda folder: spawn(engine.library.reindex(folder), self._window))
        await run(dialog)

    async def verify(self) -> None:
        if not (
            verified := await with_progress(
                self._window, "Checking the archive", self._engine.upkeep.verify
            )
        ):
            return
        said = [f"Checked {count(verified.checked, 'saved result')}."]
        if damaged := list(verified.damaged):
            names = ", ".join(Path(folder).name for folder in damaged[:3]) + ", …" * (
                len(damaged) > 3
            )
            said.append(f"Damaged or missing: {len(damaged):,} ({names}).")
            said.append(
                "They are fetched again if the service still has them, and else shown as expired."
            )
        else:
            said.append("All are whole.")
        if verified.restored:
            said.append(
                f"Added {count(verified.restored, 'result')} found in the archive to the list."
            )
        self._banners.announce(" ".join(said), Tone.WARNING if damaged else Tone.GOOD)
