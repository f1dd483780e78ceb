"""The second origin: short-lived signed links, which must never see an API key."""

import secrets
from collections.abc import Callable

from tests.fakes.wire import Answer, Call, Refusal, new_id


class SignedLinks:
    def __init__(self, now: Callable[[], float]) -> None:
        self._now = now
        self._links: dict[str, tuple[str, float, Callable[[], Answer]]] = {}

    def sign(self, origin: str, expires_at: float, serve: Callable[[], Answer]) -> str:
        name, signature = new_id(), secrets.token_hex(12)
        self._links[name] = (signature, expires_at, serve)
        return f"{origin}/signed/{name}?signature={signature}"

    async def fetch(self, call: Call, name: str) -> Answer:
        signature, expires_at, serve = self._links.get(name, ("", 0, None))
        if call.request.query.get("signature") != signature or self._now() >= expires_at:
            raise Refusal(403, "access_denied", "The link is not signed, or has lapsed")
        return serve()


def refuse_api_keys(call: Call) -> None:
    if "Authorization" in call.request.headers or "X-API-Key" in call.request.headers:
        raise Refusal(400, "invalid_request", "This host takes no API key")
