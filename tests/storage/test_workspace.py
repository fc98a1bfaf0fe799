import shutil
import sqlite3
from contextlib import closing

import pytest

from bbshare_core import InputError, new_deal
from bbshare_core.deal.changes import RenameDeal
from bbshare_core.storage import allowance
from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_predictions


@pytest.fixture
def workspace(home):
    return Workspace(home)


@pytest.mark.parametrize("key", SAMPLES)
def test_every_sample_is_stored_and_loaded_whole(workspace, key, tmp_path):
    deal = sample_deal(key)
    deal_id = workspace.create(deal, "me").id
    back = Workspace(shutil.copytree(workspace.root, tmp_path / "copy")).load(deal_id).deal
    assert (back.scenarios, back.simulation) == (deal.scenarios, deal.simulation)
    assert back.source.warnings == ()


def test_a_deal_is_not_read_again_until_it_changes(workspace):
    draft = workspace.create(sample_deal(), "me")
    assert workspace.load(draft.id) is draft
    newer = workspace.apply(draft.id, RenameDeal("newer"))
    assert workspace.load(draft.id) is newer


@pytest.mark.parametrize("deal_id", ["../x", "", "*", "0" * 32, "0" * 32 + "\n"])
def test_an_id_that_names_no_deal_is_refused(workspace, deal_id):
    with pytest.raises(InputError, match="no such deal"):
        workspace.load(deal_id)


def test_a_damaged_history_gets_a_clear_message(workspace):
    draft = workspace.create(sample_deal("fig4"), "me")
    (workspace.folder(draft.id) / "history.sqlite").write_text("no database" * 99)
    with pytest.raises(InputError, match="damaged"):
        workspace.load(draft.id)


def test_a_history_from_a_newer_release_is_refused(workspace):
    draft = workspace.create(sample_deal("fig4"), "me")
    with closing(sqlite3.connect(workspace.folder(draft.id) / "history.sqlite")) as database:
        database.execute("PRAGMA user_version = 99")
    with pytest.raises(InputError, match="a newer bbshare"):
        workspace.apply(draft.id, RenameDeal("x"))


def test_a_change_does_not_bring_back_a_deleted_deal(workspace):
    draft = workspace.create(sample_deal("fig4"), "me")
    workspace.delete(draft.id)
    with pytest.raises(InputError, match="no such deal"):
        workspace.apply(draft.id, RenameDeal("x"))
    assert not workspace.folder(draft.id).exists()


def test_on_a_shared_server_each_visitor_has_an_allowance(workspace, monkeypatch):
    monkeypatch.setattr(allowance, "VISITOR_MB", 1)
    workspace.create(new_deal("d", generate_predictions()), "me")
    allowance.check_allowance(workspace, "me", 10**9)
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    allowance.check_allowance(workspace, "you", 600_000)
    with pytest.raises(InputError, match="may keep 1 MB"):
        allowance.check_allowance(workspace, "me", 600_000)
    monkeypatch.setattr(allowance, "SERVER_MB", 1)
    with pytest.raises(InputError, match="server is full"):
        allowance.check_allowance(workspace, "you", 600_000)
