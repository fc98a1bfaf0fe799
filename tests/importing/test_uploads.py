"""Changes to a deal's uploaded files."""

from dataclasses import replace
from pathlib import Path

import pytest

from bbshare_core import InputError, Terms
from bbshare_core.assurance.flags import flags
from bbshare_core.importing.changes import ListCorrection, MergeParties, RenameParty, ReplaceFile
from bbshare_core.importing.uploads import Uploads, read_upload, uploads_of, with_files_added
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.storage.file_store import FileStore
from bbshare_core.storage.versioned import parse_document
from bbshare_core.storage.workspace import Workspace
from tests.importing.samples import THREE, clean, csv, read, zipped
from tests.support.deals import uploaded_deal

FILES = {name: text.encode() for name, text in clean().items()}
PAYMENTS = {"ann": 1, "bob": 2, "cyd": 3}


@pytest.fixture
def uploaded(home):
    """Upload files, and return the deal and a function that applies a change to them."""
    workspace = Workspace(home)

    def upload(files):
        deal_id = uploaded_deal(workspace, files, Terms(price=1000, payments=PAYMENTS)).id
        store = workspace.files(deal_id)

        def change(kind, *fields):
            own = () if kind is MergeParties else (True,)
            return workspace.apply(deal_id, kind(store, *own, *fields)).deal

        return workspace.load(deal_id).deal, change

    return upload


def test_version_1_still_opens():
    folder = Path(__file__).parents[1] / "reading" / "uploads_v1"
    uploads = parse_document(Uploads, (folder / "uploads.json").read_bytes(), "uploads")
    found = read_upload(FileStore(folder), uploads.own).result()
    assert (found.parties, found.classes) == (("Ann & Co", "b"), ("no", "yes"))
    assert found.probabilities[:, 0].tolist() == [[0.25, 0.75], [0.5, 0.5]]


def test_version_3_still_opens():
    folder = Path(__file__).parents[1] / "reading" / "uploads_v3"
    uploads = parse_document(Uploads, (folder / "uploads.json").read_bytes(), "uploads")
    found = read_upload(FileStore(folder), uploads.own).result()
    assert (found.coverage.tolist(), found.labels.tolist()) == ([1, 0.75], [1, 0, 1, -1])
    assert found.chances[1:3].tolist() == [0.5, 0.25]


def test_a_zips_members_are_kept_under_their_digests(tmp_path):
    store = FileStore(tmp_path)
    upload = with_files_added(store, None, [("../all.zip", zipped(clean()))])
    assert read_upload(store, upload).result().digest == read(clean()).digest
    assert [len(path.name) for path in tmp_path.rglob("*")] == [64] * 3


def test_files_of_one_name_are_all_kept_in_any_order_but_none_twice(tmp_path):
    store, sent = FileStore(tmp_path), [("scores.csv", content) for content in FILES.values()]
    first, second = (with_files_added(store, None, order) for order in (sent, sent[::-1]))
    assert read_upload(store, first).result().parties == ("scores", "scores (2)", "scores (3)")
    assert first == second == with_files_added(store, first, sent[:1])


def test_nothing_is_written_without_room(tmp_path):
    def full(size):
        raise InputError("storage", f"no room for {size} bytes.", "Delete a deal.")

    with pytest.raises(InputError, match=f"{sum(map(len, FILES.values()))} bytes"):
        with_files_added(FileStore(tmp_path, full), None, [("all.zip", zipped(clean()))])
    assert not list(tmp_path.iterdir())


def test_files_that_were_stored_for_a_preview_need_no_more_room(tmp_path):
    def full(size):
        raise InputError("storage", "no room.", "Delete a deal.")

    previewed = with_files_added(FileStore(tmp_path), None, list(FILES.items()))
    assert with_files_added(FileStore(tmp_path, full), None, list(FILES.items())) == previewed


def test_a_file_name_with_a_lone_surrogate_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"'a\?\.csv' holds a broken character"):
        with_files_added(FileStore(tmp_path), None, [("a\ud800.csv", FILES["ann.csv"])])


def test_a_zip_that_is_sent_again_replaces_only_what_changed(tmp_path):
    store = FileStore(tmp_path)
    first = with_files_added(store, None, [("all.zip", zipped(FILES))])
    again = zipped(FILES | {"bob.csv": csv(THREE["bob"].frame(), sep=";")})
    second = with_files_added(store, first, [("all (1).zip", again)], replacing=True)
    assert [a == b for a, b in zip(first.files, second.files, strict=True)] == [True, False, True]


def test_a_refused_file_is_stored_while_the_deal_keeps_its_predictions(uploaded):
    before, change = uploaded(FILES)
    deal = change(ReplaceFile, "bob", ("short.csv", csv(THREE["bob"].frame()[1:]).encode()))
    assert deal.source is before.source and not uploads_of(deal).applied
    assert change(RenameParty, "ann", "Anna").source is before.source
    deal = change(ReplaceFile, "bob", ("whole.csv", FILES["bob.csv"]))
    assert deal.chosen.payments == {"Anna": 1, "bob": 2, "cyd": 3}


def test_a_dropped_party_keeps_its_name_and_its_payment(uploaded):
    before, change = uploaded(FILES)
    assert change(ListCorrection, "drop", "bob", True).source.parties == ("ann", "cyd")
    with pytest.raises(InputError, match="'bob' is taken"):
        change(RenameParty, "ann", "bob")
    assert change(ListCorrection, "drop", "bob", False).terms == before.terms


def test_merged_copies_keep_their_files_and_lose_their_warning(uploaded):
    before, change = uploaded(FILES | {"twin.csv": FILES["ann.csv"]})
    (warning,) = (text.split("twin' ")[1] for text in before.source.warnings if "twin" in text)
    assert term_sheet(before).decode().count(warning) == 1
    deal = change(MergeParties, ("ann", "twin"))
    assert deal.source.parties == ("ann + twin", "bob", "cyd")
    assert deal.chosen.payments["ann + twin"] == 1 and len(uploads_of(deal).own.files) == 4
    assert not any(flag.kind == "copy" for flag in flags(deal.predictions))
    assert warning not in term_sheet(deal).decode()
    assert change(RenameParty, "bob", "Rob").source.parties == ("ann + twin", "Rob", "cyd")
    separated = change(ListCorrection, "merge", ("ann", "twin"), False)
    assert separated.chosen.payments == {"ann": 1, "Rob": 2, "cyd": 3}


def test_members_of_a_merged_party_keep_their_own_payments(uploaded):
    _, change = uploaded(FILES)
    change(MergeParties, ("ann", "bob"))
    change(RenameParty, "bob", "Rob")
    assert change(ListCorrection, "drop", "ann", True).chosen.payments["Rob"] == 2
    assert change(ListCorrection, "drop", "ann", False).chosen.payments["ann + Rob"] == 1
    separated = change(ListCorrection, "merge", ("ann", "bob"), False)
    assert separated.chosen.payments == {"ann": 1, "Rob": 2, "cyd": 3}


def test_merging_in_a_deal_without_files_also_drops_the_warning(uploaded, tmp_path):
    before, _ = uploaded(FILES | {"twin.csv": FILES["ann.csv"]})
    deal = MergeParties(FileStore(tmp_path), ("ann", "twin")).apply(replace(before, attachments={}))
    assert deal.source.parties == ("ann + twin", "bob", "cyd")
    assert not any("copies" in warning for warning in deal.source.warnings)
