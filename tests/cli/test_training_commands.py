import pytest

from bbshare_core.jobs import runner
from bbshare_core.paths import SAMPLE_DATA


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
    assert counts == [2, 1]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["--dataset", "imagenet"], "Choose from 'digits'"),
        (["--dataset", "absent.csv"], "no such file"),
        (["--dataset", "imagenet", "--owns", "1"], "Choose from 'digits'"),
        (["--split", "halves"], "Choose from 'classes'"),
        (["--split", "iid", "--owns", "1", "--owns", "2"], "Choose the split 'classes'"),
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
        ([tmp_path], "not a simulation"),
        ([SAMPLE_DATA / "digits", "--pay", "[0]=5"], "above its maximal payment"),
        ([SAMPLE_DATA / "digits", "--sweep", "price"], "Choose from"),
    ):
        outcome = cli("retrain", *arguments)
        assert outcome.code == 2
        assert words in outcome.err
