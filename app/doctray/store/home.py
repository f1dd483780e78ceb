"""Where DocTray keeps its own files."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from doctray.model.problems import Cause, Trouble, disk_trouble


@dataclass(frozen=True)
class Home:
    data: Path  # Private, and outside Documents, which is often synced.
    default_archive: Path

    @classmethod
    def under(cls, folder: Path) -> "Home":
        return cls(folder / "data", folder / "archive")

    @classmethod
    def find(cls) -> "Home":
        if chosen := os.environ.get("DOCTRAY_HOME"):
            return cls.under(Path(chosen).expanduser().resolve())
        data = platformdirs.user_data_path("DocTray", appauthor=False)
        return cls(data, platformdirs.user_documents_path() / "DocTray")

    def create(self) -> None:
        with disk_trouble(f"to {self.data}"):
            self.data.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            self.data.mkdir(mode=0o700, exist_ok=True)
            self.data.chmod(0o700)
            for folder in (self.locks, self.logs, self.backups, self.inbox, self.recipes):
                folder.mkdir(exist_ok=True)

    @property
    def ledger(self) -> Path:
        return self.data / "ledger.sqlite"

    @property
    def search_index(self) -> Path:
        return self.data / "search.sqlite"

    @property
    def settings(self) -> Path:
        return self.data / "settings.json"

    @property
    def backups(self) -> Path:
        return self.data / "backups"

    @property
    def locks(self) -> Path:
        return self.data / "locks"

    @property
    def logs(self) -> Path:
        return self.data / "logs"

    @property
    def recipes(self) -> Path:
        return self.data / "recipes"

    @property
    def inbox(self) -> Path:
        """Documents that came as a link or as bytes, and so have no other place on disk."""
        return self.data / "inbox"

    @property
    def scratch(self) -> Path:
        return self.data / "scratch"


def unreadable_settings(path: Path) -> Trouble:
    """Going on with defaults would lose track of where the archive is."""
    return Trouble.of(
        Cause.BAD_INPUT,
        f"The settings in {path} can't be read.",
        "Mend or delete that file. If you delete it, choose your archive folder again.",
    )
