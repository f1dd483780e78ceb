"""Above the table: what is being shown, and for a batch or an account, how it stands."""

from collections.abc import Awaitable, Callable
from dataclasses import replace

from PySide6.QtGui import QAction, QFont
from PySide6.QtWidgets import QWidget

from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.model.rows import BatchSummary, Filter
from doctray.model.states import Operation, ResultState
from doctray.ui.kit import formats
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import Tone, scaled
from doctray.ui.kit.widgets import ElidingLabel, column, label, row
from doctray.ui.window.actions import ActionButton, action
from doctray.ui.window.live import keep_fresh
from doctray.ui.window.sidebar import Scope


def reviewable(wanted: Filter) -> Filter:
    return replace(wanted, operation=Operation.EXTRACT, results=frozenset({ResultState.SAVED}))


class ScopeBar(QWidget):
    def __init__(
        self, engine: Engine, review: QAction, edit_account: Callable[[Account], Awaitable[None]]
    ) -> None:
        super().__init__()
        self._engine = engine
        self._review = review
        self._scope = Scope()
        self._paused = False
        self._following = Latest(self)
        self.title = ElidingLabel()
        self.title.setFont(scaled(self.font(), 1.3, QFont.Weight.DemiBold))
        self.summary = label(tone=Tone.MUTED, wrap=True)
        self.pause = action(self, "&Pause", self._toggle_pause, "player-pause")
        self.edit = action(
            self, "Edit…", lambda: self._account and edit_account(self._account), "settings"
        )
        buttons = [
            ActionButton(review, "Review"),
            ActionButton(self.pause),
            ActionButton(self.edit),
        ]
        top = row(self.title, *buttons)
        top.setStretch(0, 1)
        top.addStrut(buttons[0].sizeHint().height())  # So that nothing jumps when they go.
        self.setLayout(column(top, self.summary, spacing=0))

    @property
    def _account(self) -> Account | None:
        return self._engine.accounts.get(self._scope.account_id or "")

    def follow(self, scope: Scope) -> None:
        self._scope = scope
        self._following.run(keep_fresh(self._engine, self._refresh, gap=0.25))

    async def _refresh(self) -> None:
        engine, scope, account = self._engine, self._scope, self._account
        title, text, can_pause, resume = scope.view, "", False, "&Resume"
        if scope.batch_id is not None:
            summary = await engine.rows.summary(scope.batch_id)
            title, text, self._paused = (
                summary.batch.name,
                _batch_text(summary),
                summary.batch.paused,
            )
            can_pause = summary.tally.active > 0 and not summary.batch.is_history
            resume = "Send the &rest"
        elif account:
            service = engine.accounts.abilities(account)
            title, self._paused, can_pause = account.title, account.paused, True
            text = (
                f"{service.title} at {account.url}"
                if account.url
                else "Reads documents here, and sends nothing anywhere."
            )
        self.title.setText(title)
        self.summary.setText(text)
        self.summary.setVisible(bool(text))
        self.pause.setText(resume if self._paused else "&Pause")
        self.pause.setIcon(icon("player-play" if self._paused else "player-pause"))
        self.pause.setEnabled(can_pause)
        self.edit.setEnabled(bool(account and account.url))
        extracts = reviewable(scope.filter(engine))
        self._review.setEnabled(await engine.rows.count(extracts) > 0)

    async def _toggle_pause(self) -> None:
        accounts = self._engine.accounts
        if self._scope.batch_id is not None:
            await self._engine.actions.set_paused(self._scope.batch_id, not self._paused)
        elif self._account:
            await (accounts.resume if self._paused else accounts.pause)(self._account)


def _batch_text(summary: BatchSummary) -> str:
    number = formats.number
    parts = [f"{number(summary.found)} found"]
    if summary.repeats or summary.skipped:
        repeats = formats.count(summary.repeats, "repeat")
        parts[0] += f": {number(summary.sent)} new, {repeats}, {number(summary.skipped)} skipped"
    parts.append(f"{number(summary.saved)} saved")
    if attention := summary.tally.attention:
        parts.append(f"{number(attention)} need{'s' * (attention == 1)} attention")
    return " · ".join(filter(None, [*parts, formats.cost(summary.cost)]))
