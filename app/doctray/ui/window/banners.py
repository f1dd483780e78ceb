"""Strips above the table for what can't wait: deadlines, stopped accounts, errors."""

from collections.abc import Awaitable, Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial

from PySide6.QtWidgets import QWidget

from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.model.problems import Cause, Problem
from doctray.model.rows import Overview
from doctray.ui.kit.theme import GAP, TIGHT, Tone
from doctray.ui.kit.widgets import Notice, column
from doctray.ui.window import words
from doctray.ui.window.actions import ActionButton, action

Remedies = Mapping[str, Callable[[], object]]

_MOST_SHOWN = 3
_ABOUT_THE_KEY = (Cause.NO_KEY, Cause.SIGNED_OUT, Cause.NO_KEYRING, Cause.KEYRING_LOCKED)
_KEYRING_ADVICE = {
    Cause.NO_KEYRING: "Enter the key again for this run.",
    Cause.KEYRING_LOCKED: "Unlock it, or enter the key for this run.",
}


@dataclass(frozen=True)
class Banner:
    text: str
    tone: Tone
    remedies: Remedies = field(compare=False, default_factory=dict)


class Banners(QWidget):
    def __init__(
        self,
        engine: Engine,
        edit_account: Callable[[Account], Awaitable[None]],
        settings: Callable[[], object],
    ) -> None:
        super().__init__()
        self.shown: dict[Banner, Notice] = {}
        self._engine = engine
        self._edit_account = edit_account
        self._settings = settings
        self._announced: list[Banner] = []
        self._overview = Overview()
        self._strips = column(spacing=TIGHT)
        self._strips.setContentsMargins(GAP, GAP, GAP, 0)
        self.setLayout(self._strips)
        self.hide()

    def announce(self, text: str, tone: Tone = Tone.GOOD, remedies: Remedies | None = None) -> None:
        """The outcome of what the user asked for. It stays until dismissed, or the next batch."""
        dismiss = {"Dismiss": self.dismiss_announcement}
        self._announced = [Banner(text, tone, {**(remedies or {}), **dismiss})]
        self.show_overview(self._overview)

    def show_overview(self, overview: Overview) -> None:
        self._overview = overview
        wanted = [*self._announced, *list(dict.fromkeys(self._banners(overview)))[:_MOST_SHOWN]]
        for banner in self.shown.keys() - set(wanted):
            gone = self.shown.pop(banner)
            gone.hide()
            gone.deleteLater()
        for position, banner in enumerate(wanted):
            if banner not in self.shown:
                buttons = [
                    ActionButton(action(self, text, do)) for text, do in banner.remedies.items()
                ]
                self.shown[banner] = Notice(banner.text, banner.tone, buttons)
                self._strips.insertWidget(position, self.shown[banner])
        self.setVisible(bool(wanted))

    def _banners(self, overview: Overview) -> Iterator[Banner]:
        engine = self._engine
        if overview.expiring.count:
            save_all = {"Save all": lambda: engine.actions.save(engine.rows.expiring())}
            yield Banner(
                words.expiry_warning(overview.expiring, engine.clock.now()), Tone.WARNING, save_all
            )
        for notice in engine.notices:
            tone = Tone.BAD if notice.cause is Cause.BUG else Tone.WARNING
            yield Banner(str(notice), tone, {"Dismiss": partial(self._dismiss, notice)})
        for account in engine.accounts.all():
            tally = overview.accounts.get(account.id)
            if problem := engine.accounts.problem(account):
                yield self._stopped(account, problem)
            elif account.paused and tally and tally.active:
                resume = {"Resume": partial(engine.accounts.resume, account)}
                yield Banner(
                    f"{account.title} is paused, so nothing new is sent.", Tone.ACCENT, resume
                )
            elif account.history_problem:
                text = (
                    f"{account.title}: its history could not be listed. {account.history_problem}"
                )
                yield Banner(text, Tone.WARNING, {"Try now": engine.accounts.refresh_history})

    def _stopped(self, account: Account, problem: Problem) -> Banner:
        if problem.cause is Cause.RATE_LIMITED:
            return Banner(str(problem), Tone.ACCENT)
        if problem.cause is Cause.DISK:  # It stops every account, and is said once.
            return Banner(str(problem), Tone.BAD, {"Settings…": self._settings})
        remedies: dict[str, Callable[[], object]]
        remedies = {"Try now": partial(self._engine.accounts.resume, account)}
        if problem.cause in _ABOUT_THE_KEY:
            remedies["Enter key…"] = partial(self._edit_account, account)
            problem = replace(problem, advice=_KEYRING_ADVICE.get(problem.cause, problem.advice))
        return Banner(f"{account.title}: {problem}", Tone.WARNING, remedies)

    def _dismiss(self, notice: Problem) -> None:
        self._engine.notices.remove(notice)
        self.show_overview(self._overview)

    def dismiss_announcement(self) -> None:
        self._announced = []
        self.show_overview(self._overview)
