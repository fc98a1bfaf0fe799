"""Uploaded prediction files and their corrections, kept with a deal so they can be read again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from threading import Lock
from typing import Any

from cachetools import LRUCache, cached
from pydantic import Field

from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.containers import Found, file_stem, find_in_upload
from bbshare_core.importing.files.names import check_file_name, namesake
from bbshare_core.importing.files.sorting import (
    Holds,
    InputFile,
    classify_files,
    deal_name,
    harmless_notes,
    restored_notes,
)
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
    """The fields are those of `InputFile`, apart from `submission`."""

    name: str
    place: str
    size: int
    holds: Holds
    stated: bool
    folder: str
    incidental: bool
    digest: Digest
    adds: bool = False
    ignores_labels: bool = False
    # Which seat sent it, and when. It stays if the host replaces the content.
    submission: tuple[str, float] | None = None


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
    """A deal's attachment.

    Version 2 added the corrections `encoding` and `merge`. Version 3 added the correction
    `partial`, the role `chance`, and files that add labels. Version 4 added files from seats.
    """

    format: str = "bbshare uploads"
    version: int = 4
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
        InputFile(
            load=partial(store.get, f.digest, f.place), **f.model_dump(exclude={"submission"})
        )
        for f in upload.files
    ]
    return read_files(
        files,
        upload.corrections,
        restored_notes(upload.skipped),
        progress,
        strict=False,
        remarks=False,
    )


@dataclass(frozen=True)
class Arrival:
    """A file that was sent, and how it relates to the files of an upload."""

    file: InputFile
    earlier: str | None  # the file that it is named like
    is_known: bool  # whether it has that file's content too


def arrivals(upload: Upload, sent: Sequence[Sent]) -> list[Arrival]:
    """Return the files, or a zip's members, that matter. There is at least one."""
    return _arrivals(upload, _all_found(sent))


def _arrivals(upload: Upload, found: Sequence[Found]) -> list[Arrival]:
    rename, digests = upload.corrections.rename, {f.name: f.digest for f in upload.files}
    stems = [(file_stem(file.place.rpartition("/")[2]), file.name) for file in upload.files]
    counts = Counter(stem for stem, _ in stems)
    known = [(rename.get(name, name), name) for name in digests]
    known += [*((name, name) for name in digests), *(x for x in stems if counts[x[0]] == 1)]
    stored = {(file.place, file.digest): file.name for file in upload.files}
    arrived = []
    for file in classify_files(found)[0]:
        earlier = namesake(file.name, known)
        may_be_known = earlier or any(place == file.place for place, _ in stored)
        digest = sha256(file.load()) if may_be_known else ""
        earlier = stored.get((file.place, digest), earlier)
        arrived.append(Arrival(file, earlier, earlier is not None and digests[earlier] == digest))
    return arrived


def with_files_added(
    store: FileStore, upload: Upload | None, sent: Sequence[Sent], replacing: bool = False
) -> Upload:
    """Store the files, or a zip's members, and add those that `upload` does not have yet.

    With `replacing`, a file that is named like an earlier one takes its place. A dropped file
    comes back if it is sent again or replaced.
    """
    found = _all_found(sent)
    upload = upload or Upload(name=deal_name([name for name, _ in sent]))
    placed: dict[str, Arrival] = {}
    for each in _arrivals(upload, found):
        if each.earlier is None or not (each.is_known or replacing):
            continue
        if replacing and (other := placed.setdefault(each.earlier, each)) is not each:
            cause = f"both are named like '{each.earlier}'."
            raise InputError(listing([other.file.place, each.file.place]), cause, "Give only one.")
        if not each.is_known:
            upload = _replaced(store, upload, each.earlier, each.file)
        upload = upload.corrected(
            drop=tuple(x for x in upload.corrections.drop if x != each.earlier)
        )
        found = [file for file in found if file.load is not each.file.load]
    taken = [*(file.name for file in upload.files), *upload.corrections.rename.values()]
    files, skipped = classify_files(found, taken)
    if (count := sum(not file.adds for file in upload.files) + len(files)) > _MAX_FILES:
        raise InputError(_PLACE, f"there are {count:,}.", f"Give at most {MAX_PARTIES} parties.")
    _check_room(store, files)
    added = [_stored(store, file, f"{len(upload.files)}/{file.folder}") for file in files]
    notes = tuple(dict.fromkeys([*upload.skipped, *skipped, *harmless_notes(found)]))
    return upload.edited(files=(*upload.files, *added), skipped=notes)


def with_labels_added(store: FileStore, upload: Upload, file: InputFile) -> Upload:
    """Store a file of labels, to be read on top of all the labels that `upload` has."""
    stated, parties = upload.corrections, read_upload(store, upload).deal_names
    taken = {*(f.name for f in upload.files), *parties, *parties.values(), *stated.drop}
    file = replace(file, name=unused_name(file.name, taken), adds=True)
    _check_room(store, [file])
    return upload.edited(files=(*upload.files, _stored(store, file, "")))


def with_file_replaced(store: FileStore, upload: Upload, name: str, sent: Sent) -> Upload:
    """Store new content for the file called `name`, whose party keeps its name."""
    files = classify_files(_found(*sent))[0]
    if len(files) != 1:
        raise InputError(sent[0], f"it holds {len(files)} files.", "Give exactly one file.")
    return _replaced(store, upload, name, files[0])


def _replaced(store: FileStore, upload: Upload, name: str, file: InputFile) -> Upload:
    _check_room(store, [file])
    new = _stored(store, file, "")
    return upload.with_file(
        name,
        place=new.place,
        size=new.size,
        digest=new.digest,
        incidental=False,
        ignores_labels=False,
    )


def _check_room(store: FileStore, files: Sequence[InputFile]) -> None:
    """Files that were stored to show a change's effect need no more room when it is accepted."""
    try:
        store.check_room(sum(file.size for file in files))
    except InputError:
        if not all((store.folder / sha256(file.load())).exists() for file in files):
            raise


def _all_found(sent: Sequence[Sent]) -> list[Found]:
    # Sorting gives files with the same name the same party names in any order of upload.
    found = [file for name, content in sorted(sent) for file in _found(name, content)]
    if not classify_files(found)[0]:
        raise InputError(
            sent[0][0],
            "it holds no prediction file.",
            "Upload CSV, xlsx, Parquet, JSON or NumPy files, or a zip of them.",
        )
    return found


def _stored(store: FileStore, file: InputFile, folder: str) -> StoredFile:
    check_bytes(file.place, file.size)
    fields = {name: value for name, value in vars(file).items() if name not in ("load", "on_disk")}
    return StoredFile.model_validate(fields | {"folder": folder, "digest": store.put(file.load())})


def _found(name: str, content: bytes) -> list[Found]:
    check_file_name(name)
    if name.lower().endswith(SUFFIX):
        raise InputError(name, "it is a whole saved deal.", "Use the tab 'Open a deal file'.")
    return find_in_upload(name, content)
