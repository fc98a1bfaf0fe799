"""Reading a file of any format into tables. The format is recognised from the first bytes."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path

from bbshare_core.errors import InputError, damaged
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.tables.arff import ARFF_START, read_arff
from bbshare_core.tables.arrays import read_npy, read_npz
from bbshare_core.tables.delimited import read_delimited
from bbshare_core.tables.json_tables import read_json
from bbshare_core.tables.limits import LimitError, check_bytes, checked_members, empty_error
from bbshare_core.tables.parquet import read_parquet
from bbshare_core.tables.table import PreviewCheck, RawTable
from bbshare_core.tables.text import SAMPLE_BYTES, plain_lines, to_utf8
from bbshare_core.tables.vectors import split_vectors
from bbshare_core.tables.workbook import check_sheet_sizes, read_workbook

_LEADING_COMMENTS = re.compile(rb"((```|//|#).*\n){1,20}")
_JSON_START = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{"\]]|\[[^\]]{0,4000}(\]\s*\Z|[^\]]\Z)|\[\s*\n)')
PIECE_BYTES = 1 << 20
_PICKLE_SUFFIXES = ("pkl", "pickle", "pt", "pth", "joblib", "ckpt")


def read_tables(
    place: str,
    content: bytes,
    header: bool | None = None,
    encoding: str | None = None,
    preview: PreviewCheck | None = None,
    *,
    has_lists: bool = True,
) -> Iterator[RawTable]:
    """Yield the tables in a file: usually one, but a workbook or an array may hold several.

    Tables without a row of data are left out, and a file that has no other is refused.
    `header` says whether the first row names the columns, and `encoding` how text is decoded;
    both are inferred if they are None. A `preview` marks the rows as a deal's cases: the limits
    of a deal then apply, and the function may refuse a large table from its first rows.
    Cells such as `[0.1, 0.9]` are split into columns, unless `has_lists` is false.
    """
    _refuse_pickle(place, content)
    check_bytes(place, len(content))
    is_empty = True
    try:
        content = _decompress(place, content)
        for table in _read_by_format(place, content, header, encoding, preview):
            if not table.blank_rows().all():
                is_empty = False
                yield split_vectors(table) if has_lists else table
    except MemoryError as error:
        cause = "it does not fit in this computer's memory."
        raise InputError(place, cause, "Send fewer cases.") from error
    if is_empty:
        raise empty_error(place)


def check_text_size(
    place: str, path: Path, header: bool | None, encoding: str | None, preview: PreviewCheck
) -> None:
    """Raise the `LimitError` that `read_tables` would for a CSV file, without loading the file.

    Any other format, and any other fault, is left to `read_tables`.
    """
    try:
        with path.open("rb") as file:
            start = file.read(SAMPLE_BYTES) + file.readline(PIECE_BYTES)
            if b"\0" in start or not start.endswith(b"\n"):  # binary, UTF-16, or endless lines
                return
            text, _ = to_utf8(place, start, encoding)
            if _json_start(text) is None and not ARFF_START.match(text):
                rest = iter(lambda: file.read(PIECE_BYTES) + file.readline(), b"")
                check_head = partial(_check_head, preview)
                read_delimited(place, text, header, check_head, map(plain_lines, rest))
    except LimitError:
        raise
    except (InputError, OSError):
        return


def _check_head(preview: PreviewCheck | None, head: RawTable, rows: int) -> None:
    if preview and len(head.rows):
        preview(split_vectors(head), rows)


def _json_start(text: bytes) -> int | None:
    """Return where the JSON starts, below any comments, or None if the text is not JSON."""
    start = comments.end() if (comments := _LEADING_COMMENTS.match(text)) else 0
    return start if _JSON_START.match(text[start : start + 4001]) else None


def _read_by_format(
    place: str,
    content: bytes,
    header: bool | None,
    encoding: str | None,
    preview: PreviewCheck | None,
) -> Iterable[RawTable]:
    are_cases, check_head = preview is not None, partial(_check_head, preview)
    if content.startswith(b"\x93NUMPY"):
        return read_npy(place, content, are_cases)
    if content.startswith(b"PAR1"):
        return [read_parquet(place, content, check_head)]
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(place, content, header)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _read_zipped_format(place, content, header, are_cases)
    text, guess = to_utf8(place, content, encoding)
    if (start := _json_start(text)) is not None:
        tables = read_json(place, text[start:].rstrip(b"`\n") if start else text, are_cases)
    elif ARFF_START.match(text):
        tables = [read_arff(place, text, are_cases)]
    else:
        tables = [read_delimited(place, text, header, check_head)]
    return (replace(table, guessed_encoding=guess) for table in tables)


def _read_zipped_format(
    place: str, content: bytes, header: bool | None, are_cases: bool
) -> Iterable[RawTable]:
    """Read an NPZ file or a workbook, both of which are zips."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [member.filename for member in checked_members(place, archive)]
            if names and all(name.endswith(".npy") for name in names):
                return read_npz(place, archive, are_cases)
            if "[Content_Types].xml" not in names and "mimetype" not in names:
                raise InputError(place, "it is a zip, not a table.", "Unpack it first.")
            check_sheet_sizes(place, archive, are_cases)
    except ZIP_FAULTS as error:
        raise damaged(place, "it is cut short or altered") from error
    return read_workbook(place, content, header)


def _refuse_pickle(place: str, content: bytes) -> None:
    is_torch = content.startswith(b"PK") and b"data.pkl" in content[:200]
    has_suffix = place.lower().rpartition(".")[2] in _PICKLE_SUFFIXES
    if is_torch or has_suffix or re.match(rb"\x80[\x02-\x05]", content):
        cause = "it is a pickle or a PyTorch file, which could run code and is never opened."
        raise InputError(place, cause, "Save the probabilities as CSV, or with numpy.save.")


def _decompress(place: str, content: bytes) -> bytes:
    """Unpack gzipped content, after measuring it in little memory. Return other content as is.

    The last four bytes declare the size, unless the file is cut short. They are believed only
    where the size is possible: gzip never packs by a factor of more than 1,032.
    """
    if not content.startswith(b"\x1f\x8b"):
        return content
    declared = int.from_bytes(content[-4:], "little")
    if 100 * len(content) < declared < 1032 * len(content):
        check_bytes(place, declared, unpacked=True)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            while file.read(1 << 17):
                check_bytes(place, file.tell(), unpacked=True)
            file.seek(0)
            return file.read()
    except ZIP_FAULTS as error:
        raise damaged(place, "it is cut short or altered") from error
