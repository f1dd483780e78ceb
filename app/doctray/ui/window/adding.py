"""Every way in ends at the send sheet: a drop, a paste, Open, a second launch."""

import asyncio
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import QMimeData
from PySide6.QtWidgets import QApplication, QWidget

from doctray.engine.engine import Engine
from doctray.engine.intake import SAMPLE
from doctray.model.accounts import LOCAL
from doctray.model.problems import Trouble
from doctray.model.rows import Batch, Found
from doctray.ui.kit.dialogs import choose_files, choose_folder, run, tell
from doctray.ui.kit.tasks import spawn
from doctray.ui.window.drops import Dropped, read_drop


class Adding:
    def __init__(self, engine: Engine, window: QWidget, on_sent: Callable[[Batch], None]) -> None:
        self._engine = engine
        self._window = window
        self._on_sent = on_sent
        self._one_sheet = asyncio.Lock()

    def take(self, mime: QMimeData) -> None:
        try:
            spawn(self._offer_drop(read_drop(mime)), self._window)
        except Trouble as trouble:
            spawn(tell(self._window, trouble.problem), self._window)

    def paste(self) -> None:
        self.take(QApplication.clipboard().mimeData() or QMimeData())

    async def files(self) -> None:
        await self.offer(await choose_files(self._window, "Add files"))

    async def folder(self) -> None:
        if folder := await choose_folder(self._window, "Add a folder"):
            await self.offer([folder])

    async def links(self) -> None:
        from doctray.ui.dialogs.links import LinksDialog

        dialog = LinksDialog(self._window)
        if await run(dialog):
            await self.offer(dialog.links)

    async def sample(self) -> None:
        """It needs no sheet, since nothing leaves the computer."""
        engine = self._engine
        survey = engine.intake.survey([SAMPLE])
        await survey.list_files()
        recipe = await asyncio.to_thread(engine.recipes.named, "parse")
        self._on_sent(
            await engine.intake.send(survey.found, "Sample", engine.accounts.named(LOCAL), recipe)
        )

    async def offer(
        self, items: Sequence[str | Path | Found], to_a_service: bool = False
    ) -> Batch | None:
        from doctray.ui.dialogs.send_sheet import SendSheet

        if not items:
            return None
        async with self._one_sheet:
            sheet = SendSheet(self._engine, items, to_a_service, self._window)
            if await run(sheet) and sheet.batch:
                self._on_sent(sheet.batch)
            return sheet.batch

    async def _offer_drop(self, dropped: Dropped) -> None:
        kept = [await self._engine.intake.keep(name, data) for name, data in dropped.documents]
        await self.offer([*dropped.items, *kept])
