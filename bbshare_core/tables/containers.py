"""The container stage: paths, folders and zips, as a flat list of files.

A zip's members are only ever read into memory, so their paths are names and nothing more.
"""

import io
import os
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from bbshare_core.errors import InputError
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.storage.versioned import damaged
from bbshare_core.tables.limits import MAX_FILE_BYTES, MAX_MEMBERS, check_bytes
from bbshare_core.tables.words import natural_key, vocabulary

TABLE_SUFFIXES = vocabulary(
    "csv tsv tab txt dat out xlsx xlsm xls ods parquet pq json jsonl ndjson npy npz"
)
_PICKLES = vocabulary("pkl pickle pt pth joblib ckpt")


@dataclass(frozen=True)
class Found:
    """A file that has no name yet."""

    path: tuple[str, ...]  # its folders, then itself
    place: str
    size: int
    load: Callable[[], bytes]
    depth: int = 0  # how far inside a folder or zip it was found; 0 if it was given itself

    @property
    def stem(self) -> str:
        return stem_of(self.path[-1])

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path[-1].lower().removesuffix(".gz")).suffix[1:]


def stem_of(file_name: str) -> str:
    name = unicodedata.normalize("NFC", file_name.encode(errors="replace").decode())
    stem, _, suffix = re.sub(r"(?i)\.gz$", "", name).rpartition(".")
    return (stem if suffix.lower() in TABLE_SUFFIXES | {"zip"} else name).strip() or name


def find_in_path(path: Path) -> list[Found]:
    """The file itself, or all that is in the folder or zip."""
    try:
        parts = Path(os.path.normpath(path.absolute())).parts
        if not path.is_dir():
            return list(_opened(_on_disk(path, parts, 0)))
        found: list[Found] = []
        for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
            folders[:] = [name for name in folders if not _is_hidden(name)]
            inner = Path(folder).relative_to(path).parts
            for name in (name for name in names if not _is_hidden(name)):
                found += _opened(
                    _on_disk(Path(folder, name), (*parts, *inner, name), len(inner) + 1)
                )
                _check_count(str(path), len(found))
    except (OSError, ValueError) as error:
        raise _unreadable(Path(getattr(error, "filename", None) or path), error) from error
    return sorted(found, key=lambda file: list(map(natural_key, file.path)))


def find_in_upload(name: str, content: bytes) -> list[Found]:
    path = tuple(part for part in name.split("/") if part) or ("file",)
    return list(_opened(Found(path, name, len(content), lambda: content, len(path) - 1)))


def check_not_pickle(place: str, content: bytes) -> None:
    torch = content.startswith(b"PK") and b"data.pkl" in content[:200]
    if (
        torch
        or re.match(rb"\x80[\x02-\x05]", content)
        or place.lower().rpartition(".")[2] in _PICKLES
    ):
        raise InputError(
            place,
            "it is a pickle or a PyTorch file, which could run code and is never opened.",
            "Save the probabilities as CSV, or with numpy.save.",
        )


def is_archive(names: Sequence[str]) -> bool:
    """Tell a zip of files from a workbook."""
    return "[Content_Types].xml" not in names and "mimetype" not in names


def unpacked_members(place: str, archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """A member cannot unpack past the size that it declares, so this bounds what is read."""
    members = [member for member in archive.infolist() if not member.filename.endswith("/")]
    _check_count(place, len(members))
    check_bytes(place, sum(member.file_size for member in members), unpacked=True)
    if any(member.flag_bits & 1 for member in members):
        raise InputError(place, "it is locked by a password.", "Unpack it first.")
    if any(m.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for m in members):
        raise InputError(place, "it is packed by an unusual method.", "Unpack it first.")
    return members


def _on_disk(path: Path, parts: tuple[str, ...], depth: int) -> Found:
    def load() -> bytes:
        try:
            check_bytes(str(path), path.stat().st_size)
            with path.open("rb") as file:
                return file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
        except OSError as error:
            raise _unreadable(path, error) from error

    return Found(
        parts, str(path).encode(errors="replace").decode(), path.stat().st_size, load, depth
    )


def _opened(file: Found, nested: bool = False) -> Iterator[Found]:
    """The file, or a zip's members. A zip in a zip is opened too, but no deeper."""
    if file.suffix != "zip":
        yield file
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.load()))
    except ZIP_FAULTS as error:
        raise damaged(file.place, "not a whole zip") from error
    size = 0
    members = unpacked_members(file.place, archive)
    for member in sorted(members, key=lambda member: natural_key(member.filename)):
        parts = tuple(
            p for p in re.split(r"[/\\]", _member_name(member)) if p not in ("", ".", "..")
        )
        if not parts or any(map(_is_hidden, parts)):
            continue
        place = "/".join((file.place, *parts))
        path = (*file.path[:-1], file.stem, *parts)
        load = partial(_read_member, archive, member, place)
        inner = Found(path, place, member.file_size, load, file.depth + len(parts))
        for found in [inner] if nested else _opened(inner, nested=True):
            size += found.size
            check_bytes(file.place, size, unpacked=True)
            yield found


def _member_name(member: zipfile.ZipInfo) -> str:
    """macOS and Linux write UTF-8 names without saying so."""
    with suppress(UnicodeError):
        if not member.flag_bits & 0x800:
            return member.filename.encode("cp437").decode()
    return member.filename


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except ZIP_FAULTS as error:
        raise damaged(place, "it cannot be unpacked") from error


def _is_hidden(name: str) -> bool:
    return name.startswith((".", "~$", "__")) or name.lower() in ("thumbs.db", "desktop.ini")


def _check_count(place: str, count: int) -> None:
    if count > MAX_MEMBERS:
        raise InputError(
            place,
            f"it holds more than {MAX_MEMBERS:,} files.",
            "Put the prediction files in a folder of their own.",
        )


def _raise(error: OSError) -> None:
    raise error


def _unreadable(path: Path, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(str(path), "there is no such file or folder.", "Check the path.")
    reason = getattr(error, "strerror", None) or error
    return InputError(
        str(path), f"it cannot be read ({reason}).", "Check the path and its permissions."
    )
