import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import log_loss, roc_auc_score

from bbshare_core import Method, Terms, open_deal, read_predictions, settle
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.samples import sample_deal

SHARES = ["--share", "a=0.2", "--share", "b=0.3", "--share", "c=0.5"]
DIGITS = SAMPLE_DATA / "digits"


def column(result, key):
    return [party[key] for party in result["parties"]]


def test_typed_shares_in_money(cli):
    result = cli(
        "settle", *SHARES, "--price", 1000, "--pay", "a=240", "--pay", "b=max", "--json"
    ).json
    assert column(result, "max_payment") == pytest.approx([480, 280, 0])
    assert column(result, "payment") == pytest.approx([240, 280, 0])
    assert column(result, "reward") == pytest.approx([0.7, 1, 1])
    assert column(result, "reward_rows") == [3500, 5000, 5000]
    assert column(result, "net_payoff") == pytest.approx([-160, -190, 350])
    assert column(result, "utility") == pytest.approx([540, 810, 1350])
    assert result["flow"][0] == pytest.approx([0, 90, 150])
    assert result["checks"]["payoff_balance"]["status"] == "holds"
    assert column(result, "accuracy") == [None] * 3
    assert (result["cases"], result["ensemble_accuracy"], result["warnings"]) == (5000, None, [])


def test_the_text_names_transfers_and_failing_checks(cli):
    out = cli(
        "settle", *SHARES, "--price=1e4", "--currency=jpy", "--budget=a=999", "--scheme=baseline"
    ).out
    assert "a sends c ¥999." in out and "FAILING: Shapley fairness" in out and "the budget" in out


def test_reinvesting_gives_a_party_without_a_budget_nothing_of_its_own(cli):
    result = cli("settle", *SHARES, "--reinvest", "--budget", "a=0.1", "--json").json
    assert column(result, "budget") == [0.1, 0, 0]
    assert column(result, "net_payoff") == pytest.approx([-0.1, 0, 0.1])


def test_a_simulation_settles_as_the_library_does_and_saves_its_ensemble(cli, tmp_path):
    path = tmp_path / "ensemble.csv"
    result = cli(
        "settle", DIGITS, "--method=mwu", "--rounds=3", "--save-ensemble", path, "--json"
    ).json
    expected = settle(sample_deal("digits").source, Terms(Method("mwu", rounds=3)))
    assert column(result, "share") == expected.shares.tolist()
    saved = pd.read_csv(path, index_col="id")
    assert list(saved.columns) == result["classes"]
    np.testing.assert_allclose(saved, expected.contributions.ensemble.probabilities, atol=1e-15)


def test_intervals_hold_the_shares(cli):
    for party in cli("settle", DIGITS, "--intervals", "--json").json["parties"]:
        assert party["share_interval"][0] < party["share"] < party["share_interval"][1]
    assert "Chance of being top" in cli("settle", DIGITS, "--intervals").out


def test_a_saved_deal_settles_the_same_and_takes_new_terms(cli, tmp_path):
    path = tmp_path / "d.bbshare"
    first = cli("settle", DIGITS, "--price=100", "--pay=[0]=20", "--save", path, "--json").json
    assert cli("settle", path, "--json").json == first
    assert column(cli("settle", path, "--price=200", "--json").json, "payment")[0] == pytest.approx(
        40
    )
    averaged = cli("settle", path, "--method=average", "--json").json
    assert any(
        "'[0]' chose to pay 20.00, which is capped" in warning for warning in averaged["warnings"]
    )
    assert open_deal(path).terms.payments == {"[0]": 20}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([*SHARES, "--pay", "a=0.5"], "payment of 'a': 0.5 is above its maximal payment of 0.48"),
        ([*SHARES, "--pay", "z=0"], "The parties are 'a', 'b' and 'c'"),
        ([*SHARES, "--pay", "a=1,5"], "not a number"),
        ([*SHARES, "--pay", "a"], "NAME=AMOUNT"),
        ([*SHARES, "--pay", "a=inf"], "Give 0 or more"),
        ([*SHARES, "--share", "a=1"], "twice"),
        ([*SHARES, "--cases", "0"], "number of cases is 0"),
        ([*SHARES, "--price", "-3"], "price"),
        ([*SHARES, "--method", "mwu"], "no ensemble method"),
        ([*SHARES, "--intervals"], "typed in"),
        ([*SHARES, "--save-ensemble", "x.csv"], "no ensemble"),
        ([*SHARES, "--save", "x.csv"], ".bbshare"),
        ([*SHARES, "--scenario", "x"], "--scenario: there is none called 'x'"),
        ([*SHARES, "--reinvest", "--pay", "a=0.1"], "Give a budget"),
        ([*SHARES, DIGITS], "there is no party 'a', 'b' and 'c'"),
        (["--share", "a=1"], "at least 2"),
        (["--share", "a=-1", "--share", "b=2"], "share of 'a'"),
        ([DIGITS, "--method", "best"], "Choose from"),
        ([DIGITS, "--method", "mwu", "--rounds", "21"], "1 to 20"),
        ([DIGITS, "--threshold", "0.5"], "--method knowledge"),
        ([DIGITS, "--cases", "5"], "only with --share"),
        (["missing.bbshare"], "missing.bbshare"),
    ],
)
def test_bad_input_exits_with_2_and_a_message(cli, arguments, message):
    outcome = cli("settle", *arguments)
    assert (outcome.code, outcome.out) == (2, "")
    assert message in outcome.err


def test_names_are_printed_as_text(cli):
    out = cli("settle", "--share", "[red]x[/red]=1", "--share", "a=b\x1b[2J=2").out
    assert "[red]x[/red]" in out and "a=b?[2J" in out


@pytest.mark.parametrize("measure", [None, "log-loss"])
def test_scores_are_in_the_measure_and_accuracy_keeps_its_keys(cli, measure):
    folder, chosen = SAMPLE_DATA / "insurers", ["--measure", measure] if measure else []
    result = cli("settle", folder, "--method", "skill", *chosen, "--json").json
    deal = read_predictions(folder)
    labels, own = deal.labels[deal.labelled], deal.probabilities[0, deal.labelled]
    rates = np.tile(np.bincount(labels) / len(labels), (len(labels), 1))
    first = result["parties"][0]
    assert result["measure"] == (measure or "auc")
    assert first["accuracy"] == pytest.approx((own.argmax(axis=1) == labels).mean())
    for score, rows in ((first["score"], own), (result["base_rate_score"], rates)):
        expected = log_loss(labels, rows) if measure else roc_auc_score(labels, rows[:, 1])
        assert score == pytest.approx(expected)
    low, high = result["ensemble_score_interval"]
    assert low < result["ensemble_score"] < high
    assert result["ensemble_score"] != result["ensemble_accuracy"]


def test_a_mistyped_name_among_many_gets_the_closest_one(cli):
    names = [*(f"Party {letter}" for letter in "ABCDEFGHIJKLM"), "Société Générale"]
    shares = [f"--share={name}={rank}" for rank, name in enumerate(names, 1)]
    refused = cli("settle", *shares, "--pay", "Societe Generale=0")
    assert refused.code == 2 and "Did you mean 'Société Générale'?" in refused.err
