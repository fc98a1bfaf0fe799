"""Listing the files in paths, folders, zips and uploads.

A zip's members are only ever read into memory, so their paths serve as names and nothing more.
"""

import io
import os
import re
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

from bbshare_core.errors import InputError, damaged
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.tables.limits import (
    MAX_FILE_BYTES,
    check_bytes,
    check_file_count,
    checked_members,
)
from bbshare_core.tables.vocabulary import natural_key, word_set

TABLE_SUFFIXES = word_set(
    "csv tsv tab txt dat out xlsx xlsm xls ods parquet pq json jsonl ndjson npy npz arff"
)
# What operating systems, editors and version control leave beside people's files.
_LITTER = re.compile(
    r"(?i)\._.*|~\$.*|\.~lock\..*|\..*\.crc|\.git(ignore|attributes|keep|hub)?|\.ds_store"
    r"|\.ipynb_checkpoints|__macosx|__pycache__|thumbs\.db|desktop\.ini"
)


@dataclass(frozen=True)
class Found:
    """A file that was found, before it is known whose it is or what it holds.

    A folder that is empty, or hidden and not searched, counts as a file, so that it can be named.
    """

    path: tuple[str, ...]  # its folders, then its own name
    place: str  # its path, for messages
    size: int
    load: Callable[[], bytes]
    depth: int = 0  # how deep in a folder or zip it was found; 0 if it was given directly
    on_disk: Path | None = None  # None for an upload or a zip's member

    @property
    def stem(self) -> str:
        """The file's name without its suffix."""
        return file_stem(self.path[-1])

    @property
    def suffix(self) -> str:
        """The file's suffix in lower case, without the dot. A final `.gz` does not count."""
        return PurePosixPath(self.path[-1].lower().removesuffix(".gz")).suffix[1:]

    @property
    def inner_path(self) -> tuple[str, ...]:
        """Its path within the folder or zip that was given, or its name if it was given itself."""
        return self.path[-max(self.depth, 1) :]

    @property
    def is_hidden(self) -> bool:
        """Whether it was found under a hidden name, or in a folder that has one."""
        return self.depth > 0 and any(map(_is_hidden, self.inner_path))

    @property
    def is_litter(self) -> bool:
        """Whether it is a file that some system keeps for itself, and so is nobody's data."""
        return self.depth > 0 and any(map(_LITTER.fullmatch, self.inner_path))


def file_stem(file_name: str) -> str:
    """Return a file's name without the suffix of a table or a zip."""
    name = unicodedata.normalize("NFC", file_name.encode(errors="replace").decode())
    stem, _, suffix = re.sub(r"(?i)\.gz$", "", name).rpartition(".")
    return (stem if suffix.lower() in TABLE_SUFFIXES | {"zip"} else name).strip() or name


def find_in_path(path: Path) -> list[Found]:
    """Return the file at `path`, or all the files in it if it is a folder or a zip."""
    try:
        parts = Path(os.path.normpath(path.absolute())).parts
        if not path.is_dir():
            return list(_unzip(_on_disk(path, parts, 0)))
        found: list[Found] = []
        for folder, folders, names in os.walk(path, onerror=_raise, followlinks=True):
            within = Path(folder).relative_to(path).parts
            unopened = [(*within, name) for name in (*folders, *names) if _is_hidden(name)]
            for inner in [within] if within and not (folders or names) else unopened:
                found.append(
                    Found((*parts, *inner), str(path.joinpath(*inner)), 0, bytes, len(inner))
                )
            folders[:] = [name for name in folders if not _is_hidden(name)]
            for name in (name for name in names if not _is_hidden(name)):
                inner = (*within, name)
                found += _unzip(_on_disk(Path(folder, name), (*parts, *inner), len(inner)))
                check_file_count(str(path), len(found))
    except (OSError, ValueError) as error:
        raise _unreadable(Path(getattr(error, "filename", None) or path), error) from error
    return sorted(found, key=lambda file: list(map(natural_key, file.path)))


def find_in_upload(name: str, content: bytes) -> list[Found]:
    """Return an uploaded file, or all the files in it if it is a zip."""
    path = tuple(part for part in name.split("/") if part) or ("file",)
    return list(_unzip(Found(path, name, len(content), lambda: content, len(path) - 1)))


def read_path(path: Path) -> bytes:
    """Return a file's content, or raise an `InputError` if it is too large or cannot be read."""
    try:
        check_bytes(str(path), path.stat().st_size)
        with path.open("rb") as file:  # a pipe or a device has no size to check
            return file.read() if path.is_file() else file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise _unreadable(path, error) from error


def _on_disk(path: Path, parts: tuple[str, ...], depth: int) -> Found:
    place = str(path).encode(errors="replace").decode()
    return Found(parts, place, path.stat().st_size, partial(read_path, path), depth, path)


def _unzip(file: Found, is_nested: bool = False) -> Iterator[Found]:
    """Yield a zip's members, or any other file itself. A zip in a zip is opened, but no deeper."""
    if file.suffix != "zip" or file.is_hidden:
        yield file
        return
    try:
        archive = zipfile.ZipFile(io.BytesIO(file.load()))
    except ZIP_FAULTS as error:
        raise damaged(file.place, "not a whole zip") from error
    size = 0
    members = checked_members(file.place, archive) + _empty_folders(archive)
    if not members and file.depth:
        yield file
    for member in sorted(members, key=lambda member: natural_key(member.filename)):
        parts = _member_path(member) or ["unnamed"]
        place = "/".join((file.place, *parts))
        path = (*file.path[:-1], file.stem, *parts)
        load = partial(_read_member, archive, member, place)
        inner = Found(path, place, member.file_size, load, file.depth + len(parts))
        for found in [inner] if is_nested else _unzip(inner, is_nested=True):
            size += found.size
            check_bytes(file.place, size, unpacked=True)
            yield found


def _empty_folders(archive: zipfile.ZipFile) -> list[zipfile.ZipInfo]:
    """Return the entries of the folders that hold nothing."""
    entries = sorted(archive.infolist(), key=lambda entry: entry.filename)
    following = [*(entry.filename for entry in entries[1:]), ""]
    return [
        entry
        for entry, name in zip(entries, following, strict=False)
        if entry.filename.endswith("/") and not name.startswith(entry.filename)
    ]


def _member_path(member: zipfile.ZipInfo) -> list[str]:
    """Return a member's folders and name. Some Windows programs separate them by backslashes."""
    name = member.orig_filename
    if not member.flag_bits & 0x800:  # the name is not marked as UTF-8
        raw = name.encode("cp437")
        try:
            name = (_unicode_name(member, raw) or raw).decode()  # as macOS and Linux write it
        except UnicodeError:
            # In East Asian code pages, a backslash can be the second byte of a character.
            name = re.sub(rb"(?<=[\x81-\xfe])\\", b"_", raw).decode("cp437")
    return [part for part in re.split(r"[/\\]", name) if part not in ("", ".", "..")]


def _unicode_name(member: zipfile.ZipInfo, raw: bytes) -> bytes | None:
    """Return the UTF-8 name in Info-ZIP's Unicode Path field, if it belongs to the name `raw`."""
    field = re.search(
        rb"(?s)up(..)\x01" + re.escape(struct.pack("<I", zlib.crc32(raw))), member.extra
    )
    return field and member.extra[field.end() :][: int.from_bytes(field[1], "little") - 5]


def _read_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo, place: str) -> bytes:
    try:
        with archive.open(member) as file:
            return file.read(member.file_size + 1)
    except ZIP_FAULTS as error:
        raise damaged(place, "it cannot be unpacked") from error


def _is_hidden(name: str) -> bool:
    return name.startswith(".") or bool(_LITTER.fullmatch(name))


def _raise(error: OSError) -> None:
    raise error


def _unreadable(path: Path, error: Exception) -> InputError:
    if isinstance(error, FileNotFoundError):
        return InputError(str(path), "there is no such file or folder.", "Check the path.")
    cause = f"it cannot be read ({getattr(error, 'strerror', None) or error})."
    return InputError(str(path), cause, "Check the path and its permissions.")
