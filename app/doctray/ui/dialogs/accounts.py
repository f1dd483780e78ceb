"""The list of accounts."""

from PySide6.QtCore import QSize
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QTreeWidget, QTreeWidgetItem, QWidget

from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.ui.dialogs.account import AccountDialog
from doctray.ui.kit.dialogs import confirm, run
from doctray.ui.kit.formats import count
from doctray.ui.kit.icons import icon
from doctray.ui.kit.lists import RoomyRows
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import ICON_SIZE, MARGIN, PAD
from doctray.ui.kit.widgets import button, column, heading, row
from doctray.ui.window.live import keep_fresh


class AccountsDialog(QDialog):
    def __init__(self, engine: Engine, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Accounts")
        self._engine = engine
        self._accounts: list[Account] = []
        self.list = QTreeWidget()
        self.list.setRootIsDecorated(False)
        self.list.setIconSize(QSize(ICON_SIZE, ICON_SIZE))
        self.list.setAccessibleName("Accounts")
        self.list.setHeaderLabels(["Name", "Service", "Address", "State"])
        self.list.setItemDelegate(RoomyRows(self.list))
        self.list.currentItemChanged.connect(self._on_current)
        add = button("&Add…", lambda: spawn(self._edit(None), self), "plus")
        self.edit = button("&Edit…", lambda: spawn(self._edit(self._current), self), "pencil")
        self.remove = button("&Remove…", lambda: spawn(self._remove(), self), "trash")
        self.list.itemActivated.connect(self.edit.click)
        close = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        close.rejected.connect(self.reject)
        buttons = row(add, self.edit, self.remove, None, close)
        self.setLayout(column(heading("Accounts"), self.list, buttons, spacing=PAD, margin=MARGIN))
        self.resize(660, 360)
        spawn(keep_fresh(engine, self._refresh), self)

    @property
    def _current(self) -> Account | None:
        position = self.list.currentIndex().row()
        return self._accounts[position] if position >= 0 else None

    async def _refresh(self) -> None:
        accounts = self._engine.accounts
        if accounts.all() == self._accounts:
            return
        position = self.list.currentIndex().row()
        self.list.clear()
        self._accounts = accounts.all()
        for account in self._accounts:
            state = "Waiting" if account.problem else "Paused" if account.paused else "Ready"
            service = accounts.abilities(account).title if account.url else "Built in"
            item = QTreeWidgetItem(self.list, [account.title, service, account.url, state])
            item.setIcon(0, icon("cloud" if account.url else "device-desktop"))
        for section in range(3):
            self.list.resizeColumnToContents(section)
        last = len(self._accounts) - 1
        self.list.setCurrentIndex(
            self.list.model().index(position if 0 <= position < last else last, 0)
        )

    def _on_current(self) -> None:
        is_remote = bool(self._current and self._current.url)
        self.edit.setEnabled(is_remote)
        self.remove.setEnabled(is_remote)

    async def _edit(self, account: Account | None) -> None:
        await run(AccountDialog(self._engine, account, self))

    async def _remove(self) -> None:
        if not (account := self._current):
            return
        loss = await self._engine.accounts.loss(account)
        text = "Its key is deleted from this computer. Saved results stay in the archive."
        if loss.unfinished or loss.unsaved:
            lost = count(loss.unsaved, "unsaved result"), count(loss.unfinished, "unfinished job")
            text = f"You would lose {' and '.join(lost)}. {text}"
        if await confirm(self, f"Remove “{account.name}”?", text, "Remove", destructive=True):
            await self._engine.accounts.remove(account)
