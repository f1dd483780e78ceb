"""Adding an account, or changing one."""

from dataclasses import replace

from PySide6.QtWidgets import QCheckBox, QComboBox, QDialog, QDialogButtonBox, QLineEdit, QWidget

from doctray.engine.credentials import FoundKey, keys_in_environment, service_of_key
from doctray.engine.engine import Engine
from doctray.model.accounts import Abilities, Account
from doctray.model.names import Names
from doctray.model.problems import Cause, Trouble
from doctray.services.registry import SERVICES
from doctray.ui.kit.forms import Form
from doctray.ui.kit.tasks import Latest
from doctray.ui.kit.theme import MARGIN, PAD, Tone
from doctray.ui.kit.widgets import Notice, button, column, heading, label

_NO_KEYRING = (Cause.NO_KEYRING, Cause.KEYRING_LOCKED)
_OUT_OF_REACH = (Cause.OFFLINE, Cause.SERVICE_FAULT)


class AccountDialog(QDialog):
    def __init__(self, engine: Engine, account: Account | None, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Account" if account else "Add an account")
        self.account = account  # As it was stored, once the dialog is accepted.
        self._engine = engine
        self._working = Latest(self)
        self._untested_is_fine = False

        self.key = QLineEdit(echoMode=QLineEdit.EchoMode.Password)
        self.service, self.name, self.url = QComboBox(), QLineEdit(maxLength=60), QLineEdit()
        for service in SERVICES.values():
            if service.is_remote:
                self.service.addItem(service.title, service.name)
        self.save_history = QCheckBox("Also save results that were sent from &elsewhere")
        self.erase_saved = QCheckBox(
            "&Delete my jobs from the service once they are saved and checked"
        )
        self.for_this_run = button("Use it for this run only", lambda: self._save(remember=False))
        self.verdict = Notice(buttons=[self.for_this_run])
        self.offers = [self._offer(found) for found in ([] if account else keys_in_environment())]
        form = Form()
        form.add("&Key", self.key)
        form.add("Ser&vice", self.service)
        form.add("&Name", self.name)
        form.add("&Address", self.url)
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Cancel)
        self.test = buttons.addButton("&Test connection", QDialogButtonBox.ButtonRole.ResetRole)
        self.save = buttons.addButton("Save", QDialogButtonBox.ButtonRole.AcceptRole)
        self.test.setAutoDefault(False)
        hint = label("The key is kept in this computer's keyring, never in a file.", Tone.MUTED)
        top = column(heading(account.name if account else "Add an account"), hint, spacing=2)
        options = column(self.save_history, self.erase_saved)
        parts = (top, *self.offers, form, options, self.verdict, None, buttons)
        self.setLayout(column(*parts, spacing=PAD, margin=MARGIN))
        self.setMinimumWidth(560)
        self.save.setDefault(True)

        self._fill(account)
        self.key.textChanged.connect(self._on_key)
        self.url.textChanged.connect(self._forget_verdict)
        self.service.currentIndexChanged.connect(self._on_service)
        self.test.clicked.connect(lambda: self._working.run(self._test()))
        buttons.accepted.connect(lambda: self._save(remember=True))
        buttons.rejected.connect(self.reject)
        self.key.setFocus()

    @property
    def _service(self) -> Abilities:
        return SERVICES[self.service.currentData()]

    def _fill(self, account: Account | None) -> None:
        self.key.setPlaceholderText("Paste the key; it tells which service it is for")
        if account:
            self.service.setCurrentIndex(self.service.findData(account.service))
            self.name.setText(account.name)
            self.url.setText(account.url)
            kept = f"Read from {account.key_env}" if account.key_env else "Unchanged"
            problem = self._engine.accounts.problem(account)
            has_none = problem and problem.cause in (Cause.NO_KEY, Cause.NO_KEYRING)
            self.key.setPlaceholderText(
                "Paste its key" if has_none else f"{kept}; paste a key to replace it"
            )
            self.save_history.setChecked(account.save_history)
            self.erase_saved.setChecked(account.erase_saved)
            self.service.setEnabled(False)
            self.name.setEnabled(False)
        self._on_service()

    def _offer(self, found: FoundKey) -> Notice:
        def use() -> None:
            self.service.setCurrentIndex(self.service.findData(found.service.name))
            self.key.setText(found.key)
            self.url.setText(found.url)

        text = f"{found.variable} holds a key for {found.service.title}."
        return Notice(text, buttons=[button("Use it", use)])

    def _on_key(self) -> None:
        self._forget_verdict()
        if not self.account and (service := service_of_key(self.key.text())):
            self.service.setCurrentIndex(self.service.findData(service.name))

    def _on_service(self) -> None:
        names = Names()
        for account in self._engine.accounts.all():
            names.unique(account.name)
        self.name.setPlaceholderText(names.unique(self._service.title))
        self.url.setPlaceholderText(self._service.default_url)
        self.save_history.setEnabled(self._service.lists_history)

    def _forget_verdict(self) -> None:
        self._working.cancel()
        self._untested_is_fine = False
        self.save.setText("Save")
        self._say("")

    def _say(self, text: str, tone: Tone = Tone.ACCENT, offer_this_run: bool = False) -> None:
        self.for_this_run.setVisible(offer_this_run)
        self.verdict.say(text, tone)
        self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))

    def _draft(self, remember: bool = True) -> tuple[Account, str | None]:
        """A stored key is only ever sent to the address that it was entered for."""
        old, key = self.account, self.key.text().strip() or None
        name = self.name.text().strip() or self.name.placeholderText()
        url = self.url.text().strip() or self._service.default_url
        accounts = self._engine.accounts
        draft = accounts.draft(name, self._service.name, url)
        # A key for this run leaves the variable in place, which a scheduled sync relies on.
        if old and old.url == draft.url and not (key and remember):
            draft = replace(draft, key_env=old.key_env)
        if not old and accounts.get(draft.id):
            raise Trouble.of(Cause.BAD_INPUT, f"There is already an account called “{name}”.")
        if not key and (not old or old.url != draft.url):
            raise Trouble.of(Cause.BAD_INPUT, "Paste the key for this address.")
        if key and (meant_for := service_of_key(key)) and meant_for is not self._service:
            raise Trouble.of(Cause.BAD_INPUT, f"That is a key for {meant_for.title}.")
        return draft, key

    async def _test(self) -> None:
        try:
            draft, key = self._draft()
            self._say("Testing…")
            await self._engine.accounts.test(draft, key)
            self._say(f"{self._service.title} answered, and accepts the key.", Tone.GOOD)
        except Trouble as trouble:
            self._say(str(trouble), Tone.BAD)

    def _save(self, remember: bool) -> None:
        self._working.run(self._test_and_store(remember))

    async def _test_and_store(self, remember: bool) -> None:
        accounts = self._engine.accounts
        try:
            draft, key = self._draft(remember)
            if key:
                if not self._untested_is_fine:
                    self._say("Testing…")
                    await accounts.test(draft, key)
                self._say("Waiting for the keyring…", offer_this_run=True)
                draft = await accounts.put(draft, key, remember)
        except Trouble as trouble:
            if trouble.cause in _NO_KEYRING:
                return self._say(trouble.problem.message, Tone.WARNING, offer_this_run=True)
            if trouble.cause in _OUT_OF_REACH:
                self._untested_is_fine = True
                self.save.setText("Save anyway")
            return self._say(str(trouble), Tone.BAD)
        history = self.save_history.isChecked() and self._service.lists_history
        await accounts.set_options(
            draft, save_history=history, erase_saved=self.erase_saved.isChecked()
        )
        await accounts.refresh_history()
        self.account = draft
        self.accept()
