"""Changes to a deal's uploaded files and their corrections."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, ClassVar

from bbshare_core.assurance.copies import merged
from bbshare_core.deal.changes import Change, ReplaceSource
from bbshare_core.deal.deal import Deal, checked_name
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.files.sorting import Holds
from bbshare_core.importing.proposals import Proposal, added
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import (
    Sent,
    Upload,
    Uploads,
    read_upload,
    uploads_of,
    with_file_replaced,
    with_files_added,
)
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.storage.file_store import FileStore


@dataclass(frozen=True)
class UploadChange(Change):
    """A change to the deal's own files if `is_own`, and else to those waiting to become a deal.

    After a change to its own files the deal is read again. If they are then refused, the change is
    stored all the same, and the deal keeps its predictions until they are corrected.
    """

    store: FileStore
    is_own: bool

    @abstractmethod
    def edit(self, upload: Upload) -> Upload:
        """Return `upload` after the change."""

    def apply(self, deal: Deal) -> Deal:
        uploads = uploads_of(deal)
        upload = self._edited(self.target(uploads))
        if not self.is_own:
            return with_attachment(deal, uploads.edited(waiting=upload))
        reading = read_upload(self.store, upload)
        if reading.problem:
            return with_attachment(deal, uploads.edited(own=upload, applied=False))
        names = names_of_amounts(reading)
        renames = {uploads.parties.get(original, name): name for original, name in names.items()}
        deal = ReplaceSource(reading.result(), renames, sent_files=reading.sent_files).apply(deal)
        parties = uploads.parties | names
        return with_attachment(deal, uploads.edited(own=upload, applied=True, parties=parties))

    def target(self, uploads: Uploads) -> Upload | None:
        """Return the upload that this change is for."""
        return uploads.own if self.is_own else uploads.waiting

    def _edited(self, upload: Upload | None) -> Upload:
        if upload is None:
            raise InputError("files", "they were removed in another tab.", "Upload them again.")
        return self.edit(upload)


def names_of_amounts(reading: Reading) -> dict[str, str]:
    """Return the name under which each party's amounts are kept, by the name it was read under.

    A merged party uses its first member's amounts. Those of the others wait under their own names.
    """
    names: dict[str, str] = {}
    for party in reading.parties:
        name = reading.deal_names[party.original_name]
        names[party.original_name] = party.name if name in names.values() else name
    return names


@dataclass(frozen=True)
class AddFiles(UploadChange):
    """Add files or zips, starting a new upload if there is none."""

    sent: Sequence[Sent]
    replacing: bool = False  # whether a file takes the place of one that it is named like

    def edit(self, upload: Upload | None) -> Upload:
        return with_files_added(self.store, upload, self.sent, self.replacing)

    def _edited(self, upload: Upload | None) -> Upload:
        return self.edit(upload)

    def describe(self, deal: Deal) -> str:
        return f"Upload {listing((name for name, _ in self.sent), most=3)}"


@dataclass(frozen=True)
class ReplaceFile(UploadChange):
    """Replace the content of one file. Its party keeps its name."""

    name: str
    sent: Sent

    def edit(self, upload: Upload) -> Upload:
        return with_file_replaced(self.store, upload, self.name, self.sent)

    def describe(self, deal: Deal) -> str:
        return f"Replace the file of '{self.name}' with '{self.sent[0]}'"


@dataclass(frozen=True)
class SetUpload(UploadChange):
    """Put other files and corrections in place of the present ones, as a step of another change."""

    upload: Upload

    def edit(self, upload: Upload) -> Upload:
        return self.upload


@dataclass(frozen=True)
class CorrectFile(UploadChange):
    """Set fields of one file's `FileCorrections`."""

    name: str
    values: Mapping[str, Any]

    def edit(self, upload: Upload) -> Upload:
        files = upload.corrections.files
        corrected = replace(files.get(self.name, FileCorrections()), **self.values)
        return upload.corrected(files={**files, self.name: corrected})

    def describe(self, deal: Deal) -> str:
        return f"Correct the {next(iter(self.values))} of the file '{self.name}'"


@dataclass(frozen=True)
class ResetFile(UploadChange):
    """Remove one file's corrections, and optionally state what it `holds`."""

    name: str
    holds: Holds | None = None

    def edit(self, upload: Upload) -> Upload:
        if self.holds is None:
            return upload.with_file(self.name)
        return upload.with_file(self.name, holds=self.holds, stated=self.holds != "predictions")

    def describe(self, deal: Deal) -> str:
        how = f"as {self.holds}" if self.holds else "without corrections"
        return f"Read the file '{self.name}' {how}"


@dataclass(frozen=True)
class RenameParty(UploadChange):
    """Give a party another name, which no present or dropped party may have."""

    original: str  # the name that the party was read under
    name: str

    def edit(self, upload: Upload) -> Upload:
        name, names = checked_name(self.name, "party"), upload.corrections.rename
        present = [party.original_name for party in read_upload(self.store, upload).parties]
        others = {*present, *upload.corrections.drop} - {self.original}
        if any(names.get(party, party) == name for party in others):
            raise InputError("party name", f"'{name}' is taken.", "Choose another.")
        return upload.corrected(rename={**names, self.original: name})

    def describe(self, deal: Deal) -> str:
        upload = self.target(uploads_of(deal))
        old = upload.corrections.rename.get(self.original) if upload else None
        return f"Rename '{old or self.original}' to '{self.name}'"


@dataclass(frozen=True)
class ListCorrection(UploadChange):
    """Add `entry` to the corrections' list of dropped or of merged parties, or remove it."""

    field: str
    entry: str | tuple[str, ...]
    listed: bool

    def edit(self, upload: Upload) -> Upload:
        others = tuple(x for x in getattr(upload.corrections, self.field) if x != self.entry)
        return upload.corrected(**{self.field: (*others, self.entry) if self.listed else others})


@dataclass(frozen=True)
class SetCorrections(UploadChange):
    """Set fields of the `Corrections` that apply to all the files."""

    values: Mapping[str, Any]

    def edit(self, upload: Upload) -> Upload:
        return upload.corrected(**self.values)


@dataclass(frozen=True)
class TakeProposal(UploadChange):
    """Add the corrections of one of the readings that were offered."""

    proposal: Proposal

    def edit(self, upload: Upload) -> Upload:
        return upload.edited(corrections=added(upload.corrections, self.proposal.corrections))

    def describe(self, deal: Deal) -> str:
        return self.proposal.title


@dataclass(frozen=True)
class DiscardFiles(Change):
    """Remove the files that wait to become a deal."""

    def apply(self, deal: Deal) -> Deal:
        return with_attachment(deal, uploads_of(deal).edited(waiting=None))


@dataclass(frozen=True)
class MergeParties(Change):
    """Replace copies by one party with their mean. With files, this is a correction to them."""

    store: FileStore
    names: tuple[str, ...]
    is_own: ClassVar[bool] = True

    def target(self, uploads: Uploads) -> Upload | None:
        """Return the deal's own files, if it was read from files."""
        return uploads.own

    def apply(self, deal: Deal) -> Deal:
        uploads, names = uploads_of(deal), [deal.current_name(name) for name in self.names]
        if not (deal.predictions and set(names) <= set(deal.source.parties) and uploads.applied):
            raise InputError(
                f"merging {listing(self.names)}",
                "the deal's files have changed, or one of them is refused.",
                "Check them on the Parties page first.",
            )
        source, joint = merged(deal.predictions, names)
        if uploads.own is None:
            sent = {name: own for name, own in deal.sent_files.items() if name not in names}
            if set(names) <= set(deal.sent_files):
                sent[joint] = tuple(sorted({x for name in names for x in deal.sent_files[name]}))
            return ReplaceSource(source, {names[0]: joint}, sent_files=sent).apply(deal)
        present = names_of_amounts(read_upload(self.store, uploads.own))
        originals = {name: original for original, name in present.items()}
        group = tuple(originals[name] for name in names)
        return ListCorrection(self.store, True, "merge", group, True).apply(deal)

    def describe(self, deal: Deal) -> str:
        return f"Merge {listing(self.names)}"
