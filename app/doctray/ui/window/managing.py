"""Opening the dialogs for accounts, recipes and settings. Each is imported when first asked for."""

from PySide6.QtWidgets import QApplication

from doctray import __version__
from doctray.engine.engine import Engine
from doctray.model.accounts import Account
from doctray.services.registry import SERVICES
from doctray.ui.kit.dialogs import inform, run
from doctray.ui.window.frame import Frame


class Managing:
    def __init__(self, engine: Engine, frame: Frame) -> None:
        self._engine = engine
        self._frame = frame

    async def add_account(self) -> None:
        await self.edit_account(None)

    async def edit_account(self, account: Account | None) -> None:
        from doctray.ui.dialogs.account import AccountDialog

        await run(AccountDialog(self._engine, account, self._frame))

    async def accounts(self) -> None:
        from doctray.ui.dialogs.accounts import AccountsDialog

        await run(AccountsDialog(self._engine, self._frame))

    async def recipes(self) -> None:
        from doctray.ui.recipes.dialog import RecipesDialog

        await run(RecipesDialog(self._engine.recipes, list(SERVICES.values()), self._frame))

    async def settings(self) -> None:
        from doctray.ui.dialogs.settings import SettingsDialog

        await run(SettingsDialog(self._engine, self._frame))

    async def copy_diagnostics(self) -> None:
        QApplication.clipboard().setText(await self._engine.diagnostics())
        self._frame.statusBar().showMessage(
            "Copied. It names files and accounts, and holds no key.", 8000
        )

    async def about(self) -> None:
        await inform(
            self._frame,
            f"DocTray {__version__}",
            "Nothing is paid for twice, no result is lost, the window never waits.\n\n"
            "Built on Qt for Python (LGPL 3). Icons by Tabler (MIT).",
        )
