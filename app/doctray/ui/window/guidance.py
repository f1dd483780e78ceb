"""Where there is no result to read: what the state is, and what to do about it."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QCheckBox, QLineEdit, QWidget

from doctray.engine.engine import Engine
from doctray.model.rows import Entry
from doctray.model.states import FINAL, ResultState, Status
from doctray.ui.kit import formats
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import MARGIN
from doctray.ui.kit.widgets import EmptyState, button, column, row
from doctray.ui.window import words
from doctray.ui.window.actions import ActionButton
from doctray.ui.window.job_commands import JobCommands
from doctray.ui.window.job_list import Chosen

_UNDER_WAY = "The result appears here when it is ready."


class Guidance(QWidget):
    def __init__(self, engine: Engine, commands: JobCommands) -> None:
        super().__init__()
        self._engine = engine
        self._commands = commands
        self._tried_on: int | None = None
        self.state = EmptyState("file-text", "")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        self.password.setAccessibleName("The document's password")
        self.password.returnPressed.connect(self._unlock)
        self.everywhere = QCheckBox("Try it on all that need one")
        self._form = QWidget()
        self._form.setLayout(
            column(row(self.password, button("Unlock", self._unlock)), self.everywhere)
        )
        self._form.setMaximumWidth(300)
        c = commands
        offered = (c.send_for_ocr, c.save, c.run_again, c.retry, c.give_up, c.cancel)
        self.buttons = [ActionButton(command) for command in offered]
        below = column(row(None, self._form, None), row(None, column(*self.buttons), None))
        below.setContentsMargins(MARGIN, 0, MARGIN, MARGIN)
        self.setLayout(column(None, self.state, below, None, spacing=0))

    def explain(self, chosen: Chosen) -> None:
        locked = any(entry.job and entry.job.needs_password for entry in chosen.entries)
        self._form.setVisible(locked)
        if not locked:
            self.password.clear()
        elif chosen.only and chosen.only.id == self._tried_on:  # The password was wrong.
            QTimer.singleShot(0, self.password, self.password.setFocus)
            self._tried_on = None
        if chosen.only:
            self.state.say(*self._about(chosen.only))
        elif chosen.count:
            hint = "The Jobs menu has all that can be done with them."
            self.state.say("list-check", f"{formats.number(chosen.count)} selected", hint)
        else:
            self.state.say("file-text", "Nothing is selected", "Select a row to read its result.")

    def _about(self, entry: Entry) -> tuple[str, str, str]:
        job, now = entry.job, self._engine.clock.now()
        status = words.status_of(entry, self._engine.rows.progress(job) if job else None)
        if entry.problem or not job:
            return status.icon, status.text, str(entry.problem)
        if entry.result is ResultState.EXPIRED:
            hint = "The service no longer has this result, and it isn't saved here."
            if not job.is_ours:
                hint += " To run it again, drop its document on this window."
            return "hourglass-off", "Expired", hint
        account = self._engine.accounts.get(entry.account_id)
        waits = account and self._engine.accounts.problem(account)
        if entry.result is ResultState.REMOTE:
            left = words.result_of(entry, now, 0)
            until = f" until {formats.moment(job.expires_at)}" if job.expires_at else ""
            hint = (
                str(waits) if waits and job.wants_save else f"The result is on the service{until}."
            )
            return left.icon, left.text, hint
        if job.status is Status.CANCELLED:
            return status.icon, status.text, "It was stopped before it had a result."
        if job.status in FINAL:
            return status.icon, status.text, "It has no result to save."
        if job.paused or (account and account.paused and job.status is Status.WAITING):
            return "player-pause", "Paused", "It is sent when its batch and account are resumed."
        return status.icon, status.text, str(waits or _UNDER_WAY)

    def _unlock(self) -> None:
        if password := self.password.text():
            self.password.clear()
            spawn(self._try(password), self)

    async def _try(self, password: str) -> None:
        entry = self._commands.chosen.only
        await self._commands.unlock(password, self.everywhere.isChecked())
        self._tried_on = entry.id if entry else None
