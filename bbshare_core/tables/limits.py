"""How much may be read. The limits of a deal itself are in `sharing.predictions`."""

from bbshare_core.errors import InputError
from bbshare_core.valuation.predictions import MAX_CLASSES, check_size

MAX_FILE_BYTES = 500_000_000
MAX_COLUMNS = 10_000  # room for features, or several models, beside the classes
MAX_CELLS = 130_000_000  # the most probabilities, and their ids and labels
MAX_MEMBERS = 10_000  # files of any kind in one folder or zip


class LimitError(InputError):
    """Input past a limit: nothing more is read after it."""


def check_bytes(place: str, size: int, *, unpacked: bool = False) -> None:
    if size > MAX_FILE_BYTES:
        raise LimitError(
            place,
            f"it {'unpacks to' if unpacked else 'is'} more than {MAX_FILE_BYTES // 10**6} MB, "
            "the limit for one file.",
            "Send fewer cases or decimals, or one file a party.",
        )


def check_shape(place: str, rows: int, columns: int) -> None:
    if columns > MAX_COLUMNS:
        raise LimitError(
            place,
            f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}.",
            f"Give one row a case and one column a class, for at most {MAX_CLASSES:,} classes.",
        )
    if rows * columns > MAX_CELLS:
        raise LimitError(
            place,
            f"it has {rows * columns:,} cells, and the limit is {MAX_CELLS:,}.",
            "Send fewer cases.",
        )


def check_at_most(place: str, parties: int = 2, cases: int = 1, classes: int = 2) -> None:
    """The upper limits of a deal, for counts that may still grow."""
    try:
        check_size(max(parties, 2), max(cases, 1), max(classes, 2), place)
    except InputError as error:
        raise LimitError(error.place, error.cause, error.fix) from None
