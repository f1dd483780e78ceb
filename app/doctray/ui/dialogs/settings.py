"""Settings: the archive, warnings, the desktop and the network."""

import asyncio
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import (
    QCheckBox,
    QComboBox,
    QDialog,
    QDialogButtonBox,
    QLineEdit,
    QSpinBox,
    QSystemTrayIcon,
    QWidget,
)

from doctray.engine.engine import Engine
from doctray.ui.desktop import autostart
from doctray.ui.dialogs.progress import with_progress
from doctray.ui.kit.dialogs import choose_files, choose_folder, confirm
from doctray.ui.kit.formats import count
from doctray.ui.kit.forms import Form
from doctray.ui.kit.tasks import spawn
from doctray.ui.kit.theme import MARGIN, PAD, Tone
from doctray.ui.kit.widgets import ElidingLabel, Notice, button, column, heading, label
from doctray.ui.window.frame import Frame

_SCHEMES = {"system": "As the system", "light": "Light", "dark": "Dark"}


class SettingsDialog(QDialog):
    def __init__(self, engine: Engine, frame: Frame) -> None:
        super().__init__(frame)
        self.setWindowTitle("Settings")
        self._engine = engine
        self._frame = frame
        settings = engine.settings

        self.archive = ElidingLabel(str(engine.archive_root))
        self.auto_save = QCheckBox("&Save results as soon as they are ready")
        self.auto_save.setChecked(settings.auto_save)
        self.hours = [_hours_box(hours) for hours in (*settings.warning_hours, 0, 0, 0)[:3]]
        self.scheme = QComboBox()
        for scheme, title in _SCHEMES.items():
            self.scheme.addItem(title, scheme)
        self.scheme.setCurrentIndex(self.scheme.findData(frame.scheme))
        self.stay_in_tray = QCheckBox("&Keep working in the tray when the window is closed")
        self.stay_in_tray.setEnabled(QSystemTrayIcon.isSystemTrayAvailable())
        self.stay_in_tray.setChecked(settings.stay_in_tray and self.stay_in_tray.isEnabled())
        self.at_login = QCheckBox("Start DocTray at &login")
        self.at_login.setEnabled(False)
        self.proxy = QLineEdit(settings.proxy, placeholderText="The system's; or host:port")
        self.user = QLineEdit(settings.proxy_user, placeholderText="User name, if it asks")
        self.password = QLineEdit(placeholderText="Password", echoMode=QLineEdit.EchoMode.Password)
        self.password.setAccessibleName("Proxy password")
        self.ca_file = QLineEdit(
            str(settings.ca_file or ""), placeholderText="Only the system's certificates"
        )
        self.moved = Notice(tone=Tone.GOOD)

        form = Form()
        form.addRow(heading("Results", 1.1))
        form.add(
            "Archive", self.archive, button("&Change…", lambda: spawn(self._move_archive(), self))
        )
        form.add("", self.auto_save)
        form.add("&Warn", *self.hours, label("before a result expires"))
        form.addRow(_section("Desktop"))
        form.add("A&ppearance", self.scheme)
        form.add("", self.stay_in_tray)
        form.add("", self.at_login)
        form.addRow(_section("Network"))
        form.add("Pro&xy", self.proxy)
        form.add("Proxy sign-&in", self.user, self.password)
        form.add(
            "Certificate &file",
            self.ca_file,
            button("Ch&oose…", lambda: spawn(self._choose_ca(), self)),
        )
        standard = QDialogButtonBox.StandardButton
        self.buttons = QDialogButtonBox(standard.Save | standard.Cancel)
        self.buttons.accepted.connect(lambda: spawn(self._save(), self))
        self.buttons.rejected.connect(self.reject)
        self.setLayout(column(form, self.moved, None, self.buttons, spacing=PAD, margin=MARGIN))
        self.setMinimumWidth(600)
        spawn(self._load(), self)

    async def _load(self) -> None:
        self.at_login.setChecked(await asyncio.to_thread(autostart.starts_at_login))
        self.at_login.setEnabled(True)

    async def _save(self) -> None:
        engine, old = self._engine, self._engine.settings
        ca_file = Path(self.ca_file.text().strip()) if self.ca_file.text().strip() else None
        network = (ca_file, self.proxy.text(), self.user.text())
        if network != (old.ca_file, old.proxy, old.proxy_user) or self.password.text():
            await engine.set_network(*network, self.password.text())
        await engine.change_settings(
            auto_save=self.auto_save.isChecked(),
            warning_hours=sorted({box.value() for box in self.hours} - {0}, reverse=True),
            stay_in_tray=self.stay_in_tray.isChecked()
            if self.stay_in_tray.isEnabled()
            else old.stay_in_tray,
        )
        if self.at_login.isEnabled():
            await asyncio.to_thread(autostart.set_start_at_login, self.at_login.isChecked())
        if self.scheme.currentData() != self._frame.scheme:
            self._frame.scheme = self.scheme.currentData()
        self.accept()

    async def _move_archive(self) -> None:
        engine = self._engine
        if not (
            folder := await choose_folder(self, "Choose the archive folder", engine.archive_root)
        ):
            return
        text = "Your saved results move there. Results that it already holds are added to the list."
        if not await confirm(self, f"Use {folder} as the archive?", text, "Use this folder"):
            return
        try:
            found = await with_progress(
                self, "Moving the archive", partial(engine.upkeep.move_to, folder)
            )
        finally:
            self.archive.setText(str(engine.archive_root))
        if found is None:
            self.moved.say("Stopped. The rest is moved when DocTray next starts.", Tone.WARNING)
        else:
            self.moved.say(
                f"Done. It already held {count(found, 'result')}." if found else "Done.", Tone.GOOD
            )

    async def _choose_ca(self) -> None:
        kinds = "Certificates (*.pem *.crt *.cer);;All files (*)"
        for path in await choose_files(self, "Choose a certificate file", kinds, several=False):
            self.ca_file.setText(str(path))


def _section(title: str) -> QWidget:
    made = heading(title, 1.1)
    made.setContentsMargins(0, PAD, 0, 0)
    return made


def _hours_box(hours: float) -> QSpinBox:
    box = QSpinBox(maximum=720, suffix=" hours")
    box.setSpecialValueText("Off")
    box.setAccessibleName("Hours of warning")
    box.setValue(round(hours))
    return box
