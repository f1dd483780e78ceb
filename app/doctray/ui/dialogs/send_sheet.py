"""The send sheet: what was found, where it will go and with which recipe. Enter sends."""

import asyncio
from collections.abc import Sequence
from pathlib import Path
from urllib.parse import urlsplit

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from doctray.engine.engine import Engine
from doctray.engine.intake import TRIAL_SIZE
from doctray.model.accounts import Account
from doctray.model.problems import Trouble
from doctray.model.recipes import Recipe
from doctray.model.rows import Batch, Found
from doctray.services.registry import SERVICES
from doctray.ui.dialogs.account import AccountDialog
from doctray.ui.dialogs.found_list import FoundList, Groups
from doctray.ui.kit import formats
from doctray.ui.kit.dialogs import run
from doctray.ui.kit.forms import Form
from doctray.ui.kit.icons import icon
from doctray.ui.kit.tasks import Latest, spawn
from doctray.ui.kit.theme import MARGIN, PAD, Tone
from doctray.ui.kit.widgets import Notice, column, heading, label, tool_button
from doctray.ui.recipes.editor import RecipeEditor
from doctray.ui.recipes.wording import OPERATIONS


class SendSheet(QDialog):
    def __init__(
        self,
        engine: Engine,
        items: Sequence[str | Path | Found],
        to_a_service: bool,
        parent: QWidget,
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Send documents")
        self.batch: Batch | None = None  # Once it is sent.
        self.groups: Groups | None = None
        self._engine = engine
        self._survey = engine.intake.survey(items)
        self._recipes: list[Recipe] = []
        self._is_listed = self._is_read = self._is_adding = False
        self._forecasting, self._surveying, self._sending = Latest(self), Latest(self), Latest(self)
        self._ready = asyncio.Event()

        self.title = heading("Looking for documents…")
        self.summary = label(" ", Tone.MUTED)
        self.found = FoundList()
        self.account, self.recipe, self.name = QComboBox(), QComboBox(), QLineEdit(maxLength=80)
        self.again = QCheckBox("Run the repeats &again; a service charges for them again")
        self.where = Notice()
        form = Form()
        add_account = tool_button(
            "plus", "Add an account", lambda: spawn(self._add_account(), self)
        )
        edit = tool_button(
            "pencil", "Change this recipe", lambda: spawn(self._edit(self._recipe), self)
        )
        new = tool_button("plus", "New recipe", lambda: spawn(self._edit(None), self))
        form.add("Send &to", self.account, add_account)
        form.add("&Recipe", self.recipe, edit, new)
        form.add("&Batch name", self.name)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.trial = buttons.addButton(
            f"Tr&y on {TRIAL_SIZE} files first", QDialogButtonBox.ButtonRole.ActionRole
        )
        self.send = buttons.addButton("Send", QDialogButtonBox.ButtonRole.AcceptRole)
        self.trial.setAutoDefault(False)
        top = column(self.title, self.summary, spacing=2)
        self.setLayout(
            column(
                top, self.found, self.again, form, self.where, buttons, spacing=PAD, margin=MARGIN
            )
        )
        self.again.hide()
        self.trial.hide()
        self.resize(600, 500)
        self.send.setDefault(True)
        self.send.setFocus()

        buttons.accepted.connect(lambda: self._start_sending(trial=False))
        buttons.rejected.connect(self.reject)
        self.trial.clicked.connect(lambda: self._start_sending(trial=True))
        self.account.activated.connect(lambda: self._offer_recipes(self.recipe.currentText()))
        self.recipe.activated.connect(self._on_choice)
        self.again.toggled.connect(self._on_choice)
        self._wants_service = to_a_service
        self._offer_accounts(engine.settings.last_account)
        self._surveying.run(self._look())

    def reject(self) -> None:
        if not self._is_adding:  # The batch is being committed, and can't be called back.
            super().reject()

    @property
    def _account(self) -> Account:
        return (
            self._engine.accounts.get(self.account.currentData()) or self._engine.accounts.all()[0]
        )

    @property
    def _recipe(self) -> Recipe | None:
        return next((r for r in self._recipes if r.name == self.recipe.currentText()), None)

    async def _look(self) -> None:
        self._recipes = await asyncio.to_thread(self._engine.recipes.all)
        self._offer_recipes(self._engine.settings.last_recipe)
        listing = asyncio.ensure_future(self._survey.list_files())
        try:
            while not (await asyncio.wait([listing], timeout=0.1))[0]:
                self.summary.setText(f"{formats.number(len(self._survey.found))} so far")
            listing.result()
        except Trouble as trouble:
            self.title.setText("That can't be sent")
            self.send.setEnabled(False)
            return self.where.say(str(trouble), Tone.BAD)
        finally:
            listing.cancel()
        self.name.setText(self.name.text() or self._survey.name)
        self._is_listed = True
        self._ready.set()
        self._on_choice()
        await self._survey.read_files()
        self._is_read = True
        self._on_choice()

    def _offer_accounts(self, wanted: str) -> None:
        accounts = self._engine.accounts
        remote = [account.id for account in accounts.all() if accounts.abilities(account).is_remote]
        self.account.clear()
        for account in accounts.all():
            service = accounts.abilities(account).title
            text = account.title if account.title == service else f"{account.title} ({service})"
            self.account.addItem(
                icon("cloud" if account.id in remote else "device-desktop"), text, account.id
            )
        if self._wants_service and remote and wanted not in remote:
            wanted = remote[0]
        self.account.setCurrentIndex(max(0, self.account.findData(wanted)))

    def _offer_recipes(self, wanted: str) -> None:
        service = self._engine.accounts.abilities(self._account)
        self.recipe.clear()
        for recipe in self._recipes:
            if not service.why_not(recipe):
                self.recipe.addItem(icon(OPERATIONS[recipe.operation].icon), recipe.name)
        self.recipe.setCurrentIndex(max(0, self.recipe.findText(wanted)))
        self._on_choice()

    def _on_choice(self) -> None:
        self.where.say(*self._destination())
        if self._is_listed and self._recipe and not self._is_adding:
            self._forecasting.run(self._forecast(self._account, self._recipe))

    def _destination(self) -> tuple[str, Tone]:
        account, recipe = self._account, self._recipe
        service = self._engine.accounts.abilities(account)
        if not service.is_remote:
            if self._wants_service:
                return (
                    "This computer can't read scans. Add an account with the + button.",
                    Tone.WARNING,
                )
            return "Read on this computer, at no cost. Nothing is sent anywhere.", Tone.ACCENT
        said = f"Sent to {urlsplit(account.url).hostname}, which charges your account"
        if service.providers and recipe:
            chosen = recipe.providers or (service.providers[0].id,)
            said += f" for {' and '.join(p.title for p in service.providers if p.id in chosen)}"
        if (problem := self._engine.accounts.problem(account)) or account.paused:
            return (
                f"{said}. The batch will wait: {problem or 'the account is paused.'}",
                Tone.WARNING,
            )
        saved = "Results are saved" if self._engine.settings.auto_save else "Results are not saved"
        return f"{said}. {saved} automatically.", Tone.ACCENT

    async def _forecast(self, account: Account, recipe: Recipe) -> None:
        is_read, again = self._is_read, self.again.isChecked()
        found = await self._engine.intake.forecast(list(self._survey.found), account, recipe, again)
        groups = await asyncio.to_thread(Groups.of, found)
        if groups != self.groups:
            self.found.show_groups(groups)
        self.groups = groups
        title = "Nothing here is new" if groups.repeats else "There is nothing to send"
        self.title.setText(
            f"Send {formats.count(len(groups.new), 'document')}" if groups.new else title
        )
        only_repeats = groups.repeats and not groups.new
        if only_repeats:
            self.where.say("Nothing is sent or charged. A repeat shares its earlier result.")
        self.send.setText("Add to the list" if only_repeats else "Send")
        self.summary.setText(groups.in_words + ("" if is_read else " Looking for repeats…"))
        self.again.setVisible(again or bool(groups.repeats))
        self.trial.setVisible(len(groups.new) > TRIAL_SIZE)
        can_read = self._engine.accounts.abilities(account).is_remote or not self._wants_service
        self.send.setEnabled(bool(groups.new or groups.repeats) and can_read)

    def _start_sending(self, trial: bool) -> None:
        if not self._is_adding:
            self._sending.run(self._send(trial))

    async def _send(self, trial: bool) -> None:
        await self._ready.wait()
        engine, account, recipe = self._engine, self._account, self._recipe
        if not recipe or not self._survey.found:
            return
        self._surveying.cancel()  # What has not been read yet is read when its turn comes.
        self._forecasting.cancel()
        self._is_adding = True
        self.setEnabled(False)
        self.summary.setText("Adding to the list…")
        try:
            found, name = list(self._survey.found), self.name.text()
            self.batch = await engine.intake.send(
                found, name, account, recipe, again=self.again.isChecked(), trial=trial
            )
        finally:
            self._is_adding = False
            self.setEnabled(True)
        spawn(engine.change_settings(last_account=account.id, last_recipe=recipe.name))
        self.accept()

    async def _add_account(self) -> None:
        dialog = AccountDialog(self._engine, None, self)
        if await run(dialog) and dialog.account:
            self._offer_accounts(dialog.account.id)
            self._offer_recipes(self.recipe.currentText())

    async def _edit(self, recipe: Recipe | None) -> None:
        editor = RecipeEditor(recipe, self._engine.recipes, list(SERVICES.values()), self)
        if await run(editor) and (saved := editor.recipe):
            self._recipes = await asyncio.to_thread(self._engine.recipes.all)
            self._offer_recipes(saved.name)
            if reason := self._engine.accounts.abilities(self._account).why_not(saved):
                self.where.say(f"“{saved.name}” is saved, but {reason}", Tone.WARNING)
