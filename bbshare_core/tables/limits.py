"""Limits on the size of files and tables. A deal's own limits are in `valuation.predictions`."""

import zipfile

from bbshare_core.errors import InputError
from bbshare_core.valuation.predictions import MAX_CLASSES, check_size

MAX_FILE_BYTES = 500_000_000
MAX_COLUMNS = 10_000  # leaves room for features, or several models, beside the classes
MAX_CELLS = 130_000_000  # the most probabilities that a deal can have, with ids and labels
MAX_MEMBERS = 10_000  # files of any kind in one folder or zip


class LimitError(InputError):
    """The input exceeds a limit, so nothing more is read."""


def check_bytes(place: str, size: int, *, unpacked: bool = False) -> None:
    """Refuse a file of `size` bytes if it is too large. `unpacked` says which size that is."""
    if size > MAX_FILE_BYTES:
        verb = "unpacks to" if unpacked else "is"
        cause = f"it {verb} more than {MAX_FILE_BYTES // 10**6} MB, the limit for one file."
        raise LimitError(place, cause, "Send fewer cases or decimals, or one file per party.")


def check_shape(place: str, rows: int, columns: int) -> None:
    """Refuse a table that has too many columns or cells."""
    if columns > MAX_COLUMNS:
        cause = f"it has {columns:,} columns, and the limit is {MAX_COLUMNS:,}."
        fix = f"Give one row per case and one column per class, up to {MAX_CLASSES:,} classes."
        raise LimitError(place, cause, fix)
    if rows * columns > MAX_CELLS:
        cause = f"it has {rows * columns:,} cells, and the limit is {MAX_CELLS:,}."
        raise LimitError(place, cause, "Send fewer cases.")


def check_deal_limits(place: str, parties: int = 2, cases: int = 1, classes: int = 2) -> None:
    """Refuse counts above a deal's limits. Counts that are too low pass, as they may yet grow."""
    try:
        check_size(max(parties, 2), max(cases, 1), max(classes, 2), place)
    except InputError as error:
        raise LimitError(error.place, error.cause, error.fix) from None


def check_file_count(place: str, count: int) -> None:
    """Refuse a folder or zip that holds too many files."""
    if count > MAX_MEMBERS:
        cause = f"it holds more than {MAX_MEMBERS:,} files."
        raise InputError(place, cause, "Put the prediction files in a folder of their own.")


def checked_members(place: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the files in a zip, after checking that they can be unpacked within the limits.

    A member cannot unpack to more than the size that it declares, so this bounds what is read.
    """
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    check_file_count(place, len(members))
    check_bytes(place, sum(member.file_size for member in members), unpacked=True)
    if any(member.flag_bits & 1 for member in members):
        raise InputError(place, "it is protected by a password.", "Unpack it first.")
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(place, "it uses an unusual compression method.", "Unpack it first.")
    return members


def empty_error(place: str) -> InputError:
    """Return the error for a file or table that holds no data."""
    return InputError(place, "it has no rows of data.", "Export it again.")
