"""The part of a browser login that NDI and FileRouter have in common."""

from tests.fakes.service import FakeService
from tests.fakes.wire import Answer, Call, json_answer, new_id

LOGIN_SECONDS = 600


class DeviceLogin:
    def __init__(self, fake: FakeService) -> None:
        self._fake = fake
        self._deadlines: dict[str, float] = {}

    async def begin(self, call: Call) -> Answer:
        code = new_id()
        self._deadlines[code] = self._fake.now() + LOGIN_SECONDS
        user_code = code[:8].upper()
        return json_answer(
            {
                "device_code": code,
                "user_code": user_code,
                "verification_uri_complete": f"{self._fake.url}/device?user_code={user_code}",
                "interval": self._fake.login_interval,
                "expires_in": LOGIN_SECONDS,
            }
        )

    async def page(self, call: Call) -> Answer:
        return Answer(200, b"A fake service has nothing to approve: close this page.", "text/plain")

    def refusal(self, call: Call) -> Answer | None:
        """Why a poll gets no token, or None when the login is approved."""
        body = call.request.json
        code = str(body.get("device_code")) if isinstance(body, dict) else ""
        if self._fake.now() >= self._deadlines.get(code, 0):
            return json_answer({"error": "expired_token"}, 400)
        if self._fake.login_state != "approved":
            return json_answer({"error": self._fake.login_state}, 400)
        del self._deadlines[code]
        return None
