"""How far the work is, shared between the threads that do it and the one that reports it."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from bbshare_core.errors import BBShareError

_REPORT_EVERY = 0.25  # seconds


class CancelledError(BBShareError):
    def __init__(self) -> None:
        super().__init__("The run was cancelled.")

    def __reduce__(self) -> tuple[type["CancelledError"], tuple[()]]:
        return CancelledError, ()


@dataclass(frozen=True)
class Progress:
    stage: str
    fraction: float = 0.0  # of this stage
    seconds_left: float | None = None
    place: str = ""  # where the models train, in words

    @property
    def text(self) -> str:
        where = f" on {self.place}" if self.place else ""
        done = f", {self.fraction:.0%}" if self.fraction else ""
        if self.seconds_left is None:
            return f"{self.stage}{where}{done}"
        seconds = max(1, round(self.seconds_left))
        left = f"{seconds} s" if seconds < 90 else f"{round(seconds / 60)} min"
        return f"{self.stage}{where}{done}, about {left} left"


# Told the progress a few times a second. It raises to stop the work.
Observer = Callable[[Progress], None]


@dataclass
class Meter:
    """Turns the fraction done into a `Progress`, at a bounded rate."""

    observe: Observer
    _stage: str = ""
    _start: tuple[float, float] | None = None  # the time and the fraction when work was first seen
    _first: float = 0.0
    _told: float = 0.0

    def show(self, stage: str, fraction: float, place: str = "") -> None:
        now = time.monotonic()
        if stage != self._stage or fraction < self._first:
            self._stage, self._start, self._first = stage, None, fraction
        elif now - self._told < _REPORT_EVERY:
            return
        # Timing starts at the first movement, which leaves out loading and finished tasks.
        if self._start is None and fraction > self._first:
            self._start = now, fraction
        left = None
        if self._start and now - self._start[0] >= 1 and fraction > self._start[1]:
            left = (now - self._start[0]) * max(1 - fraction, 0) / (fraction - self._start[1])
        self._told = now
        self.observe(Progress(stage, min(fraction, 1.0), left, place))
