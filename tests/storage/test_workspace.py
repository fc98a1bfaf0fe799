from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from bbshare_core import InputError, new_deal
from bbshare_core.storage import allowance
from bbshare_core.storage.samples import SAMPLES, sample_deal
from bbshare_core.storage.workspace import StaleDraftError, Workspace
from bbshare_core.valuation.generator import generate_predictions


@pytest.fixture
def workspace(home):
    return Workspace(home)


@pytest.mark.parametrize("key", SAMPLES)
def test_every_sample_is_stored_and_loaded_whole(workspace, key):
    deal = sample_deal(key)
    back = workspace.load(workspace.create(deal, "me").id).deal
    assert back is not deal
    assert (back.scenarios, back.simulation) == (deal.scenarios, deal.simulation)
    assert back.source.warnings == ()


def test_of_writers_who_read_the_same_revision_only_one_succeeds(workspace):
    draft = workspace.create(sample_deal("fig4"), "me")

    def write(name):
        try:
            return workspace.save(draft, replace(draft.deal, name=name)).deal.name
        except StaleDraftError:
            return None

    with ThreadPoolExecutor(8) as pool:
        winners = list(filter(None, pool.map(write, "abcdefgh")))
    assert winners == [workspace.load(draft.id).deal.name]


def test_a_draft_that_is_held_is_not_read_again(workspace):
    draft = workspace.create(sample_deal(), "me")
    assert workspace.load(draft.id) is draft
    newer = workspace.save(draft, replace(draft.deal, name="newer"))
    assert workspace.load(draft.id) is newer


def test_replaced_predictions_are_swept_away(workspace):
    draft = workspace.create(new_deal("d", generate_predictions(seed=1)), "me")
    second = generate_predictions(seed=2)
    workspace.save(draft, new_deal("d", second))
    kept = [path.stem for path in (workspace.folder(draft.id) / "files").iterdir()]
    assert kept == [second.digest]


@pytest.mark.parametrize("deal_id", ["../x", "", "*", "0" * 32, "0" * 32 + "\n"])
def test_an_id_that_names_no_deal_is_refused(workspace, deal_id):
    with pytest.raises(InputError, match="no such deal"):
        workspace.load(deal_id)


def test_a_damaged_draft_gets_a_clear_message(workspace):
    draft = workspace.create(sample_deal("fig4"), "me")
    (workspace.folder(draft.id) / "draft.json").write_text('{"format": "bbsh')
    with pytest.raises(InputError, match="damaged"):
        workspace.load(draft.id)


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
