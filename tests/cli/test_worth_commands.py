"""`retrain` on predictions, `advise`, and `gain` on a party's own predictions."""

import csv
from dataclasses import replace

import pytest

from bbshare_core import save_deal
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.npz import write_npz
from tests.reference import reference
from tests.support.add_on_deal import NAMES, add_on_deal, features_csv

DEAL = add_on_deal(labels=200)
TYPED = "advise", "--share=A=2", "--share=B=1", "--cases=1000", "--point-value=B=10"


@pytest.fixture
def folder(tmp_path):
    """The features lie among the predictions."""
    (folder := tmp_path / "deal").mkdir()
    with (folder / "predictions.npz").open("wb") as file:
        write_npz(file, DEAL.source)
    (folder / "features.csv").write_bytes(features_csv(DEAL))
    return folder


def test_from_predictions_to_advice(cli, folder, tmp_path):
    gains, terms = tmp_path / "gains.csv", ("--method=skill", "--free=0.5")
    features = "--features", folder / "features.csv"
    found = cli(
        "retrain", folder, *features, *terms, "--measure=log-loss", "--save-gains", gains, "--json"
    ).json
    weak, strong = found["parties"]
    assert (found["measure"], found["model"], strong["reward_rows"]) == ("log-loss", "add-on", 200)
    assert weak["gain"] == pytest.approx(weak["score_before"] - weak["score_after"])
    assert 0 < weak["gain_low"] < weak["gain"] < weak["gain_high"]
    saved = list(csv.DictReader(gains.read_text().splitlines()))[: len(weak["curve"])]
    assert [float(line["points"]) for line in saved] == pytest.approx(
        [100 * p["gain"] for p in weak["curve"]]
    )

    values = f"--point-value={NAMES[0]}=100", f"--cost={NAMES[1]}=500"
    advice = cli(
        "advise", folder / "predictions.npz", "--gains", gains, *values, *terms, "--json"
    ).json
    assert advice["parties"][1]["surplus"] < 0
    assert min(party["surplus"] for party in advice["suggested"]["parties"]) > 0
    assert any("No point value" in warning for warning in advice["warnings"])


def test_a_deal_file_brings_its_features(cli, tmp_path):
    save_deal(DEAL, tmp_path / "deal.bbshare")
    assert "With an add-on" in cli("retrain", tmp_path / "deal.bbshare", "--party", NAMES[0]).out


def test_a_simulation_gains_a_curve_and_can_train_add_ons(cli):
    arguments = "retrain", SAMPLE_DATA / "digits", "--party=[0]", "--json"
    (real,) = cli(*arguments, "--seeds=1", "--measure=auc").json["parties"]
    by_rows = {point["rows"]: point for point in real["curve"]}
    assert by_rows[real["reward_rows"]]["gain"] == real["gain"] < by_rows[500]["gain"]
    assert real["accuracy_before"] < 0.2 < real["score_before"]
    (add_on,) = cli(*arguments, "--add-on").json["parties"]
    assert add_on["score_after"] == pytest.approx(real["accuracy_after"], abs=0.1)


def test_what_add_ons_cannot_do_is_refused(cli, folder, tmp_path):
    predictions, unlabelled = folder / "predictions.npz", tmp_path / "unlabelled.bbshare"
    (folder / "features.csv").write_bytes(features_csv(DEAL, skip=1))
    save_deal(replace(add_on_deal(labels=0), features=None), unlabelled)
    for arguments, words in [
        ((predictions, "--features", folder / "features.csv"), "lacks the ids of 1 of the 400"),
        ((predictions, "--sweep=alpha"), "only a simulation"),
        ((unlabelled, "--save-gains", tmp_path / "gains.csv"), "no case has a true label"),
        ((SAMPLE_DATA / "digits", "--features", folder / "features.csv"), "--add-on"),
    ]:
        refused = cli("retrain", *arguments)
        assert refused.code == 2 and words in refused.err


@pytest.mark.parametrize("case", reference("worth")["cases"], ids=lambda case: case["name"])
def test_advise_gives_the_reference_values(cli, tmp_path, case):
    gains, arguments = (
        tmp_path / "gains.csv",
        [f"--{key}={case[key]}" for key in ("cases", "price", "free")],
    )
    lines = [
        f"{party},{rows},{points}"
        for party, own in enumerate(case["gains"])
        for rows, points in own
    ]
    gains.write_text("\n".join(["party,rows,points", *lines]))
    for flag, key in (("share", "shares"), ("point-value", "point_values"), ("cost", "costs")):
        arguments += [f"--{flag}={party}={value}" for party, value in enumerate(case[key])]
    found = cli("advise", "--gains", gains, *arguments, "--json").json
    for key, wanted in (("best_payment", "best_payments"), ("surplus", "surpluses")):
        assert [party[key] for party in found["parties"]] == pytest.approx(case[wanted], abs=0.01)
    assert (found["suggested"] or {}).get("free") == (case["suggested"] or {}).get("free")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("party,rows,points\nNobody,100,2", "there is no party 'Nobody'"),
        ("party,rows,points\n", "no rows of data"),
        ("party,rows,gain\nB,100,2", "no column 'points'"),
        ("party,rows,points\nB,5000,2", "'5000' is not a possible number of rows"),
        ("party,rows,points\nB,100,2\nB,200,much", "'much' is not a gain"),
        ("party,rows,points\nB,100,2\nB,100,3", "two gains for 100 rows"),
    ],
)
def test_a_faulty_gains_file_is_refused(cli, tmp_path, text, words):
    (tmp_path / "gains.csv").write_text(text)
    refused = cli(*TYPED, "--gains", tmp_path / "gains.csv")
    assert refused.code == 2 and "gains.csv" in refused.err and words in refused.err


@pytest.mark.parametrize(
    ("wrong", "words"), [("--cost=C=1", "no party 'C'"), ("--cost=A=-1", "it is -1")]
)
def test_a_faulty_cost_is_refused(cli, tmp_path, wrong, words):
    (tmp_path / "gains.csv").write_text("Party;Rows;Points\nB;100;2,5")
    assert (
        cli(*TYPED, "--gains", tmp_path / "gains.csv", "--json").json["parties"][1]["surplus"] == 25
    )
    assert words in cli(*TYPED, "--gains", tmp_path / "gains.csv", wrong).err


def test_gain_needs_one_of_its_two_sets_of_inputs(cli):
    one, other = (
        SAMPLE_DATA / "insurers" / f"{name}.csv" for name in ("Tinytown Auto", "Bigcity Motor")
    )
    assert "incomplete" in cli("gain", "--before", one).err
    assert "Give the true labels" in cli("gain", "--before", one, "--after", other).err
