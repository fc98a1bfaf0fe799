import pandas as pd
import pytest

from bbshare_core.jobs import runner
from bbshare_core.paths import SAMPLE_DATA
from tests.support.rare_table import RARE_CLASS, rare_table


def test_simulate_then_settle_then_retrain(cli, tmp_path, home):
    folder = tmp_path / "sim"
    owns = ["--owns", "0-1", "--owns", "2-9"]
    made = cli(
        "simulate", "--dataset", "digits", *owns, "--epochs", 8, "--seed", 3, "--out", folder
    )
    assert "[0-1]" in made.out
    terms = ["--method", "optimal", "--price", 100, "--pay", "[0-1]=20", "--json"]
    settled = cli("settle", folder, *terms).json["parties"]
    retrained = cli("retrain", folder, *terms, "--seeds", 2, "--alpha", 0.4).json["parties"]
    for before, after in zip(settled, retrained, strict=True):
        assert (after["name"], after["reward_rows"]) == (before["name"], before["reward_rows"])
        assert (after["alpha"], after["seeds"]) == (0.4, 2)
        assert after["accuracy_after"] > after["accuracy_before"]
    assert not list(home.rglob("*.npz"))


def test_an_interrupted_command_resumes(cli, monkeypatch):
    arguments = "retrain", SAMPLE_DATA / "digits", "--party", "[0]", "--seeds", 1
    counts, work = [], runner.LocalMachine.work

    def interrupted(machine, dataset, tasks):
        counts.append(len(tasks))
        for update in work(machine, dataset, tasks):
            yield update
            if update[1] and len(counts) == 1:
                raise KeyboardInterrupt

    monkeypatch.setattr(runner.LocalMachine, "work", interrupted)
    assert cli(*arguments).code != 0
    assert "The bound is vacuous" in cli(*arguments).out
    assert counts == [2, 1, 7]  # the last are the gain curve's models


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--dataset", "imagenet"], "Choose from 'digits'"),
        (["--dataset", "absent.csv"], "no such file"),
        (["--dataset", "imagenet", "--owns", "1"], "Choose from 'digits'"),
        (["--split", "halves"], "Choose from 'classes'"),
        (["--split", "iid", "--owns", "1", "--owns", "2"], "Choose the split 'classes'"),
        (["--measure", "f1"], "Choose from 'accuracy'"),
        (["--parties", 0], "from 2 to 100"),
        (["--cases", 5000], "Share fewer cases"),
        (["--label-column", "y"], "not a table"),
        (["--encoding", "cp1250"], "not a table"),
    ],
)
def test_simulate_refuses_bad_input(cli, tmp_path, arguments, words):
    outcome = cli("simulate", *arguments, "--out", tmp_path / "sim")
    assert outcome.code == 2
    assert words in outcome.err
    assert not (tmp_path / "sim").exists()


def test_simulate_keeps_other_predictions(cli, tmp_path):
    (tmp_path / "predictions.npz").write_bytes(b"mine")
    assert cli("simulate", "--out", tmp_path).code == 2
    assert (tmp_path / "predictions.npz").read_bytes() == b"mine"


def test_retrain_refuses_bad_input(cli, tmp_path):
    for arguments, words in (
        ([tmp_path], "it holds no prediction file"),
        ([SAMPLE_DATA / "digits", "--pay", "[0]=5"], "above its maximal payment"),
        ([SAMPLE_DATA / "digits", "--sweep", "price"], "Choose from"),
    ):
        outcome = cli("retrain", *arguments)
        assert outcome.code == 2
        assert words in outcome.err


def test_json_stays_in_accuracy_unless_a_measure_is_given(cli, tmp_path):
    rare_table().to_csv(tmp_path / "t.csv", index=False)
    table = "--dataset", tmp_path / "t.csv", "--party-column", "site", "--epochs", 15
    simulate = "simulate", *table, "--out", tmp_path / "sim"
    retrain = "retrain", tmp_path / "sim", "--method", "skill", "--party", "B", "--seeds", 1
    for options, name in (([], "accuracy"), (["--measure", "log-loss"], "log-loss")):
        made, retrained = (cli(*words, *options, "--json").json for words in (simulate, retrain))
        assert made["measure"] == retrained["measure"] == name
        assert made["base_rate_score"] == retrained["base_rate_score"]
        assert made["rarest_class"] == RARE_CLASS
        alone, party = made["parties"][1], retrained["parties"][0]
        assert party["accuracy_before"] == pytest.approx(alone["test_accuracy"], abs=0.01)
        assert party["score_before"] == pytest.approx(score := alone["test_score"], abs=0.01)
        assert (score == alone["test_accuracy"] > 0.8) if name == "accuracy" else (score < 0.4)
    assert "Test AUC" in cli(*simulate).out
    assert "With the reward, AUC goes from 0." in cli(*retrain).out


def test_a_deal_files_measure_is_printed_but_leaves_json_in_accuracy(cli, tmp_path):
    file = tmp_path / "deal.bbshare"
    cli("settle", SAMPLE_DATA / "digits", "--measure", "balanced-accuracy", "--save", file)
    arguments = "retrain", file, "--party", "[0]", "--seeds", 1
    assert "Balanced accuracy on 400 test rows" in cli(*arguments).out
    assert cli(*arguments, "--json").json["measure"] == "accuracy"


@pytest.fixture
def gain(tmp_path):
    """The command for a party that has seen no case of the rare class, up to its test table."""
    own, cases = rare_table(200).query("outcome == 'well'"), rare_table(200, seed=1)
    ill = (cases["outcome"] == RARE_CLASS).astype(float)
    reward = pd.DataFrame({RARE_CLASS: ill, "well": 1 - ill})
    files = [tmp_path / name for name in ("own.csv", "cases.csv", "reward.csv")]
    for frame, file in zip((own, cases.drop(columns="outcome"), reward), files, strict=True):
        frame.to_csv(file, index_label="id")
    return "gain", *files, "--seeds", 1


def test_gain_is_printed_in_auc_where_a_class_is_rare(cli, gain, tmp_path):
    rare_table(400, seed=2).to_csv(tmp_path / "test.csv", index=False)
    arguments = *gain, "--test", tmp_path / "test.csv"
    plain, auc = (cli(*arguments, *more, "--json").json for more in ([], ["--measure", "auc"]))
    assert (plain["measure"], auc["measure"]) == ("accuracy", "auc")
    assert plain["parties"][0]["gain"] < 0.1 < auc["parties"][0]["gain_low"]
    assert f"to {auc['parties'][0]['score_after']:.3f};" in cli(*arguments).out


def test_a_test_set_of_one_class_has_no_auc(cli, gain):
    refused = cli(*gain, "--measure", "auc")
    assert refused.code == 2
    assert "AUC needs two classes, and every test row is 'well'" in refused.err
    assert "These results are in accuracy, because AUC needs" in cli(*gain).err
