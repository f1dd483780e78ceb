"""Every service. A new one is a module and a line here."""

from doctray.model.accounts import Abilities
from doctray.services.base import Service
from doctray.services.filerouter.service import FileRouter
from doctray.services.local.service import Local
from doctray.services.nace.service import Nace
from doctray.services.ndi import Ndi

ADAPTERS: dict[str, type[Service]] = {
    adapter.abilities.name: adapter for adapter in (Local, Ndi, Nace, FileRouter)
}
SERVICES: dict[str, Abilities] = {name: adapter.abilities for name, adapter in ADAPTERS.items()}
