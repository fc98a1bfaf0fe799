"""The one callback through which every long computation reports its progress."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Protocol


class Progress(Protocol):
    """A function that is told how far the work is. It may raise an exception to stop the work."""

    def __call__(self, done: float, step: str = "", /) -> None:
        """Report the fraction `done`, from 0 to 1, and optionally the current `step` in words."""


def ignore_progress(done: float, step: str = "", /) -> None:
    """The default callback, for work that nobody is watching."""


def parts(progress: Progress, sizes: Sequence[int]) -> list[Progress]:
    """Return a callback for each of several consecutive parts of the work, given their `sizes`."""

    def part(end: int, size: int) -> Progress:
        return lambda done, step="": progress((end - (1 - done) * size) / sum(sizes), step)

    return [*map(part, accumulate(sizes), sizes)]
