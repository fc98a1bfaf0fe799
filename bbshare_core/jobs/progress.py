"""A run's progress as it is shown and stored, with an estimate of the time left."""

import time
from dataclasses import dataclass

from bbshare_core.errors import BBShareError


class CancelledError(BBShareError):
    """Raised by a progress callback to stop the work."""


@dataclass(frozen=True)
class ProgressSnapshot:
    """How far a run was at one moment."""

    stage: str = "Starting"
    fraction: float = 0.0  # of this stage
    seconds_left: float | None = None
    place: str = ""  # only release 0.1.0 stored the machine apart from the stage

    @property
    def text(self) -> str:
        """The progress in words, as in "Training on the CPU, 70%, about 30 s left"."""
        text = f"{self.stage} on {self.place}" if self.place else self.stage
        if self.fraction:
            text += f", {self.fraction:.0%}"
        if self.seconds_left is None:
            return text
        seconds = max(1, round(self.seconds_left))
        left = f"{seconds} s" if seconds < 90 else f"{round(seconds / 60)} min"
        return f"{text}, about {left} left"


class ProgressTimer:
    """Keeps the latest progress report, and estimates the time left in its stage."""

    def __init__(self) -> None:
        self.latest = ProgressSnapshot()
        self._start: tuple[float, float] | None = None  # a time, and the fraction done by then

    def record(self, done: float, step: str = "") -> None:
        """Take a `Progress` report.

        Timing starts when the fraction first moves, so that loading, and tasks that an earlier
        attempt finished, do not distort the estimate.
        """
        now, left = time.monotonic(), None
        if step != self.latest.stage or done < self.latest.fraction:
            self._start = None
        elif self._start is None and done > self.latest.fraction:
            self._start = now, done
        elif self._start and now - self._start[0] >= 1 and done > self._start[1]:
            left = (now - self._start[0]) * (1 - done) / (done - self._start[1])
        self.latest = ProgressSnapshot(step, done, left)
