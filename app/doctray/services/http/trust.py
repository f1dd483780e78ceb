"""Whose certificates count: the system's authorities, and one file that the user chose."""

import asyncio
import ssl
import sys
from pathlib import Path

import truststore

from doctray.model.problems import offline


class Trust:
    def __init__(self, ca_file: Path | None) -> None:
        self._ca_file = ca_file
        self._context: ssl.SSLContext | None = None
        self._loading = asyncio.Lock()

    async def context(self) -> ssl.SSLContext:
        async with self._loading:
            self._context = self._context or await asyncio.to_thread(self._load)
            return self._context

    def forget(self) -> None:
        """After a failure, since the authority that was missing may be installed meanwhile."""
        self._context = None

    def _load(self) -> ssl.SSLContext:
        context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
        try:
            if self._ca_file:
                context.load_verify_locations(self._ca_file)
        except OSError:
            message = f"The certificate file {self._ca_file} can't be read."
            raise offline(message, "Choose a PEM file in Settings.") from None
        if sys.platform in ("win32", "darwin"):
            return context
        # Here truststore reads the system's store for every connection, which takes 30 ms.
        # So it does for one that is never made, and the context that it has filled is kept.
        return context.wrap_bio(ssl.MemoryBIO(), ssl.MemoryBIO(), server_hostname="unused").context
