"""Files that each format version wrote. Never regenerate them: add a folder for a new version."""

import shutil
from datetime import date
from pathlib import Path

import pytest

from bbshare_core import Method, Terms, open_deal, settle
from bbshare_core.assurance.flags import flags_of
from bbshare_core.deal.agreement import Agreement
from bbshare_core.importing.uploads import read_upload, uploads_of
from bbshare_core.jobs.runs import runs_of
from bbshare_core.negotiation.actions import Holder
from bbshare_core.rates.changes import read_tables, setup_of
from bbshare_core.reports import verification
from bbshare_core.reports.export_verification import verify
from bbshare_core.storage.negotiation import Entries
from bbshare_core.storage.visitors import Visitor
from bbshare_core.storage.workspace import Workspace
from bbshare_core.storage.worth import worth_of

V1 = Path(__file__).parent / "stored_v1"
V2 = Path(__file__).parent / "stored_v2"
V3 = Path(__file__).parent / "stored_v3"
V4 = Path(__file__).parent / "stored_v4"
V5 = Path(__file__).parent / "stored_v5"
V6 = Path(__file__).parent / "stored_v6"
V7 = Path(__file__).parent / "stored_v7"


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_1_deal_opens_whole(place, home):
    workspace = Workspace(shutil.copytree(V1 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V1 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert (deal.name, deal.active, deal.source.warnings) == ("Stored", "First offer", ("A note.",))
    assert deal.scenarios == {
        "First offer": Terms(
            Method("optimal", tolerance=0.02),
            1200,
            "EUR",
            {"東京": 150, "=1+1": "max"},
            {"東京": 200},
            seed=7,
        ),
        "Baseline": Terms(
            Method("majority"), 5000, "JPY", {}, {"=1+1": "max", "東京": 100}, True, "baseline"
        ),
    }
    assert deal.simulation == {"simulation-note.txt": b"carried along"}
    assert deal.bound_inputs == {"": {"delta": 0.01}, "North": {"own_rows": 40}}
    settlement = settle(deal.source, deal.terms)
    assert settlement.shares == pytest.approx([5 / 12, 3 / 12, 4 / 12])
    assert settlement.net_payoffs == pytest.approx([550 / 3, -90, -280 / 3])


def test_a_version_1_deal_of_typed_shares_opens_whole():
    deal = open_deal(V1 / "typed.bbshare")
    assert len(deal.scenarios) == 2
    assert settle(deal.source, deal.terms).net_payoffs == pytest.approx([-0.5, 0, 0, 0, 0.5])


def test_a_version_1_package_still_verifies():
    verdict = verification.verify_package(
        open_deal(V1 / "deal.bbshare"), V1 / "package.zip", "package"
    )
    assert (verdict.party, verdict.problems) == ("東京", ())


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_2_deal_opens_whole(place, home):
    workspace = Workspace(shutil.copytree(V2 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V2 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert (deal.source.parties, deal.source.warnings) == (("a + twin", "b", "Cedar"), ())
    assert deal.terms.payments == {"Cedar": pytest.approx(1000), "b": 20}
    assert deal.scenarios["Offer 2"] == Terms(Method("optimal"), 1000, "EUR", {}, {"b": 50}, True)
    second = deal.showing("second").chosen
    assert (second.payments, second.own_money) == ({"Cedar": 2000, "b": 20}, {"b": 50})
    assert second.method_by_hand and deal.current_name("c") == "Cedar"


def test_a_version_2_history_keeps_its_attachments_and_can_be_undone(home):
    workspace = Workspace(shutil.copytree(V2 / "workspace", home))
    (deal_id,) = workspace.ids()
    draft, store = workspace.load(deal_id), workspace.files(deal_id)
    assert draft.status.redo == "Rename the deal 'Uploaded' to 'Undone'"
    assert (
        read_upload(store, uploads_of(draft.deal).own).result().digest == draft.deal.source.digest
    )
    assert "Łan" in read_tables(store, setup_of(draft.deal).inputs.tables)[0].frame
    while change := workspace.status(deal_id).undo:
        workspace.step(deal_id, "undo", "me", change)
    assert workspace.load(deal_id).deal.source.parties == ("a", "b", "c", "twin")


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_3_deal_opens_whole(place, home):
    workspace = Workspace(shutil.copytree(V3 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V3 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert deal.terms == Terms(Method("skill"), 1000, "EUR", {"North": 100})
    assert (deal.chosen.preferred_method, deal.chosen.method_by_hand) == ("skill", False)
    assert deal.source.warnings == ()  # there would be one if the shares had drifted
    assert deal.measure.name == "log-loss"
    flag = flags_of(deal)[0]
    assert (flag.note.text, flag.is_open) == ("Flat has no model yet.", False)


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_4_deal_opens_whole_and_its_package_verifies(place, home):
    workspace = Workspace(shutil.copytree(V4 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V4 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert deal.terms == Terms(
        Method("optimal"), 1000, "EUR", {"North": 100}, free=0.25, host_fee=50
    )
    assert (deal.features.name, deal.features.values.shape) == ("generated features", (60, 12))
    assert not verification.verify_package(deal, V4 / "package.zip", "package").problems


def test_stored_point_values_and_curves_open_whole(home):
    workspace = Workspace(shutil.copytree(V4 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal, (run,) = workspace.load(deal_id).deal, runs_of(workspace, deal_id)
    worth = worth_of(deal)
    assert (worth.point_values, worth.costs) == ({"North": 200}, {"South": 30})
    assert (worth.typed_gains, worth.uses_typed_gains) == ({"North": {10: 1.5, 60: 2}}, True)
    assert worth.value_measures == worth.gain_measures == {"North": "accuracy"}
    assert (run.state, run.spec.kind, run.spec.terms) == ("done", "add-ons", deal.terms)
    curves = run.answer().curves
    assert curves.why_outdated(deal) is None
    assert [curve.points[-1].rows for curve in curves.by_measure["auc"]] == [60, 60]


def test_a_version_1_export_verifies_under_its_own_rounding(cli):
    """It has whole forints, and takes one from a party that breaks even."""
    folder = Path(__file__).parent / "stored_v1_forints"
    outcome = cli("verify", folder / "deal.bbshare", folder / "export")
    assert outcome.code == 0 and outcome.out.count("rounded its amounts differently") == 5
    assert open_deal(folder / "deal.bbshare").terms.money.decimals == 2


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_5_deal_opens_whole_and_its_export_verifies(place, home):
    workspace = Workspace(shutil.copytree(V5 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V5 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    assert deal.terms == Terms(Method("optimal"), 9999, "HUF", {}, {"North": 333.33}, True)
    assert deal.agreement == Agreement("Host", "Task", date(2030, 1, 31), "group", ("One.", "二."))
    findings = verify(deal, V5 / "export.zip", "export")
    assert len(findings) == 4 and all(finding.passes for finding in findings)
    (run,) = runs_of(workspace, deal_id)
    assert (run.state, run.damage, run.spec.terms) == ("done", "", deal.terms)
    memory = Visitor(home, "local").recall()
    assert (memory.deals, memory.guesses) == ({deal_id: deal.chosen.id}, {2: 1})


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_6_deal_keeps_its_gaps_chances_and_agreed_shares(place, home):
    workspace = Workspace(shutil.copytree(V6 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V6 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    agreed = {"North": 40, "=South": 35, "東京": 25}
    assert deal.terms == Terms(
        Method("majority"), 1000, "EUR", {"東京": "max"}, host_fee=30, shares=agreed
    )
    assert deal.source.coverage.tolist() == [0.9, 0.75, 0.5]
    assert (deal.source.chosen_count, deal.source.label_count) == (20, 40)
    assert deal.source.warnings == ()  # there would be one if the measured shares had drifted
    assert settle(deal.source, deal.terms).net_payoffs == pytest.approx([150, 131.25, -281.25])
    findings = verify(deal, V6 / "export.zip", "export")
    assert len(findings) == 4 and all(finding.passes for finding in findings)
    (run,) = runs_of(workspace, deal_id)
    assert (run.state, run.damage, run.spec.terms) == ("done", "", deal.terms)


@pytest.mark.parametrize("place", ["file", "workspace"])
def test_a_version_7_deal_keeps_its_agreement_beside_a_later_party(place, home):
    workspace = Workspace(shutil.copytree(V7 / "workspace", home))
    (deal_id,) = workspace.ids()
    deal = open_deal(V7 / "deal.bbshare") if place == "file" else workspace.load(deal_id).deal
    agreed = deal.in_force
    assert (len(deal.source.parties), len(deal.sent_files), len(agreed.source.parties)) == (4, 4, 3)
    assert tuple(deal.frozen.acceptances) == agreed.source.parties
    assert deal.source.warnings == agreed.source.warnings == ()  # so no share has drifted
    assert all(finding.passes for finding in verify(deal, V7 / "agreed-package.zip", "package"))


def test_a_stored_seat_opens_with_its_entries_its_move_and_its_acceptance(home):
    workspace = Workspace(shutil.copytree(V7 / "workspace", home))
    seat = Holder(workspace, (V7 / "token.txt").read_text().strip())
    assert worth_of(seat.party().draft.deal).budgets == {"=South <b>": 70}
    seat.arrive()  # any write would void the acceptance if the digest of the terms had changed
    seen = seat.party().view().table
    assert seen.entries == Entries(budget=120, point_value=80, cost=30)
    assert (seen.accepted, seen.offer.own.pays) == (("North",), 60)
    assert [shown.proposal.note for shown in seen.proposals] == ["A note."]
    seat.undo()
    assert seat.party().view().table.offer.own.pays == 50
