"""The user's choices. Never a key or a password."""

from pathlib import Path

from pydantic import BaseModel, PositiveFloat, ValidationError

from doctray.model.accounts import LOCAL
from doctray.model.problems import Cause, Trouble, disk_trouble
from doctray.model.states import WARNING_HOURS
from doctray.store.durable import replace_file
from doctray.store.home import unreadable_settings

SETTINGS_FORMAT = 1


class Settings(BaseModel, frozen=True):
    format: int = SETTINGS_FORMAT
    archive: Path | None = None  # None is the default place.
    moving_from: Path | None = None  # The archive's old place, until all has been moved.
    auto_save: bool = True
    warning_hours: tuple[PositiveFloat, ...] = WARNING_HOURS
    ca_file: Path | None = None
    proxy: str = ""  # Empty is the system's.
    proxy_user: str = ""  # The password is in the keyring.
    last_account: str = LOCAL
    last_recipe: str = "Markdown"
    stay_in_tray: bool = True


def read_settings(path: Path) -> Settings:
    try:
        settings = Settings.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return Settings()
    except (OSError, ValidationError):
        raise unreadable_settings(path) from None
    if settings.format > SETTINGS_FORMAT:
        raise Trouble.of(Cause.LEDGER, "The settings are from a newer DocTray.", "Update DocTray.")
    return settings


def write_settings(path: Path, settings: Settings) -> None:
    with disk_trouble("the settings"):
        replace_file(path, settings.model_dump_json(indent=2).encode())
