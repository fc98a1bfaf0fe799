"""The table stage: the content of any file, told by its first bytes, as tables of cells."""

import gzip
import io
import re
import zipfile
from collections.abc import Iterator

from bbshare_core.errors import InputError
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.binary import read_npy, read_npz, read_parquet
from bbshare_core.tables.cells import Preview, Table
from bbshare_core.tables.containers import check_not_pickle, is_archive, unpacked_members
from bbshare_core.tables.delimited import read_delimited
from bbshare_core.tables.encoding import as_utf8
from bbshare_core.tables.json_tables import read_json
from bbshare_core.tables.limits import check_bytes
from bbshare_core.tables.vectors import spread_vectors
from bbshare_core.tables.workbook import check_sheets, read_workbook

_REMARKS = re.compile(rb"((```|//|#).*\n){1,20}")
_JSON = re.compile(rb'\s*(\{\s*["}]|\[\s*[\[{"\]]|\[[^\]]{0,4000}(\]\s*\Z|[^\]]\Z)|\[\s*\n)')


def read_tables(
    place: str, content: bytes, header: bool | None = None, preview: Preview | None = None
) -> Iterator[Table]:
    """Most files hold one table. With a `preview`, rows are cases and their limits apply."""
    check_not_pickle(place, content)
    check_bytes(place, len(content))
    try:
        for table in _tables(place, _gunzipped(place, content), header, preview):
            if not table.columns or table.blank_rows().all():
                if table.part:
                    continue
                raise InputError(table.place, "it has no rows of data.", "Export it again.")
            yield spread_vectors(table)
    except MemoryError as error:
        raise InputError(
            place, "it does not fit in this computer's memory.", "Send fewer cases."
        ) from error


def _tables(
    place: str, content: bytes, header: bool | None, preview: Preview | None
) -> Iterator[Table]:
    cases = preview is not None

    def look(head: Table, rows: int) -> None:
        if preview and len(head.rows):
            preview(spread_vectors(head), rows)

    if content.startswith(b"\x93NUMPY"):
        return read_npy(place, content, cases=cases)
    if content.startswith(b"PAR1"):
        return iter([read_parquet(place, content, look)])
    if content.startswith(b"\xd0\xcf\x11\xe0"):
        return read_workbook(place, content, header)
    if content.startswith((b"PK\x03\x04", b"PK\x05\x06")):
        return _from_zip(place, content, header, cases)
    text, notes = as_utf8(place, content)
    start = remarks.end() if (remarks := _REMARKS.match(text)) else 0
    if _JSON.match(text[start : start + 4001]):
        return read_json(place, text[start:].rstrip(b"`\n") if start else text, cases=cases)
    return iter([read_delimited(place, text, header, look).noting(*notes)])


def _from_zip(place: str, content: bytes, header: bool | None, cases: bool) -> Iterator[Table]:
    """NPZ files and workbooks are zips."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [member.filename for member in unpacked_members(place, archive)]
            if names and all(name.endswith(".npy") for name in names):
                return read_npz(place, archive, cases=cases)
            if is_archive(names):
                raise InputError(place, "it is a zip, not a table.", "Unpack it first.")
            check_sheets(place, archive, cases=cases)
    except ZIP_FAULTS as error:
        raise damaged(place, "it is cut short or altered") from error
    return read_workbook(place, content, header)


def _gunzipped(place: str, content: bytes) -> bytes:
    if not content.startswith(b"\x1f\x8b"):
        return content
    # The last four bytes give the size, unless the file is cut short: no byte packs over 1,032.
    declared = int.from_bytes(content[-4:], "little")
    if 100 * len(content) < declared < 1032 * len(content):
        check_bytes(place, declared, unpacked=True)
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(content)) as file:
            size = 0
            while piece := file.read(1 << 17):  # measured first, in little memory
                check_bytes(place, size := size + len(piece), unpacked=True)
            file.seek(0)
            return file.read()
    except ZIP_FAULTS as error:
        raise damaged(place, "it is cut short or altered") from error
