"""The errors that bbshare raises on purpose, and helpers that check input and word them."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from decimal import Decimal
from difflib import get_close_matches


class BBShareError(Exception):
    """The base class. Its message can be shown to a user as it is."""


@dataclass(frozen=True)
class Remedy:
    """A setting that would resolve an error.

    A command prints it as a flag, and a page offers it as a control, so no message has to name
    either. `Remedy("common_cases")` is printed as `--common-cases`, and
    `Remedy("scale", "logits")` as `--scale logits`. Capitals in `value` mark a placeholder.
    """

    option: str
    value: str = ""


class InputError(BBShareError):
    """The user's input cannot be used.

    `place` says where the problem is, `cause` what is wrong, and `fix` what to do about it.
    `remedies` are alternative settings that would carry out the fix.
    """

    def __init__(self, place: str, cause: str, fix: str, *remedies: Remedy) -> None:
        super().__init__(place, cause, fix, *remedies)
        self.place, self.cause, self.fix, self.remedies = place, cause, fix, remedies

    def __str__(self) -> str:
        return f"{self.place}: {self.cause} {self.fix}"


class RunError(BBShareError):
    """Work on valid input could not be finished: a lost worker, a full disk, no memory."""


def listing(items: Iterable[object], most: int = 6) -> str:
    """List items for a message, as in "'a', 'b' and 3 more". Text is quoted; numbers are not."""
    words = [f"'{item}'" if isinstance(item, str) else str(item) for item in items]
    if len(words) > most:
        return f"{', '.join(words[:most])} and {len(words) - most:,} more"
    return f"{', '.join(words[:-1])} and {words[-1]}" if len(words) > 1 else "".join(words)


def counted(count: int, noun: str, plural: str = "") -> str:
    """Write a count with its noun, as in "1 case", "1,200 cases" or "3 parties"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def check_choice(place: str, value: str, choices: Collection[str]) -> None:
    """Raise an `InputError` about `place` unless `value` is one of `choices`."""
    if value not in choices:
        raise InputError(
            place, f"there is none called '{value}'.", f"Choose from {listing(choices, most=12)}."
        )


def check_known(named: Iterable[str], parties: Collection[str], place: str) -> None:
    """Raise an `InputError` about `place` if any name in `named` is not one of `parties`."""
    if unknown := [name for name in named if name not in parties]:
        fix = f"The parties are {listing(parties, most=12)}."
        if len(parties) > 12 and (close := get_close_matches(str(unknown[0]), parties, 1)):
            fix = f"Did you mean '{close[0]}'? {fix}"
        raise InputError(place, f"there is no party {listing(unknown)}.", fix)


def check_range(place: str, number: float | None, least: float, most: float) -> None:
    """Raise an `InputError` about `place` if `number` is given and is outside the range."""
    if number is not None and not least <= number <= most:
        given, low, high = map(_plain_number, (number, least, most))
        raise InputError(place, f"it is {given}.", f"Give a number from {low} to {high}.")


def _plain_number(number: float) -> str:
    """Write a number without an exponent or a final ".0", unless that would be very long."""
    is_moderate = 1e-9 <= abs(number) < 1e18 or not number
    return f"{Decimal(str(number)).normalize():,f}" if is_moderate else str(number)


def check_text(place: str, text: str) -> None:
    """Raise an `InputError` about `place` if `text` holds something that is not a character.

    That is what becomes of a file name or an argument in another encoding than the system's.
    """
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise broken_text(place, error) from None


def broken_text(place: str, error: UnicodeEncodeError) -> InputError:
    """Return the error for text in `place` that could not be encoded."""
    around = error.object[max(error.start - 20, 0) : error.start + 20]
    cause = f"'{around.encode(errors='replace').decode()}' holds a broken character, shown as '?'."
    return InputError(place, cause, "Type the text again, or rename its file.")


def damaged(place: str, finding: str) -> InputError:
    """Return the error for a stored file that cannot be read, with the `finding` in brackets."""
    return InputError(
        place, f"it is damaged ({finding}).", "Restore it from a copy, or ask for it again."
    )
