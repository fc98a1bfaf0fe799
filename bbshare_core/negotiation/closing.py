"""Taking the files that wait at the seats into the deal, when the host closes submissions."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bbshare_core.deal.changes import Change
from bbshare_core.deal.deal import Deal, unused_name
from bbshare_core.errors import listing
from bbshare_core.importing.changes import SetUpload, names_of_amounts
from bbshare_core.importing.report import Reading
from bbshare_core.importing.uploads import (
    Sent,
    StoredFile,
    Upload,
    read_upload,
    uploads_of,
    with_labels_added,
)
from bbshare_core.negotiation.submissions import one_file
from bbshare_core.reports.label_sheet import label_rows, label_rows_bytes
from bbshare_core.storage.attachments import with_attachment
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.negotiation import Seat


def with_waiting_files(seats: Sequence[Seat], deal: Deal) -> list[Seat]:
    """Return the seats that have sent a file which has not been put into the deal."""
    if not any(seat.file for seat in seats):
        return []
    upload = uploads_of(deal).own
    taken = {file.submission for file in upload.files} if upload else set()
    return [seat for seat in seats if seat.file and (seat.id, seat.file.time) not in taken]


@dataclass(frozen=True)
class TakeSubmissions(Change):
    """Put the seats' waiting files among the deal's own, with the host's labels if it has any."""

    store: FileStore
    seats: Sequence[Seat]
    labels: Sent | None = None

    def apply(self, deal: Deal) -> Deal:
        stored, waiting = uploads_of(deal), with_waiting_files(self.seats, deal)
        if not (waiting or self.labels):
            return deal
        upload = before = stored.own or Upload(name=deal.name)
        earlier = read_upload(self.store, upload) if upload.files else Reading(())
        for seat in waiting:
            upload = _with_submission(upload, earlier, seat)
        if deal.predictions and deal.predictions.label_count and _may_lose_labels(before, upload):
            kept = label_rows_bytes(label_rows(deal.predictions))
            upload = self._with_labels(upload, ("earlier labels.csv", kept))
        if self.labels:
            upload = self._with_labels(upload, self.labels)
        deal = with_attachment(deal, stored.edited(own=upload))
        return SetUpload(self.store, True, upload).apply(deal)

    def describe(self, deal: Deal) -> str:
        names = [seat.party for seat in with_waiting_files(self.seats, deal)]
        return f"Take the files of {listing(names)}" if names else "Add labels"

    def _with_labels(self, upload: Upload, sent: Sent) -> Upload:
        return with_labels_added(self.store, upload, replace(one_file(sent), holds="labels"))


def _may_lose_labels(before: Upload, after: Upload) -> bool:
    """The host's labels may have been in a party's file that a seat has now replaced."""
    replaced = (file for file in before.files if file not in after.files)
    has_own_file = any(file.holds == "labels" and not file.adds for file in after.files)
    return not has_own_file and any(not file.ignores_labels for file in replaced)


def _with_submission(upload: Upload, earlier: Reading, seat: Seat) -> Upload:
    """Put the seat's file in the place of its party's earlier predictions, or else at the end.

    It is read under the same name as they were, so that renamings and merges still apply.
    """
    assert seat.file is not None
    files, (old, original) = list(upload.files), _earlier_file(upload, earlier, seat)
    at, shown_as = len(files), upload.corrections.rename.get(original, original)
    if old:
        at = [file.name for file in files].index(old)
        upload = upload.with_file(old)
        del files[at]
    elif original:  # it shares its file with other parties
        upload = upload.corrected(drop=(*upload.corrections.drop, original))
    stated = upload.corrections
    taken = {*(file.name for file in files), *stated.drop, *stated.rename}
    name = original if old and original not in stated.drop else unused_name(seat.party, taken)
    if name not in (original, shown_as or seat.party):
        upload = upload.corrected(rename={**stated.rename, name: shown_as or seat.party})
    sent = StoredFile(
        name=name,
        place=seat.file.name,
        size=seat.file.size,
        holds="predictions",
        stated=True,
        folder="",
        incidental=False,
        digest=seat.file.digest,
        ignores_labels=True,
        submission=(seat.id, seat.file.time),
    )
    return upload.edited(files=(*files[:at], sent, *files[at:]))


def _earlier_file(upload: Upload, earlier: Reading, seat: Seat) -> tuple[str, str]:
    """Return the file that holds only the seat's party, and the name that the party is read under.

    Either is "" if there is none.
    """
    for file in upload.files:
        if file.submission and file.submission[0] == seat.id:
            return file.name, file.name
    names = names_of_amounts(earlier) if earlier.deal_names else {}
    for report in earlier.files:
        for party in report.parties:
            if names.get(party.original_name, party.name) == seat.party:
                return report.name if len(report.parties) == 1 else "", party.original_name
        shown_as = upload.corrections.rename.get(report.name, report.name)
        if report.problem and report.holds == "predictions" and shown_as == seat.party:
            return report.name, report.name
    return "", ""
