import io
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from bbshare_core.datasets.labelled_table import TABLE_FILE, encode_table, read_stored_table
from bbshare_core.deal.deal import new_deal
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.reports.package import package_bytes
from bbshare_core.simulation.collaboration import make_collaboration
from bbshare_core.simulation.setup import Setup
from bbshare_core.tables.features import UserTable
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.predictions import make_predictions

CLASSES = ["=1+1", "01", "東京"]


def patients(rows, seed=0):
    """The class can be told from a number and a category. Each site lacks one class."""
    random = np.random.default_rng(seed)
    kind = random.integers(0, 3, rows)
    return pd.DataFrame(
        {
            "id": [f"p{seed}-{row}" for row in range(rows)],
            "dose": np.where(
                random.random(rows) < 0.05, np.nan, 1e4 * random.normal(kind == 0, 0.2)
            ),
            "ward": np.where(kind == 1, "east", random.choice(["west", "north"], rows)),
            "site": np.array(["A", "B", "C"])[(kind + random.integers(1, 3, rows)) % 3],
            "outcome": np.array(CLASSES)[kind],
        }
    )


def test_columns_become_features_and_guesses_are_stated():
    frame = patients(100).assign(
        age=["?", "old", *map(str, range(98))], note=[f"text {row}" for row in range(100)]
    )
    frame.loc[5, "outcome"] = None
    table, notes = encode_table(UserTable("t.csv", frame), "outcome", "site")
    assert table.features.shape == (99, 1 + 3 + 1)
    assert (table.classes, table.parties) == (
        tuple(sorted(CLASSES, key=lambda c: c == "01")),
        tuple("ABC"),
    )
    assert np.isnan(table.features[:2, -1]).all()
    assert notes == [
        "Left out: 1 row with a blank in 'outcome' and 'site'.",
        "Not used as features (named like an id): 'id'.",
        "Not used as features (free text): 'note'.",
        "In 'age', 1 text cell became blank.",
    ]


@pytest.mark.parametrize(
    ("rows", "arguments", "words"),
    [
        (100, ["missing"], "no column 'missing'"),
        (100, ["dose"], "different value"),
        (100, ["outcome", "outcome"], "both label and party"),
        (100, ["outcome", "site", ["dose", "ward"]], "no column is left"),
        (5, ["outcome"], "at least 20"),
    ],
)
def test_unusable_tables_are_refused(rows, arguments, words):
    with pytest.raises(InputError, match=words):
        encode_table(UserTable("t.csv", patients(rows)), *arguments)


def test_the_test_rows_do_not_affect_the_scaling():
    table, _ = encode_table(UserTable("t.csv", patients(200)), "outcome")
    setup = Setup("table", "iid")
    first = make_collaboration(setup, {TABLE_FILE: table.to_bytes()})
    table.features[first.rows.test, 0] = 1e9
    second = make_collaboration(setup, {TABLE_FILE: table.to_bytes()})
    shared = first.rows.shared
    assert np.array_equal(first.dataset.inputs[shared], second.dataset.inputs[shared])
    assert np.isfinite(second.dataset.inputs).all()


def test_a_stored_table_is_checked():
    table, _ = encode_table(UserTable("t.csv", patients(50)), "outcome")
    pickled = io.BytesIO()
    np.savez(pickled, names=np.array([{}]), features=0, labels=0, owners=0)
    for content in (
        table.to_bytes()[:200],
        pickled.getvalue(),
        replace(table, labels=table.labels + 5).to_bytes(),
        replace(table, features=table.features[:9]).to_bytes(),
    ):
        with pytest.raises(InputError, match="damaged"):
            read_stored_table(content)


def test_a_table_is_simulated_and_retrained_from_a_deal_file(cli, tmp_path):
    patients(400).to_csv(tmp_path / "t.csv", index=False)
    options = ["--dataset", tmp_path / "t.csv", "--party-column", "site", "--epochs", 30]
    made = cli("simulate", *options, "--out", tmp_path / "sim", "--json").json
    assert [party["name"] for party in made["parties"]] == ["A", "B", "C"]
    assert "taken to be 'outcome'" in made["warnings"][0]
    assert cli("settle", tmp_path / "sim", "--save", tmp_path / "d.bbshare").code == 0
    (tmp_path / "t.csv").unlink()
    for party in cli("retrain", tmp_path / "d.bbshare", "--seeds", 1, "--json").json["parties"]:
        assert party["accuracy_before"] < 0.8 < 0.9 < party["accuracy_after"]


@pytest.fixture
def party(tmp_path):
    """One party's files, with its package from a deal on the same cases."""
    own, cases = patients(200).query("site == 'A'"), patients(120, seed=1)
    truth = np.eye(3)[[CLASSES.index(name) for name in cases["outcome"]]]
    predictions = make_predictions([truth, truth], classes=CLASSES, case_ids=cases["id"])
    files = [tmp_path / name for name in ("own.csv", "cases.csv", "package.zip", "test.csv")]
    own.to_csv(files[0], index=False)
    cases.drop(columns="outcome").iloc[::-1].to_csv(files[1], index=False)
    files[2].write_bytes(package_bytes(new_deal("", predictions, Terms(Method("average"))), 0))
    patients(150, seed=2).to_csv(files[3], index=False)
    return files


def test_a_party_measures_its_own_gain(cli, party):
    *files, test = party
    options = ["--seeds", 1, "--ignore", "site", "--json"]
    (found,) = cli("gain", *files, "--test", test, *options).json["parties"]
    assert found["reward_rows"] == 120
    assert found["gain_low"] > 0.15
    assert found["accuracy_after"] > 0.9
    blind = cli("gain", *files, *options).json
    assert blind["parties"][0]["result"] != "better"
    assert any("cannot show a gain" in warning for warning in blind["warnings"])


@pytest.mark.parametrize(
    ("position", "damage", "words"),
    [
        (1, lambda frame: frame.iloc[3:], "lacks the rewarded cases"),
        (1, lambda frame: frame.drop(columns="dose"), "no column 'dose'"),
        (1, lambda frame: pd.concat([frame, frame]), "repeated"),
        (0, lambda frame: frame.assign(outcome="other"), "no class 'other'"),
    ],
)
def test_files_that_do_not_fit_are_refused(cli, party, position, damage, words):
    damage(pd.read_csv(party[position])).to_csv(party[position], index=False)
    outcome = cli("gain", *party[:3])
    assert outcome.code == 2
    assert words in outcome.err


def test_another_table_is_refused_as_a_reward(cli, party):
    assert "not probabilities" in cli("gain", *party[:2], party[3]).err
