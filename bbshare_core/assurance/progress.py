"""How long computations report that they are moving."""

from collections.abc import Callable

Progress = Callable[[float], object]  # gets the part that is done, from 0 to 1


def unwatched(_: float) -> None:
    """The progress of a computation that nobody watches."""


def stage(progress: Progress, position: int, stages: int) -> Progress:
    """The progress of one of several equal stages."""
    return lambda done: progress((position + done) / stages)
