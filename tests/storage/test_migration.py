"""A workspace of format version 1 is upgraded whole, also when the upgrade is killed."""

import itertools
import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from bbshare_core import InputError, Method, Terms
from bbshare_core.deal.changes import RenameDeal
from bbshare_core.importing.changes import ListCorrection
from bbshare_core.importing.uploads import read_upload, uploads_of
from bbshare_core.rates.changes import setup_of
from bbshare_core.storage.history import History
from bbshare_core.storage.workspace import Workspace

V1 = Path(__file__).parents[1] / "release" / "stored_v1" / "workspace"
UPLOADED = "18ce593ffbd96dbfc280c9c8940ee826"


@pytest.fixture
def workspace(home):
    return Workspace(shutil.copytree(V1, home))


def contents(folder):
    return {path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def assert_whole(workspace):
    draft, store = workspace.load(UPLOADED), workspace.files(UPLOADED)
    deal = draft.deal
    assert (deal.name, deal.active, draft.owner) == ("Uploaded", "Reinvesting", "a" * 32)
    assert deal.scenarios == {
        "First offer": Terms(
            Method("knowledge", threshold=0.7),
            10_000,
            "EUR",
            {"Zürich": 120},
            {"Zürich": 400},
            seed=4,
        ),
        "Reinvesting": Terms(Method("learned"), 8_000, "EUR", {}, {"South": 250}, True),
    }
    assert deal.bound_inputs == {"": {"delta": 0.02}, "South": {"own_rows": 900}}
    uploads = uploads_of(deal)
    assert read_upload(store, uploads.own).result().digest == deal.source.digest
    assert read_upload(store, uploads.waiting).result().parties == ("Elm", "Oak")
    (table,) = setup_of(deal).inputs.tables
    assert store.get(table.digest, table.name).startswith(b"id,age")
    assert contents(V1) <= contents(workspace.root)


def test_a_deal_is_upgraded_whole_and_can_then_be_corrected(workspace):
    assert_whole(workspace)
    store = workspace.files(UPLOADED)
    deal = workspace.apply(UPLOADED, ListCorrection(store, True, "drop", "Spare", False)).deal
    assert "Spare" in deal.source.parties and deal.choices["First offer"].payments == {
        "Zürich": 120
    }


def test_upgrading_keeps_the_order_of_the_deals(workspace):
    order = sorted(workspace.ids())
    for age, deal_id in enumerate(order):
        os.utime(workspace.folder(deal_id) / "draft.json", (10**9 - age,) * 2)
    for deal_id in order:
        workspace.load(deal_id)
    assert workspace.ids() == order


@pytest.mark.skipif(not hasattr(os, "fork"), reason="it kills a forked process")
def test_a_kill_at_any_step_loses_nothing(tmp_path):
    def upgrade_and_die(workspace, last_step):
        steps = itertools.count()

        def fatal(function):
            def call(*arguments):
                result = function(*arguments)
                return os._exit(9) if next(steps) == last_step else result

            return call

        History.start, Path.replace, os.utime = map(fatal, (History.start, Path.replace, os.utime))
        try:
            workspace.status(UPLOADED)
        finally:
            os._exit(0)

    for step in itertools.count():
        workspace = Workspace(shutil.copytree(V1, tmp_path / str(step)))
        if not (child := os.fork()):
            upgrade_and_die(workspace, step)
        was_killed = os.waitpid(child, 0)[1] != 0
        assert contents(V1) <= contents(workspace.root)
        assert UPLOADED in workspace.ids()
        assert_whole(workspace)
        if not was_killed:
            break
    assert step == 12  # the uncommitted first revision, seven files, a time and three records


def test_several_editors_can_upgrade_at_once(workspace):
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda name: workspace.apply(UPLOADED, RenameDeal(name)), "abcdef"))
    workspace.apply(UPLOADED, RenameDeal("Uploaded"))
    assert workspace.status(UPLOADED).revision == 8
    assert_whole(workspace)


def test_a_damaged_record_of_uploads_does_not_keep_the_deal_from_opening(workspace):
    (workspace.folder(UPLOADED) / "uploads" / "uploads.json").write_bytes(b"\xff{")
    deal = workspace.load(UPLOADED).deal
    with pytest.raises(InputError, match="damaged"):
        uploads_of(deal)
    assert setup_of(deal).inputs.origin == "tables"


def test_a_damaged_deal_is_left_as_it_is_and_opens_once_it_is_restored(workspace):
    path = workspace.folder(UPLOADED) / "draft.json"
    record = json.loads(path.read_bytes())
    record["deal"]["scenarios"][0]["terms"]["method"]["name"] = "best"
    path.write_text(json.dumps(record))
    with pytest.raises(InputError, match="none called 'best'"):
        workspace.load(UPLOADED)
    assert json.loads(path.read_bytes()) == record
    shutil.copy(V1 / "deals" / UPLOADED / "draft.json", path)
    assert_whole(workspace)
