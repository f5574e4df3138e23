"""How long a model may be silent."""

import math
import time


class AdaptiveTimeout:
    """Shortens the wait for a provider that has stopped answering, until it says anything again.

    Now and then one request still gets the whole wait, or a slow model could never come back.
    """

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._short_until = math.inf

    def for_first_words(self) -> float:
        if self._short_until == math.inf:
            return self.seconds
        if time.monotonic() < self._short_until:
            return self.seconds / 6
        self.ran_out()
        return self.seconds

    def ran_out(self) -> None:
        self._short_until = time.monotonic() + 2 * self.seconds

    def restore(self) -> None:
        self._short_until = math.inf
