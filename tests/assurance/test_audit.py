import numpy as np
import pytest
from sklearn.metrics import accuracy_score, roc_auc_score

from bbshare_core.assurance import trials
from bbshare_core.assurance.audit import Gains, audit, is_quick
from bbshare_core.assurance.breakdown import shares_by_class
from bbshare_core.assurance.gaming import TRICKS, rounded, with_entrant
from bbshare_core.assurance.newcomers import clustering, constant
from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.settlement import settle
from bbshare_core.deal.terms import Terms
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.deal_file import save_deal
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import make_predictions
from tests.support.labels import with_labels
from tests.support.rare_deals import joined_by, linear_models, rare_deal

GENERATED = generate_predictions(4, 300, 4)
RARE = rare_deal(linear_models(), rate=0.08, signal=1.5, rows=400, seed=0, cases=1_500)
ROUNDING, TWICE = map(list(TRICKS).index, ("rounding", "entering_twice"))


def test_a_gain_matches_settling_the_rounded_files_directly():
    terms = Terms(Method("optimal"), price=1_000, payments={"Party 2": 20.0, "Party 3": "max"})
    honest, cheated = settle(GENERATED, terms), settle(rounded(GENERATED, 0), terms)
    report = audit(honest)
    gains = report.gains["optimal"]
    assert list(report.gains) == list(METHODS)
    assert gains.shares[0, ROUNDING] == pytest.approx(cheated.shares[0] - honest.shares[0])
    assert gains.money[0, ROUNDING] == pytest.approx(cheated.utilities[0] - honest.utilities[0])
    assert gains.shares[0, ROUNDING] > 0.1
    assert report.gains["learned"].from_confidence == 0
    assert report.notes == ()


def test_if_nobody_pays_gains_assume_that_all_pay_their_maximum():
    report = audit(settle(GENERATED, Terms(price=100)))
    gains = report.gains["optimal"]
    # Every reward is then whole, and a net payoff is n · share − 1.
    np.testing.assert_allclose(gains.money[:, ROUNDING], 4 * 100 * gains.shares[:, ROUNDING])
    assert "all pay their maximum" in report.notes[0]


def test_entering_twice_counts_both_entries():
    gains = audit(settle(GENERATED)).gains["average"]
    np.testing.assert_allclose(gains.shares[:, TWICE], 2 / 5 - 1 / 4)


def test_the_deal_without_a_party_is_the_deal_of_the_others():
    terms = Terms(budgets={"Party 1": 0.05, "Party 2": 0.1}, reinvest=True)
    (absence,) = audit(settle(GENERATED, terms), [1]).absences
    names = ("Party 1", "Party 3", "Party 4")
    others = make_predictions(GENERATED.probabilities[[0, 2, 3]], GENERATED.labels, parties=names)
    expected = settle(others, Terms(budgets={"Party 1": 0.05}, reinvest=True))
    assert (absence.party, absence.settlement.parties) == ("Party 2", names)
    np.testing.assert_allclose(absence.settlement.utilities, expected.utilities)
    assert absence.quality.score == expected.contributions.ensemble.accuracy


def test_two_parties_without_labels():
    report = audit(settle(make_predictions(GENERATED.probabilities[:2])))
    assert report.absences == ()
    assert report.gains[report.recommendation.method].from_confidence <= 0.015
    assert (
        "needs 20 more labels, which would also allow 'learned'" in report.recommendation.sentence
    )


def test_a_large_deal_is_audited_on_a_sample_that_keeps_its_labels(monkeypatch):
    monkeypatch.setattr(trials, "MAX_AUDITED_PROBABILITIES", 1_500)
    few = with_labels(generate_predictions(3, 2_000, 2, seed=5), 40, 0)
    report = audit(settle(few, Terms(Method("majority"))), [0])
    assert trials.audit_sample(few).label_count == 40
    assert "250 sampled cases" in report.notes[-2]
    assert "1 of the 3 parties" in report.notes[-1]
    assert report.honest.reward_rows.max() == 2_000


def test_testing_many_parties_at_once_takes_fewer_cases_and_says_so(monkeypatch):
    monkeypatch.setattr(trials, "MAX_AUDITED_PROBABILITIES", 12 * 300 * 2)
    unlabelled = generate_predictions(12, 300, 2, seed=7).with_labels(None, None)
    settlement = settle(unlabelled, Terms(Method("majority")))
    everyone, chosen = (" ".join(audit(settlement, each).notes) for each in (None, [0]))
    assert "250 sampled cases" in everyone and "at most 10 parties are tested" in everyone
    assert "sampled" not in chosen


def test_the_command_tests_only_the_chosen_parties_and_lists_them_all(cli, tmp_path):
    save_deal(new_deal("d", GENERATED, Terms(Method("majority"))), path := tmp_path / "d.bbshare")
    everyone = cli("audit", path, "--json").json["parties"]
    some = cli("audit", path, "--party", "Party 4", "--party", "Party 2", "--json").json
    untested = {"gains": None, "without": None}
    wanted = [everyone[0] | untested, everyone[1], everyone[2] | untested, everyone[3]]
    assert some["parties"] == wanted
    assert "Only 2 of the 4 parties were tested." in some["warnings"]
    unknown = cli("audit", path, "--party", "Party 9")
    assert unknown.code == 2 and "--party: there is no party 'Party 9'" in unknown.err


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("with_gaps", [False, True])
def test_the_quick_shares_of_a_trial_under_skill_are_those_of_the_whole_method(classes, with_gaps):
    full = generate_predictions(3, 400, classes, seed=8, labels=80)
    answered = np.random.default_rng(0).random((3, 400)) > 0.3 * with_gaps
    honest = make_predictions(full.probabilities, full.labels, answered=answered)
    sent = [trick(honest, party) for trick in TRICKS.values() for party in (0, 2)]
    for predictions in [*sent, with_entrant(honest, "Constant", constant(honest))]:
        whole = combine(predictions, Method("skill")).shares
        assert METHODS["skill"].shares(predictions, {}) == pytest.approx(whole, abs=1e-9)


@pytest.mark.slow
def test_the_sample_keeps_the_labels_that_the_deals_method_needs(monkeypatch):
    monkeypatch.setattr(trials, "MAX_AUDITED_PROBABILITIES", 1_500)
    many_classes = generate_predictions(2, 600, 101, seed=6)
    report = audit(settle(many_classes, Terms(Method("skill"))), [0])
    assert "404 sampled cases" in report.notes[-2]
    assert "skill" in report.gains


def test_a_party_with_no_model_is_paid_for_votes_but_not_for_skill():
    terms = Terms(Method("learned"), price=1_000, payments=dict.fromkeys(RARE.parties, "max"))
    report = audit(settle(RARE, terms), [0])
    joined = settle(joined_by(RARE, np.tile([1.0, 0.0], (RARE.cases, 1))), terms)
    takings = report.newcomers["learned"]["constant"]
    assert takings.share == pytest.approx(joined.shares[-1]) and takings.share > 0.15
    assert takings.money == pytest.approx(joined.utilities[-1])
    assert takings.reward_rows == joined.reward_rows[-1]
    under_skill = report.newcomers["skill"]
    assert under_skill["constant"].share == 0
    assert max(under_skill["noise"].share, under_skill["clustering"].share) < 0.04
    assert report.gains["skill"].shares[0, TWICE] == pytest.approx(0, abs=1e-9)


def test_a_clustering_has_no_more_clusters_than_there_are_distinct_cases():
    table = clustering(make_predictions([[[1, 0], [0, 1]] * 5] * 2))
    assert table.tolist() in ([[1, 0], [0, 1]] * 5, [[0, 1], [1, 0]] * 5)


def test_a_larger_share_that_loses_money_is_not_the_best_gain():
    shares, money = np.zeros((2, 2, len(TRICKS)))
    shares[:, TWICE], money[:, TWICE] = [0.2, 0.05], [-30, 10]
    assert Gains(shares, money).most_profitable("entering_twice") == (0.05, 10)
    assert Gains(shares[:1], money[:1]).most_profitable("entering_twice") is None


def test_the_command_scores_in_the_deals_measure_and_keeps_the_accuracy(cli, tmp_path):
    save_deal(new_deal("Rare", RARE, Terms(Method("average"))), file := tmp_path / "rare.bbshare")
    report, others = cli("audit", file, "--json").json, RARE.probabilities[1:, :, 1].mean(axis=0)
    without = report["parties"][0]["without"]
    assert (report["measure"], report["recommendation"]["method"]) == ("auc", "skill")
    assert without["ensemble_score"] == pytest.approx(roc_auc_score(RARE.labels, others))
    assert without["ensemble_accuracy"] == pytest.approx(accuracy_score(RARE.labels, others > 0.5))
    assert "Ensemble log loss" in cli("audit", file, "--measure", "log-loss").out


def test_a_slow_setting_of_any_method_makes_the_audit_wait_to_be_started():
    assert is_quick(combine(GENERATED, Method("majority")))
    assert not is_quick(combine(GENERATED, Method("majority", regulariser=0.1)))


def test_shares_by_class_average_to_the_shares():
    ensemble = combine(GENERATED, Method("learned"))
    by_class = shares_by_class(ensemble)
    np.testing.assert_allclose(by_class.sum(axis=0), 1)
    np.testing.assert_allclose(
        by_class @ np.bincount(GENERATED.labels) / GENERATED.cases, ensemble.shares
    )


@pytest.mark.slow
def test_the_command_as_json(cli):
    result = cli("audit", SAMPLE_DATA / "digits", "--method", "knowledge", "--price", 100, "--json")
    report = result.json
    assert set(report) == {"method", "flags", "parties", "recommendation", "warnings"} | {
        "measure",
        "ensemble_score",
        "without_model",
        "skill_together",
        "smallest_group",
    }
    shapley = [party["skill"]["shapley"] for party in report["parties"]]
    assert sum(shapley) == pytest.approx(report["skill_together"])
    assert (report["method"], report["recommendation"]["method"]) == ("knowledge", "learned")
    assert {"kind": "constant", "parties": ["[0]"]}.items() <= report["flags"][0].items()
    assert max(party["gains"]["knowledge"]["rounding"]["money"] for party in report["parties"]) > 50
    first = report["parties"][0]
    assert set(first["gains"]["learned"]) == {"sharpening", "rounding", "entering_twice", "noise"}
    assert sum(other["share"] for other in first["without"]["parties"]) == pytest.approx(1)


def test_the_command_ends_with_its_recommendation(cli):
    result = cli("audit", SAMPLE_DATA / "digits", "--currency", "EUR", "--pay", "[0]=max")
    assert result.code == 0
    assert "€" in result.out
    assert result.out.splitlines()[-1].startswith("Use 'learned': ")


def test_the_command_refuses_a_payment_above_its_cap(cli):
    result = cli("audit", SAMPLE_DATA / "digits", "--pay", "[0]=5")
    assert result.code == 2
    assert "maximal payment" in result.err


@pytest.mark.slow
def test_a_copy_and_a_constant_baseline_are_flagged_in_real_files(cli, real):
    report = cli("audit", real / "mljar_income", "--method", "majority", "--json").json
    assert [(flag["kind"], flag["parties"]) for flag in report["flags"]] == [
        ("copy", ["5_Default_Xgboost", "Ensemble"]),
        ("constant", ["1_Baseline"]),
    ]


def test_skill_is_left_out_of_the_trials_of_a_large_deal_that_does_not_use_it():
    report = audit(settle(generate_predictions(13, 60, 2)), parties=[0])
    assert "learned" in report.gains and "skill" not in report.gains
    assert "'skill' is slow" in report.notes[-1]
