"""Uploaded prediction files and their corrections, kept with a deal so they can be read again."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from pydantic import Field

from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.containers import Found, find_in_upload
from bbshare_core.importing.files.sorting import Holds, InputFile, classify_files, deal_name
from bbshare_core.importing.report import Reading
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.storage.attachments import attachment
from bbshare_core.storage.deal_file import SUFFIX
from bbshare_core.storage.file_store import Digest, FileStore, sha256
from bbshare_core.storage.versioned import Document, Record
from bbshare_core.tables.limits import check_bytes
from bbshare_core.valuation.predictions import MAX_PARTIES

_MAX_FILES = 3 * MAX_PARTIES  # a party may bring its labels and class names too
_CACHE_BYTES = 1_000_000_000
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
    """A set of files that are read together."""

    name: str  # for the deal
    files: tuple[StoredFile, ...] = ()
    skipped: tuple[str, ...] = ()
    corrections: Corrections = Corrections()

    def corrected(self, **changes: Any) -> "Upload":
        """Return the upload with these fields of its corrections changed."""
        return self.edited(corrections=replace(self.corrections, **changes))

    def with_file(self, name: str, **changes: Any) -> "Upload":
        """Return the upload with one file's fields changed, and that file's corrections removed."""
        files = tuple(file.edited(**changes) if file.name == name else file for file in self.files)
        others = {key: own for key, own in self.corrections.files.items() if key != name}
        return self.edited(files=files).corrected(files=others)


class Uploads(Document):
    """A deal's attachment. Version 2 added the corrections `encoding` and `merge`."""

    format: str = "bbshare uploads"
    version: int = 2
    waiting: Upload | None = None  # uploaded beside this deal, to become a new one
    own: Upload | None = None  # the files that this deal is read from
    applied: bool = True  # False while `own` is refused, so that the deal keeps older predictions
    parties: dict[str, str] = Field(default_factory=dict)  # see `changes.names_of_amounts`


def uploads_of(deal: Deal) -> Uploads:
    """Return the files that were uploaded to `deal`."""
    return attachment(deal, Uploads, _PLACE)


def _reading_size(reading: Reading) -> int:
    held = reading.predictions.probabilities.nbytes if reading.predictions else 0
    return min(held + 10**7, _CACHE_BYTES)


@cached(
    LRUCache(_CACHE_BYTES, _reading_size),
    key=lambda store, upload, progress=None: (store, upload.model_dump_json()),
    lock=Lock(),
)
def read_upload(store: FileStore, upload: Upload, progress: Progress = ignore_progress) -> Reading:
    """Read the files with their corrections, passing over any that no longer has a party."""
    from bbshare_core.importing.pipeline import read_files

    files = [
        InputFile(load=partial(store.get, f.digest, f.place), **f.model_dump(exclude={"digest"}))
        for f in upload.files
    ]
    return read_files(files, upload.corrections, upload.skipped, progress, strict=False)


def with_files_added(store: FileStore, upload: Upload | None, sent: Sequence[Sent]) -> Upload:
    """Store the files, or a zip's members, and add those that `upload` does not have yet."""
    upload = upload or Upload(name=deal_name([name for name, _ in sent]))
    known = {(file.place, file.digest) for file in upload.files}
    # Sorting gives files with the same name the same party names in any order of upload.
    found = [file for name, content in sorted(sent) for file in _found(name, content)]
    if not classify_files(found)[0]:
        raise InputError(
            sent[0][0],
            "it holds no prediction file.",
            "Upload CSV, xlsx, Parquet, JSON or NumPy files, or a zip of them.",
        )
    places = {place for place, _ in known}
    found = [f for f in found if f.place not in places or (f.place, sha256(f.load())) not in known]
    files, skipped = classify_files(found, [file.name for file in upload.files])
    if (count := len(upload.files) + len(files)) > _MAX_FILES:
        raise InputError(_PLACE, f"there are {count:,}.", f"Give at most {MAX_PARTIES} parties.")
    store.check_room(sum(file.size for file in files))
    added = [_stored(store, file, f"{len(upload.files)}/{file.folder}") for file in files]
    notes = tuple(dict.fromkeys([*upload.skipped, *skipped]))
    return upload.edited(files=(*upload.files, *added), skipped=notes)


def with_file_replaced(store: FileStore, upload: Upload, name: str, sent: Sent) -> Upload:
    """Store new content for the file called `name`, whose party keeps its name."""
    files = classify_files(_found(*sent))[0]
    if len(files) != 1:
        raise InputError(sent[0], f"it holds {len(files)} files.", "Give exactly one file.")
    store.check_room(files[0].size)
    new = _stored(store, files[0], "")
    return upload.with_file(
        name, place=new.place, size=new.size, digest=new.digest, incidental=False
    )


def _stored(store: FileStore, file: InputFile, folder: str) -> StoredFile:
    check_bytes(file.place, file.size)
    fields = {name: value for name, value in vars(file).items() if name != "load"}
    return StoredFile.model_validate(fields | {"folder": folder, "digest": store.put(file.load())})


def _found(name: str, content: bytes) -> list[Found]:
    if name.lower().endswith(SUFFIX):
        raise InputError(name, "it is a whole saved deal.", "Use the tab 'Open a deal file'.")
    return find_in_upload(name, content)
