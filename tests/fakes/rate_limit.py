"""Three ways of counting requests against a limit."""

import math
from collections import deque


class RateCounter:
    def __init__(self) -> None:
        self._accepted: deque[float] = deque()

    def admit(self, now: float, limit: tuple[int, float], window: str) -> int | None:
        """Count a request and return None, or return the whole seconds it has to wait."""
        requests, seconds = limit
        accepted = self._accepted
        # An "idle" count starts again only after a full window with no accepted request.
        anchor = -1 if window == "idle" else 0
        while accepted and now - accepted[anchor] >= seconds:
            if window == "sliding":
                accepted.popleft()
            else:
                accepted.clear()
        if len(accepted) < requests:
            accepted.append(now)
            return None
        return max(1, math.ceil(accepted[anchor] + seconds - now if accepted else seconds))
