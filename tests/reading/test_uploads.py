"""The store of uploaded files."""

from pathlib import Path

import pytest

from bbshare_core.errors import InputError
from bbshare_core.importing.pipeline import read_files
from bbshare_core.importing.uploads import UploadStore
from tests.reading.samples import clean, read, zipped

SENT = [(name, text.encode()) for name, text in clean().items()]


def predictions(store, upload):
    return read_files(store.files(upload), upload.corrections).result()


def test_version_1_still_opens():
    store = UploadStore(Path(__file__).parent / "uploads_v1")
    found = predictions(store, store.load().own)
    assert (found.parties, found.classes) == (("Ann & Co", "b"), ("no", "yes"))
    assert found.probabilities[:, 0].tolist() == [[0.25, 0.75], [0.5, 0.5]]


def test_files_are_kept_under_their_digests_and_swept_when_replaced(tmp_path):
    store = UploadStore(tmp_path)
    store.change(waiting=store.with_added(None, [("../all.zip", zipped(clean()))]))
    upload = store.load().waiting
    assert predictions(store, upload).digest == read(clean()).digest
    store.change(waiting=store.with_replaced(upload, "bob", ("new.csv", SENT[0][1])))
    assert predictions(store, store.load().waiting).parties == ("ann", "bob", "cyd")
    assert sorted(len(path.name) for path in tmp_path.rglob("*")) == [len("uploads.json"), 64, 64]


def test_files_of_one_name_are_all_kept_in_any_order_but_none_twice(tmp_path):
    store, sent = UploadStore(tmp_path), [("scores.csv", content) for _, content in SENT]
    first, second = (store.with_added(None, order) for order in (sent, sent[::-1]))
    assert predictions(store, first).parties == ("scores", "scores (2)", "scores (3)")
    assert first == second == store.with_added(first, sent[:1])


def test_nothing_is_written_without_room(tmp_path):
    def full(size):
        raise InputError("storage", f"no room for {size} bytes.", "Delete a deal.")

    with pytest.raises(InputError, match=f"{sum(len(content) for _, content in SENT)} bytes"):
        UploadStore(tmp_path, full).with_added(None, [("all.zip", zipped(clean()))])
    assert not list(tmp_path.iterdir())
