"""Uploaded files and their corrections, kept in a folder so that they can be read again.

uploads.json     the record
<SHA-256>        each file's content; users' own file names are never paths here
"""

import shutil
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Self

from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.sorting import Holds, InputFile, deal_name, sort_out
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.deal_file import SUFFIX
from bbshare_core.storage.deal_record import Digest, sha256
from bbshare_core.storage.versioned import Document, Record, damaged, parse_document
from bbshare_core.tables.containers import Found, find_in_upload
from bbshare_core.tables.limits import check_bytes
from bbshare_core.valuation.predictions import MAX_PARTIES

_RECORD = "uploads.json"
_MAX_FILES = 3 * MAX_PARTIES  # a party may bring its labels and class names too
_PLACE = "the uploaded files"

Sent = tuple[str, bytes]  # a file's name and content, as the browser sent them


class StoredFile(Record):
    """The fields are those of `InputFile`."""

    name: str
    place: str
    size: int
    holds: Holds
    stated: bool
    folder: str
    incidental: bool
    digest: Digest


class Upload(Record):
    name: str  # for the deal
    files: tuple[StoredFile, ...] = ()
    skipped: tuple[str, ...] = ()
    corrections: Corrections = Corrections()

    def edited(self, **changes: Any) -> Self:
        return self.model_copy(update=changes)

    def corrected(self, **changes: Any) -> Self:
        return self.edited(corrections=replace(self.corrections, **changes))

    def with_file(self, name: str, **changes: Any) -> Self:
        """Change what is stored of one file, and forget what was said of its columns."""
        files = tuple(f.model_copy(update=changes) if f.name == name else f for f in self.files)
        said = {key: own for key, own in self.corrections.files.items() if key != name}
        return self.edited(files=files).corrected(files=said)


class Uploads(Document):
    """What one deal's folder holds."""

    format: str = "bbshare uploads"
    version: int = 1
    waiting: Upload | None = None  # uploaded beside this deal, to become another
    own: Upload | None = None  # what this deal was read from, with any later corrections
    applied: bool = True  # whether the deal has those corrections
    parties: dict[str, str] = {}  # noqa: RUF012 (pydantic copies it) {name as read: in the deal}


@dataclass(frozen=True)
class UploadStore:
    folder: Path
    check_room: Callable[[int], None] = lambda size: None

    def load(self) -> Uploads:
        try:
            return parse_document(Uploads, (self.folder / _RECORD).read_bytes(), _PLACE)
        except FileNotFoundError:
            return Uploads()

    def change(self, **changes: Any) -> None:
        """Store the record with these fields changed, and delete what it no longer names."""
        record = self.load().model_copy(update=changes)
        write_atomically(self.folder / _RECORD, record.to_bytes())
        named = {file.digest for up in (record.waiting, record.own) if up for file in up.files}
        for path in self.folder.glob("[0-9a-f]*"):
            if path.name not in named:
                with suppress(OSError):
                    path.unlink()

    def clear(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def with_added(self, upload: Upload | None, sent: Sequence[Sent]) -> Upload:
        """Store the files; a zip's members one by one. One that is there already is passed over."""
        upload = upload or Upload(name=deal_name([name for name, _ in sent]))
        known = {(file.place, file.digest) for file in upload.files}
        # Sorted, so that files of one name get the same party names in any order of upload.
        found = [file for name, content in sorted(sent) for file in _found(name, content)]
        if not sort_out(found)[0]:
            raise InputError(
                sent[0][0],
                "it holds no prediction file.",
                "Upload CSV, xlsx, Parquet, JSON or NumPy files, or a zip of them.",
            )
        places = {place for place, _ in known}
        found = [
            f for f in found if f.place not in places or (f.place, sha256(f.load())) not in known
        ]
        files, skipped = sort_out(found, [file.name for file in upload.files])
        if len(upload.files) + len(files) > _MAX_FILES:
            raise InputError(
                _PLACE,
                f"there are {len(upload.files) + len(files):,} of them.",
                f"Give at most {MAX_PARTIES} parties.",
            )
        self.check_room(sum(file.size for file in files))
        added = [self._stored(file, f"{len(upload.files)}/{file.folder}") for file in files]
        notes = tuple(dict.fromkeys([*upload.skipped, *skipped]))
        return upload.edited(files=(*upload.files, *added), skipped=notes)

    def with_replaced(self, upload: Upload, name: str, sent: Sent) -> Upload:
        """Another content for the file called `name`, whose party keeps its name."""
        files = sort_out(_found(*sent))[0]
        if len(files) != 1:
            raise InputError(sent[0], f"it holds {len(files)} files.", "Give one in place of one.")
        self.check_room(files[0].size)
        new = self._stored(files[0], "")
        return upload.with_file(
            name, place=new.place, size=new.size, digest=new.digest, incidental=False
        )

    def files(self, upload: Upload) -> list[InputFile]:
        return [
            InputFile(load=partial(self._content, file), **file.model_dump(exclude={"digest"}))
            for file in upload.files
        ]

    def take_over(self, other: "UploadStore", upload: Upload, parties: Mapping[str, str]) -> None:
        """Make `upload`, whose files `other` holds, this deal's own."""
        for file in upload.files:
            write_atomically(self.folder / file.digest, other._content(file))
        self.change(own=upload, applied=True, parties=dict(parties))

    def _stored(self, file: InputFile, folder: str) -> StoredFile:
        check_bytes(file.place, file.size)
        content = file.load()
        write_atomically(self.folder / (digest := sha256(content)), content)
        fields = {name: value for name, value in vars(file).items() if name != "load"}
        return StoredFile.model_validate(fields | {"folder": folder, "digest": digest})

    def _content(self, file: StoredFile) -> bytes:
        try:
            return (self.folder / file.digest).read_bytes()
        except OSError as error:
            raise damaged(file.place, "the stored copy is missing") from error


def _found(name: str, content: bytes) -> list[Found]:
    if name.lower().endswith(SUFFIX):
        raise InputError(name, "it is a whole saved deal.", "Use the tab 'Open a deal file'.")
    return find_in_upload(name, content)
