"""Commands on a deal whose first scenario was agreed before a fifth party joined."""

import io
from dataclasses import replace
from pathlib import Path

import pytest

from bbshare_core import Method, Terms, new_deal, open_deal, save_deal
from bbshare_core.deal.agreed import frozen
from bbshare_core.deal.changes import DuplicateScenario, ReplaceSource, SetAgreement
from bbshare_core.importing.effects import effect_of
from bbshare_core.reports.documents import documents, export_files, package_name
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.package import package_bytes, zip_bytes
from bbshare_core.storage.file_store import sha256
from bbshare_core.valuation.generator import generate_predictions


@pytest.fixture
def before(tmp_path, monkeypatch):
    """Return the deal when it was agreed, which is in `before.bbshare`."""
    monkeypatch.chdir(tmp_path)
    source = generate_predictions(4, 80, 3)
    terms = Terms(Method("optimal"), 1000, "EUR", dict.fromkeys(source.parties, "max"))
    deal = replace(new_deal("Pilot", source, terms), sent_files={"Party 1": (sha256(b"old"),)})
    deal = frozen(DuplicateScenario(deal.chosen.id).apply(deal), {"Party 1": 5.0}, 9.0)
    save_deal(deal, "before.bbshare")
    return deal


@pytest.fixture
def after(before):
    """Return it with other files, a fifth party and a host, which is in `after.bbshare`."""
    source, sent = generate_predictions(5, 90, 3, seed=1), {"Party 1": (sha256(b"new"),)}
    deal = ReplaceSource(source, sent_files=sent).apply(SetAgreement({"host": "H"}).apply(before))
    save_deal(deal, "after.bbshare")
    return deal


def test_the_documents_stay_as_they_were_agreed(before, after):
    assert list(documents(after)) == list(documents(before))
    assert package_bytes(after, 0) == package_bytes(before, 0)
    assert documents(after)["ledger.csv"]() == documents(before)["ledger.csv"]()


def test_new_files_have_an_effect_only_on_the_other_scenario(before, after):
    assert effect_of(before, after).scenario == "Offer 2"


def test_the_exports_of_both_scenarios_verify(cli, after):
    for scenario, packages in (("First offer", 4), ("Offer 2", 5)):
        assert cli("export", "after.bbshare", "--scenario", scenario, "--out", packages).code == 0
        outcome = cli("verify", "after.bbshare", packages)
        assert (outcome.code, outcome.out.count("It belongs")) == (0, packages)
        assert f"follows the scenario '{scenario}'" in outcome.out
    Path("old.csv").write_bytes(b"old")
    for folder, code in (("4", 0), ("5", 1)):
        package = Path(folder, "packages", package_name(after, 0))
        assert cli("verify", "after.bbshare", package, "--sent", "old.csv").code == code


def test_the_package_of_a_party_that_has_left_verifies(before):
    export = zip_bytes({name: make() for name, make in export_files(before).items()})
    later = replace(ReplaceSource(generate_predictions(3, 20, 2)).apply(before), active="Offer 2")
    findings = verify(later, io.BytesIO(export), "export")
    assert [finding.passes for finding in findings] == [True] * 5


@pytest.mark.parametrize("command", ["settle", "audit"])
def test_a_command_reports_the_scenario_as_it_was_agreed(cli, after, command):
    printed = cli(command, "after.bbshare", "--json").json
    assert printed == cli(command, "before.bbshare", "--json").json
    assert not any("a copy of it" in warning for warning in printed["warnings"])


def test_options_work_on_a_copy_and_say_so(cli, after):
    printed = cli("settle", "after.bbshare", "--price", 500, "--json").json
    assert (printed["price"], len(printed["parties"])) == (500, 4)
    assert "apply to a copy of it" in printed["warnings"][-1]


@pytest.mark.parametrize("option", [("--price", 500), ("--host", "X"), ("--measure", "log-loss")])
def test_a_change_to_an_agreed_scenario_is_not_saved(cli, after, option):
    outcome = cli("settle", "after.bbshare", *option, "--save", "new.bbshare")
    assert outcome.code == 2 and "has been agreed" in outcome.err
    assert not Path("new.bbshare").exists()


@pytest.mark.parametrize("options", [(), ("--scenario", "Offer 2", "--price", 5, "--host", "X")])
def test_saving_keeps_the_agreement_and_the_later_party(cli, before, after, options):
    assert cli("settle", "after.bbshare", *options, "--save", "after.bbshare").code == 0
    saved = open_deal("after.bbshare").showing(before.chosen.id)
    assert (len(saved.source.parties), len(saved.scenarios)) == (5, 2)
    assert saved.scenarios["Offer 2"].price == (5 if options else 1000)
    assert saved.frozen.acceptances == {"Party 1": 5.0}
    assert package_bytes(saved, 0) == package_bytes(before, 0)


def test_another_deal_does_not_overwrite_an_agreement(cli, before):
    outcome = cli("settle", "--share", "A=1", "--share", "B=2", "--save", "before.bbshare")
    assert outcome.code == 2 and "would be lost" in outcome.err
    assert open_deal("before.bbshare").frozen


def test_labels_go_to_the_current_predictions_only(cli, before, after):
    other = after.source.classes[(after.source.labels[0] + 1) % 3]
    Path("labels.csv").write_text(f"id,label\n{after.source.case_ids[0]},{other}\n")
    outcome = cli("settle", "after.bbshare", "--labels", "labels.csv", "--save", "new.bbshare")
    assert outcome.code == 0 and "agreed on: 'First offer'" in outcome.err
    saved = open_deal("new.bbshare")
    assert saved.source.digest != after.source.digest
    assert saved.in_force.source.digest == before.source.digest
    assert "agreed on: 'First offer'" in cli("inspect", "new.bbshare").err
