"""Every error that the product raises on purpose, and help in wording them."""

from collections.abc import Iterable


class BBShareError(Exception):
    """The root: its message is fit to show to a user as it is."""


class InputError(BBShareError):
    """Something that the user gave is unusable: where it is, what is wrong, and what to do."""

    def __init__(self, place: str, cause: str, fix: str) -> None:
        super().__init__(place, cause, fix)
        self.place, self.cause, self.fix = place, cause, fix

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.fix}"


class RunError(BBShareError):
    """Work on good input could not be finished: a lost worker, a full disk, no memory."""


def listing(items: Iterable[object], most: int = 6) -> str:
    """Name a few things in a message: "'a', 'b' and 3 more". Text is quoted, numbers are not."""
    words = [f"'{item}'" if isinstance(item, str) else str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)
