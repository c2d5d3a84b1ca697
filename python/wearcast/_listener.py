"""What the library says while it works: warnings, log lines and progress."""

import inspect
import logging
import sys
import time
import warnings

from ._errors import WearcastWarning

LOGGER = logging.getLogger("wearcast")


def warn(text: str) -> None:
    """Warns at the line that called the package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__", "") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text.removeprefix("Warning: "), WearcastWarning, stacklevel=level)


class Listener:
    """Any rank's thread may call it. Warnings wait for `finish`, since a filter can make them exceptions."""

    QUIET_SECONDS = 2

    def __init__(self, activity: str) -> None:
        """Without an `activity`, it shows no progress."""
        self._activity = activity
        self._warnings: list[str] = []
        self._start = time.monotonic()
        self._next_line = self._start + self.QUIET_SECONDS
        self._line_length = 0
        self._done = 0.0

    def warn(self, text: str) -> None:
        self._warnings.append(text)

    def log(self, line: str) -> None:
        LOGGER.info("%s", line)

    def progress(self, done: float) -> None:
        self._done = done
        self.tick()

    def tick(self) -> None:
        """Shows the share that is done or, where that is not known, the time so far."""
        now, done = time.monotonic(), self._done
        if not self._activity or now < self._next_line:
            return
        taken = now - self._start
        state = (
            f"{done:.0%}, about {taken * (1 - done) / done:.0f} s left" if done else f"{taken:.0f} s so far"
        )
        line = f"{self._activity}: {state}"
        if sys.stderr.isatty() or "ipykernel" in sys.modules:
            print(f"\r{line:{self._line_length}}", end="", file=sys.stderr, flush=True)
            self._line_length, self._next_line = len(line), now + 0.5
        else:
            # A job's log gets a line now and then.
            print(line, file=sys.stderr, flush=True)
            self._next_line = now + min(taken, 60)

    def finish(self) -> None:
        if self._line_length:
            print(f"\r{'':{self._line_length}}\r", end="", file=sys.stderr, flush=True)
        texts, self._warnings, self._line_length = self._warnings, [], 0
        for text in texts:
            warn(text)
