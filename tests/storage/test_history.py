"""The stored history: undo and redo, and several editors at once."""

import shutil
import subprocess
import sys
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bbshare_core import InputError, RunError, Terms, new_deal, typed_shares
from bbshare_core.deal import changes, term_changes
from bbshare_core.deal.changes import RenameDeal, ReplaceSource
from bbshare_core.importing import changes as file_changes
from bbshare_core.rates.changes import AddTables, EditRates
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.registry import METHODS
from tests.importing.samples import THREE, clean, csv
from tests.support.deals import uploaded_deal

FILES = {name: text.encode() for name, text in clean().items()}
SHORT = csv(THREE["bob"].frame()[1:]).encode()  # refused, because it lacks a case
TABLE = b"x,y\n" + b"".join(b"%d,%d\n" % (n, n * n % 7) for n in range(12))
NAMES = st.sampled_from(["ann", "bob", "cyd", "Dee"])


@pytest.fixture
def workspace(home):
    return Workspace(home)


def step(workspace, deal_id, direction):
    workspace.step(deal_id, direction, "me", getattr(workspace.status(deal_id), direction))


def state(deal):
    source = deal.source.digest, deal.source.warnings
    scenarios = list(deal.scenarios.items()), deal.choices, deal.active
    return deal.name, source, scenarios, deal.bound_inputs, deal.former_names, deal.attachments


def any_change(deal, store):
    scenario = st.sampled_from([chosen.id for chosen in deal.choices.values()])
    amounts = st.dictionaries(NAMES, st.sampled_from([None, 0, 0.01, 900, "max"]), min_size=1)
    kinds = st.sampled_from(["payments", "budgets", "own_money"])
    methods = st.sampled_from([{"name": name} for name in METHODS])
    own = st.just(store), st.just(True)
    contents = st.sampled_from([*FILES.values(), SHORT])
    terms = [{"reinvest": True}, {"reinvest": False}, {"scheme": "baseline"}, {"currency": "JPY"}]
    return st.one_of(
        st.builds(RenameDeal, NAMES),
        st.builds(changes.DuplicateScenario, scenario),
        st.builds(changes.RenameScenario, scenario, NAMES),
        st.builds(changes.DeleteScenario, scenario),
        st.builds(changes.SetBoundInputs, st.dictionaries(NAMES, st.just({"own_rows": 5}))),
        st.builds(term_changes.SetAmounts, scenario, kinds, amounts),
        st.builds(term_changes.SetPrice, scenario, st.sampled_from([0.3, 7, 1e6])),
        st.builds(term_changes.SetMethod, scenario, methods),
        st.builds(term_changes.UseDefaultMethod, scenario),
        st.builds(term_changes.SetTerms, scenario, st.sampled_from(terms)),
        st.builds(file_changes.RenameParty, *own, NAMES, NAMES),
        st.builds(file_changes.ReplaceFile, *own, NAMES, st.tuples(st.just("new.csv"), contents)),
        st.builds(
            file_changes.ListCorrection,
            *own,
            st.just("drop"),
            NAMES,
            st.booleans(),
            description=NAMES,
        ),
        st.builds(
            file_changes.AddFiles, own[0], st.booleans(), st.just([("Dee.csv", FILES["ann.csv"])])
        ),
        st.just(file_changes.MergeParties(store, ("ann", "bob"))),
        st.just(file_changes.DiscardFiles(description="Discard")),
        st.just(AddTables(store, [("farm.csv", TABLE)])),
        st.builds(EditRates, st.just({"seed": 3})),
    )


@pytest.mark.slow
@settings(max_examples=40)
@given(st.data())
def test_any_sequence_of_changes_undone_restores_the_deal(workspace, tmp_path, data):
    draft = uploaded_deal(workspace, FILES)
    states = [state(draft.deal)]  # after each of the changes that are now in force
    for _ in range(data.draw(st.integers(4, 12))):
        if data.draw(st.integers(0, 4)) == 4 and len(states) > 1:
            step(workspace, draft.id, "undo")
            states.pop()
            draft = workspace.load(draft.id)
        else:
            revision = draft.status.revision
            change = data.draw(any_change(draft.deal, workspace.files(draft.id)))
            with suppress(InputError):
                workspace.apply(draft.id, change)
            draft = workspace.load(draft.id)
            states += [state(draft.deal)] if draft.status.revision > revision else []
        assert state(draft.deal) == states[-1]

    restarted = Workspace(tmp_path / draft.id)  # a copy shares nothing that is held in memory
    shutil.copytree(workspace.folder(draft.id), restarted.folder(draft.id))
    for direction, expected in (("undo", states[-2::-1]), ("redo", states[1:])):
        for wanted in expected:
            step(restarted, draft.id, direction)
            assert state(restarted.load(draft.id).deal) == wanted
        if direction == "undo":
            assert restarted.status(draft.id).undo == ""


EDITOR = """
import sys
from pathlib import Path
from bbshare_core.deal.term_changes import SetAmounts
from bbshare_core.storage.workspace import Workspace

root, deal_id, kind = sys.argv[1:]
workspace = Workspace(Path(root))
deal = workspace.load(deal_id).deal
print("ready", flush=True)
input()
for number, party in enumerate(deal.source.parties, 1):
    workspace.apply(deal_id, SetAmounts(deal.chosen.id, kind, {party: number}, author=kind))
"""


def test_two_processes_that_edit_at_once_lose_nothing(workspace):
    amounts = {f"p{number}": number for number in range(1, 81)}
    draft = workspace.create(new_deal("d", typed_shares(amounts), Terms(price=1e6)), "me")
    editors = [
        subprocess.Popen(
            [sys.executable, "-c", EDITOR, workspace.root, draft.id, kind],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
        )
        for kind in ("payments", "budgets")
    ]
    assert [editor.stdout.readline().strip() for editor in editors] == [b"ready"] * 2
    for editor in editors:
        editor.stdin.write(b"\n")
    for editor in editors:
        editor.communicate(timeout=120)
    chosen = workspace.load(draft.id).deal.chosen
    assert chosen.payments == chosen.budgets == amounts
    authors = [revision.author for revision in workspace.revisions(draft.id, 999)]
    assert authors.count("payments") == authors.count("budgets") == 80


def test_undo_and_redo_name_their_change_and_a_new_change_ends_redo(workspace):
    deal_id = workspace.create(new_deal("a", typed_shares({"x": 1, "y": 2})), "me").id
    for name in ("b", "b", "c"):  # the second alters nothing
        workspace.apply(deal_id, RenameDeal(name))
    step(workspace, deal_id, "undo")
    status = workspace.status(deal_id)
    assert (status.undo, status.redo) == (
        "Rename the deal 'a' to 'b'",
        "Rename the deal 'b' to 'c'",
    )
    assert workspace.apply(deal_id, RenameDeal("d")).status == workspace.status(deal_id)
    assert workspace.status(deal_id).redo == ""


def test_undo_never_takes_back_a_change_that_the_button_did_not_name(workspace):
    deal_id = workspace.create(new_deal("a", typed_shares({"x": 1, "y": 2})), "me").id
    seen = workspace.apply(deal_id, RenameDeal("b")).status
    workspace.apply(deal_id, RenameDeal("c", author="another tab"))
    with pytest.raises(InputError, match="another tab"):
        workspace.step(deal_id, "undo", "me", seen.undo)
    assert workspace.load(deal_id).deal.name == "c"


def test_a_change_that_cannot_be_written_leaves_the_deal_as_it_was(workspace, monkeypatch):
    draft = workspace.create(new_deal("d", generate_predictions(cases=30)), "me")

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("os.fsync", full)
    with pytest.raises(RunError, match="No space left"):
        workspace.apply(draft.id, ReplaceSource(generate_predictions(cases=31)))
    assert workspace.load(draft.id) == draft


def test_files_are_kept_until_the_history_no_longer_needs_them(workspace, monkeypatch):
    monkeypatch.setattr("bbshare_core.storage.workspace.KEPT_REVISIONS", 10)
    first, second, third = (generate_predictions(cases=30, seed=seed) for seed in range(3))
    deal_id = workspace.create(new_deal("d", first), "me").id

    def stored():
        return {path.stem for path in workspace.files(deal_id).folder.iterdir()}

    workspace.apply(deal_id, ReplaceSource(second))
    assert stored() == {first.digest, second.digest}
    for number in range(12):
        workspace.apply(deal_id, RenameDeal(str(number)))
    assert stored() == {second.digest}
    while workspace.status(deal_id).undo:
        step(workspace, deal_id, "undo")
    assert workspace.load(deal_id).deal.source.digest == second.digest

    workspace.apply(deal_id, ReplaceSource(third))
    workspace.clear_history(deal_id, "me")
    assert stored() == {third.digest} and workspace.status(deal_id).undo == ""
    assert workspace.load(deal_id).deal.source.digest == third.digest
