"""Prediction files that parties send from their seats.

Each is read on its own, so that nothing its sender is told depends on the labels or on another
file. They enter the deal together, when the host closes submissions.
"""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.changes import SetUpload
from bbshare_core.importing.corrections import Corrections, FileCorrections
from bbshare_core.importing.files.containers import find_in_upload
from bbshare_core.importing.files.names import check_file_name
from bbshare_core.importing.files.sorting import InputFile, classify_files
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import (
    Sent,
    StoredFile,
    Upload,
    read_upload,
    uploads_of,
    with_labels_added,
)
from bbshare_core.importing.wording import class_mapping
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.storage.file_store import FileStore, sha256
from bbshare_core.storage.negotiation import Seat, SeatFile

MAX_FILE_BYTES = 50_000_000

_MOST_NOTES = 10
_ONE_CLASS = "It names only one class, so it may not be a file of predictions."


def too_large(name: str) -> InputError:
    """Return the error for a file above `MAX_FILE_BYTES`."""
    cause = f"it is larger than {MAX_FILE_BYTES // 10**6} MB."
    return InputError(name, cause, "Save it as Parquet, or give it to the host in another way.")


def one_file(sent: Sent) -> InputFile:
    """Return the file that was sent, or the only one in its zip."""
    name, content = sent
    check_file_name(name)
    files = classify_files(find_in_upload(name, content))[0]
    if len(files) != 1:
        cause = f"it holds {len(files)} tables." if files else "it holds no table."
        raise InputError(name, cause, "Send one CSV, xlsx, Parquet, JSON or NumPy file.")
    return replace(files[0], stated=True, incidental=False, folder="")


def read_alone(party: str, sent: Sent) -> tuple[SeatFile, bytes]:
    """Return what was understood of a party's file, and the content to store.

    A file that a setting would make readable is kept with its doubt, for the host to resolve. Any
    other fault raises an `InputError`.
    """
    file = replace(one_file(sent), name=party, holds="predictions")
    if file.size > MAX_FILE_BYTES:
        raise too_large(file.place)
    reading = _read(file, ())
    columns = (column for report in reading.files for column in report.columns)
    if labels := tuple(column.name for column in columns if column.role == "label"):
        reading = _read(file, labels)
    if len(parties := [party.name for party in reading.parties]) > 1:
        cause = f"it holds the predictions of {listing(parties)}."
        raise InputError(file.place, cause, "Send a file with those of your own model only.")
    if reading.problem and not (reading.problem.remedies and reading.files):
        raise reading.problem
    if reading.labelled:
        raise InputError(file.place, "it holds true labels.", "Send only your predictions.")
    content, report = file.load(), reading.files[0]
    facts = {"Format": report.form, "Ids": report.id_text or "none, so rows count in their order"}
    if not reading.problem:
        facts |= {
            "Cases": f"{reading.cases:,}",
            "Classes": class_mapping(report) or listing(reading.classes, 12),
            "Scores": reading.parties[0].scale,
        }
    ignored = [f"{listing(labels)} is not used: only the host gives labels."] if labels else []
    understood = SeatFile(
        name=file.place,
        digest=sha256(content),
        size=len(content),
        time=time.time(),
        facts={heading: text for heading, text in facts.items() if text and report.columns},
        notes=(*ignored, *report.notes, *reading.notes)[:_MOST_NOTES],
        doubt=str(reading.problem or ("" if len(reading.classes) > 1 else _ONE_CLASS)),
        label_columns=labels,
    )
    return understood, content


def _read(file: InputFile, ignored: Sequence[str]) -> Reading:
    from bbshare_core.importing.pipeline import read_files

    return read_files([file], Corrections(files={file.name: _ignoring(ignored)}), alone=True)


def _ignoring(columns: Sequence[str]) -> FileCorrections:
    return FileCorrections(columns=dict.fromkeys(columns, "ignore"))


def with_waiting_files(seats: Sequence[Seat], deal: Deal) -> list[Seat]:
    """Return the seats that have sent a file which has not been put into the deal."""
    if not any(seat.file for seat in seats):
        return []
    upload = uploads_of(deal).own
    taken = {file.folder for file in upload.files} if upload else set()
    return [seat for seat in seats if seat.file and _folder(seat, seat.file) not in taken]


def _folder(seat: Seat, file: SeatFile) -> str:
    """The mark by which an upload shows that it took this file, even if the host replaces it."""
    return f"seat {seat.id} at {file.time}"


@dataclass(frozen=True)
class TakeSubmissions(Change):
    """Put the seats' waiting files among the deal's own, with the host's labels if it has any."""

    store: FileStore
    seats: Sequence[Seat]
    labels: Sent | None = None

    def apply(self, deal: Deal) -> Deal:
        stored = uploads_of(deal)
        upload = stored.own or Upload(name=deal.name)
        earlier = read_upload(self.store, upload) if upload.files else Reading(())
        for seat in with_waiting_files(self.seats, deal):
            if seat.file:
                rest = _without(upload, earlier, seat.party)
                gone = (at for at, file in enumerate(upload.files) if file not in rest.files)
                upload = _with_file(rest, next(gone, len(rest.files)), seat, seat.file)
        if self.labels:
            labels = replace(one_file(self.labels), holds="labels")
            upload = with_labels_added(self.store, upload, labels)
        if upload == (stored.own or Upload(name=deal.name)):
            return deal
        deal = with_attachment(deal, stored.edited(own=upload))
        return SetUpload(self.store, True, upload).apply(deal)

    def describe(self, deal: Deal) -> str:
        names = [seat.party for seat in with_waiting_files(self.seats, deal)]
        return f"Take the files of {listing(names)}" if names else "Add labels"


def _without(upload: Upload, reading: Reading, party: str) -> Upload:
    """Remove the party's earlier file, or drop the party from a file that holds others too."""
    for report in reading.files:
        names = reading.deal_names
        own = [
            x.original_name for x in report.parties if names.get(x.original_name, x.name) == party
        ]
        if own and len(own) == len(report.parties):
            upload = upload.with_file(report.name)
            upload = upload.edited(files=tuple(x for x in upload.files if x.name != report.name))
        else:
            upload = upload.corrected(drop=(*upload.corrections.drop, *own))
        kept = {old: new for old, new in upload.corrections.rename.items() if old not in own}
        upload = upload.corrected(rename=kept)
    # A file that was refused has no parties, and is known by its name.
    others = tuple(x for x in upload.files if x.name != party or x.holds != "predictions")
    return upload.with_file(party).edited(files=others)


def _with_file(upload: Upload, at: int, seat: Seat, file: SeatFile) -> Upload:
    """Insert the file at position `at`, so that a correction keeps its party's place."""
    stated = upload.corrections
    taken = {*(each.name for each in upload.files), *stated.drop, *stated.rename}
    name = unused_name(seat.party, taken)
    stored = StoredFile(
        name=name,
        place=file.name,
        size=file.size,
        holds="predictions",
        stated=True,
        folder=_folder(seat, file),
        incidental=False,
        digest=file.digest,
    )
    return upload.edited(files=(*upload.files[:at], stored, *upload.files[at:])).corrected(
        files={
            **stated.files,
            **({name: _ignoring(file.label_columns)} if file.label_columns else {}),
        },
        rename={**stated.rename, **({name: seat.party} if name != seat.party else {})},
    )
