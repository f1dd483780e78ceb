"""What can be done with the chosen rows. Nothing irreversible happens without a question."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import QUrl
from PySide6.QtGui import QAction, QDesktopServices, QKeySequence
from PySide6.QtWidgets import QMainWindow, QMenu

from doctray.engine import actions
from doctray.engine.engine import Engine
from doctray.model.jobs import Job
from doctray.model.problems import Cause
from doctray.model.rows import Batch, Filter, Found
from doctray.model.states import FINAL, ResultState, Standing, Status
from doctray.ui.kit.dialogs import choose_folder, confirm
from doctray.ui.kit.formats import count
from doctray.ui.window.actions import action
from doctray.ui.window.job_list import PAGE_SIZE, Chosen

_MESSAGE_MS = 8000


def open_in_desktop(path: Path) -> None:
    QDesktopServices.openUrl(QUrl.fromLocalFile(path))


class JobCommands:
    def __init__(
        self,
        engine: Engine,
        window: QMainWindow,
        send: Callable[[Sequence[Found], bool], Awaitable[Batch | None]],
    ) -> None:
        """`send` opens the send sheet; its flag asks for a service rather than this computer."""
        self.chosen = Chosen()
        self._engine = engine
        self._window = window
        self._send = send
        self._applies: dict[QAction, Callable[[Job], bool]] = {}
        make = self._command
        self.save = make("&Save", self._save, "download", "Ctrl+S", actions.can_save)
        self.save_to = make("Save &to…", self._save_to, "", "Ctrl+Shift+S", _has_result)
        self.open_folder = make(
            "Open &folder", self._open_folder, "folder-open", "Ctrl+Return", _is_saved
        )
        self.retry = make("&Retry", self._retry, "refresh", "Ctrl+R", _is_worth_retrying)
        self.run_again = make("Run &again…", self._run_again, "repeat", "", actions.can_run_again)
        self.send_for_ocr = make(
            "Send to a ser&vice…", lambda: self._send_anew(True), "send", "", actions.needs_ocr
        )
        self.another = make(
            "Run another &operation…",
            lambda: self._send_anew(False),
            "subtask",
            "Ctrl+J",
            lambda job: True,
        )
        self.cancel = make("&Cancel", self._cancel, "ban", "Ctrl+.", actions.can_cancel)
        self.give_up = make("&Give up…", self._give_up, "", "", _is_unconfirmed)
        self.erase = make(
            "&Delete from the service…", self._erase, "cloud-off", "", actions.can_erase
        )
        self.remove = action(
            window, "Re&move from the list", self._remove, "trash", QKeySequence.StandardKey.Delete
        )
        self.choose(self.chosen)

    def fill(self, menu: QMenu) -> None:
        for group in (
            (self.open_folder, self.save, self.save_to),
            (self.retry, self.run_again, self.another, self.send_for_ocr),
            (self.cancel, self.give_up, self.erase, self.remove),
        ):
            menu.addSeparator()
            menu.addActions(group)

    def choose(self, chosen: Chosen) -> None:
        self.chosen = chosen
        jobs = [entry.job for entry in chosen.entries if entry.job]
        for command, applies in self._applies.items():
            # Of everything that matches only a page is known, and doubt must be decided row by row.
            anything = chosen.everything and command not in (
                self.open_folder,
                self.give_up,
                self.send_for_ocr,
            )
            command.setEnabled(bool(anything) or any(map(applies, jobs)))
        finished = (not entry.job or entry.status in FINAL for entry in chosen.entries)
        self.remove.setEnabled(bool(chosen.everything) or any(finished))

    async def unlock(self, password: str, everywhere: bool) -> None:
        wanted = Filter(standing=Standing.ATTENTION) if everywhere else self.chosen.selection
        await self._engine.actions.unlock(wanted, password)

    def _command(
        self,
        text: str,
        do: Callable[[], object],
        icon: str,
        keys: str,
        applies: Callable[[Job], bool],
    ) -> QAction:
        command = action(self._window, text, do, icon, keys)
        self._applies[command] = applies
        return command

    def _say(self, text: str) -> None:
        self._window.statusBar().showMessage(text, _MESSAGE_MS)

    async def _save(self) -> None:
        self._say(
            f"Saving {count(await self._engine.actions.save(self.chosen.selection), 'result')}."
        )

    async def _save_to(self) -> None:
        engine, chosen = self._engine, self.chosen
        ids = await engine.actions.entry_ids(chosen.selection)
        if not (target := await choose_folder(self._window, "Save a copy to")):
            return
        if await engine.actions.save(ids):
            self._say("Fetching from the service…")
        for account in engine.accounts.all():
            await engine.queues.settle(account.id, entry_ids=ids)
        copied = await engine.actions.copy_to(ids, target)
        if not copied:
            return self._say("Nothing was copied: no result of these rows could be saved.")
        rest = " The other rows have no saved result of their own." if copied < len(ids) else ""
        self._say(f"Copied {count(copied, 'result')} to {target}.{rest}")

    def _open_folder(self) -> None:
        folders = [
            entry.job.folder for entry in self.chosen.entries if entry.job and entry.job.folder
        ]
        # For several, the folder that the first is in.
        path = self._engine.rows.path(folders[0])
        open_in_desktop(path if len(set(folders)) == 1 else path.parent)

    async def _retry(self) -> None:
        self._say(
            f"Retrying {count(await self._engine.actions.retry(self.chosen.selection), 'job')}."
        )

    async def _run_again(self) -> None:
        selection = self.chosen.selection
        number = await self._count_where(actions.can_run_again, standing=Standing.ATTENTION)
        doubtful = await self._count_where(_is_unconfirmed, standing=Standing.ATTENTION)
        text = (
            f"The service may already have run, and charged for, {count(doubtful, 'job')} of these."
            if doubtful
            else "The service no longer has the result, so the work is done, and charged, again."
        )
        title = f"Send {count(number, 'document')} again?"
        if number and await confirm(
            self._window, title, text, "Send again", destructive=bool(doubtful)
        ):
            await self._engine.actions.run_again(selection)

    async def _send_anew(self, to_a_service: bool) -> None:
        engine = self._engine
        ids = await engine.actions.entry_ids(self.chosen.selection)
        if batch := await self._send(await engine.intake.documents_of(ids), to_a_service):
            await engine.actions.note_sent_on(ids, batch)

    async def _cancel(self) -> None:
        selection = self.chosen.selection
        number = await self._count_where(actions.can_cancel, statuses=frozenset(Status) - FINAL)
        text = "Results that are ready are kept. Cancelled jobs can be retried."
        if number < 2 or await confirm(
            self._window,
            f"Cancel {count(number, 'job')}?",
            text,
            "Cancel jobs",
            refusal="Let them run",
        ):
            self._say(f"Cancelling {count(await self._engine.actions.cancel(selection), 'job')}.")

    async def _give_up(self) -> None:
        selection = self.chosen.selection
        text = "DocTray stops looking for it. Dropped again, it is sent, and paid for, anew."
        if await confirm(self._window, "Give up on what is unconfirmed?", text, "Give up", True):
            await self._engine.actions.give_up(selection)

    async def _erase(self) -> None:
        selection = self.chosen.selection
        number = await self._count_where(actions.can_erase)
        foreign = await self._count_where(lambda job: actions.can_erase(job) and not job.is_ours)
        text = (
            "Each result is first saved here and checked. The service's copy can't be brought back."
        )
        if foreign:
            text += f" This includes {count(foreign, 'job')} that someone else may still need."
        title = f"Delete {count(number, 'job')} from the service?"
        if number and await confirm(self._window, title, text, "Delete", destructive=True):
            await self._engine.actions.erase(selection)

    async def _remove(self) -> None:
        chosen = self.chosen
        text = "Saved results stay in the archive and in searches. Unfinished jobs stay listed."
        if unsaved := await self._count_where(actions.can_save, results={ResultState.REMOTE}):
            text = f"{count(unsaved, 'unsaved result')} will be lost, with no more warning. {text}"
        title = f"Remove {count(chosen.count, 'row')} from the list?"
        if await confirm(self._window, title, text, "Remove", destructive=bool(unsaved)):
            self._say(
                f"Removed {count(await self._engine.actions.remove(chosen.selection), 'row')}."
            )

    async def _count_where(self, applies: Callable[[Job], bool], **among: Any) -> int:
        """`among` is a filter that all such jobs match, which spares reading the others."""
        engine, counted, selection = self._engine, set(), self.chosen.selection
        if isinstance(selection, Filter):
            narrower = {
                name: value for name, value in among.items() if not getattr(selection, name)
            }
            selection = replace(selection, **narrower)
        ids = await engine.actions.entry_ids(selection)
        for start in range(0, len(ids), PAGE_SIZE):
            entries = await engine.rows.by_id(ids[start : start + PAGE_SIZE])
            counted |= {entry.job.id for entry in entries if entry.job and applies(entry.job)}
        return len(counted)


def _has_result(job: Job) -> bool:
    return job.result in (ResultState.REMOTE, ResultState.SAVED)


def _is_saved(job: Job) -> bool:
    return job.folder is not None


def _is_worth_retrying(job: Job) -> bool:
    """A scan stays a scan, and for a result that only waits to be fetched the word is Save."""
    only_unsaved = actions.can_save(job) and not (job.stuck or job.problem)
    is_scan = job.problem and job.problem.cause in (Cause.NEEDS_OCR, Cause.SENT_ON)
    return actions.can_retry(job) and not only_unsaved and not is_scan


def _is_unconfirmed(job: Job) -> bool:
    return job.status is Status.UNCONFIRMED
