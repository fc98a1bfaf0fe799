"""The commands that take a table of features name its features, and say how they read it."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bbshare_core import open_deal, save_deal
from bbshare_core.datasets.labelled_table import TABLE_FILE, read_stored_table
from bbshare_core.retraining.own_gain import open_reward, own_inputs
from bbshare_core.tables.features import UserTable
from tests.support.add_on_deal import add_on_deal

INPUTS = Path(__file__).parents[1] / "importing" / "inputs"
NUMBERED = (
    INPUTS / "rates-rownumber-feature" / "table.csv",
    "--party-column=site",
    "--target=Exited",
)


def simulated(cli, folder, out, *options):
    table = "--dataset", INPUTS / folder / "patients.csv"
    columns = "--label-column=outcome", "--party-column=site"
    printed = cli("simulate", *table, *columns, "--epochs=1", "--out", out, *options, "--json").json
    return read_stored_table((out / TABLE_FILE).read_bytes()), printed


def test_letter_case_makes_no_new_class(cli, tmp_path):
    table, printed = simulated(cli, "table-label-case", tmp_path / "out")
    assert [name.lower() for name in table.classes] == ["healthy", "sick"]
    assert "In 'outcome', spellings were joined" in printed["warnings"][0]


def test_an_age_with_its_unit_is_one_number(cli, tmp_path):
    table, printed = simulated(cli, "table-units", tmp_path / "out", "--ignore=income")
    assert printed["features"] == ["age", "bmi", "smoker"]
    assert table.features.shape[1] == 4 and table.features[:2, 0].tolist() == [47, 54]


def test_letter_case_makes_no_new_party(cli):
    printed = cli("rates", INPUTS / "table-party-case" / "farms.csv", "--json").json
    assert [p["name"] for p in printed["parties"]] == ["Alder Farm", "Birch Farm", "Cedar Farm"]
    assert "'alder farm' as 'Alder Farm'" in printed["warnings"][0]


def test_a_row_number_is_left_out_of_the_rates(cli):
    printed = cli("rates", *NUMBERED, "--json").json
    assert [party["extra_rows"] for party in printed["parties"]] == [7, 0, 1]
    assert printed["warnings"] == ["Not used as features (a running number): 'RowNumber'."]


def test_the_features_of_the_rates_are_named_and_can_be_changed(cli):
    assert "Features: 'x1' and 'x2'." in cli("rates", *NUMBERED).out
    assert cli("rates", *NUMBERED, "--ignore=X1", "--json").json["features"] == ["x2"]
    chosen = cli("rates", *NUMBERED, "--feature=RowNumber", "--json").json
    assert chosen["features"] == ["RowNumber"]
    assert "no column 'x3'" in cli("rates", *NUMBERED, "--ignore=x3").err


def test_the_features_of_a_deal_are_named_and_can_be_changed(cli, tmp_path):
    deal, files = add_on_deal(labels=100), (tmp_path / "d.bbshare", tmp_path / "f.csv")
    save_deal(deal, files[0])
    values = deal.features.values
    frame = pd.DataFrame({"id": deal.source.case_ids, "příjem": values[:, 0], "b": values[:, 1]})
    frame.assign(line=range(len(frame))).to_csv(files[1], index=False, encoding="cp1250")
    party = open_deal(files[0]).source.parties[0]
    command = "retrain", files[0], "--party", party, "--features", files[1], "--json"
    assert "--features-encoding NAME" in cli(*command, "--features-encoding=utf-8").err
    printed = cli(*command, "--features-encoding=cp1250", "--ignore=b", "--keep=line").json
    assert printed["features"] == ["příjem", "line"]
    assert "--features" in cli("retrain", files[0], "--ignore=b").err


@pytest.fixture
def own_tables():
    """A party's tables, each of which spells things in its own way."""
    rows = np.arange(60)
    training = pd.DataFrame(
        {
            "line": rows + 1,
            "age": [f"{20 + row % 7} y" for row in rows],
            "ward": np.resize(["East", "West"], 60),
            "outcome": np.resize(["Žár", "none", "ŽÁR.", "?"], 60),
        }
    )
    cases = pd.DataFrame(
        {"ID": rows, "Age": 20 + rows % 7, "WARD": np.resize(["east", "West"], 60)}
    )
    reward = pd.DataFrame({"id": rows, "žár": "25%", "None": "75%"})
    return training, cases, reward


def test_a_partys_tables_are_read_as_one(own_tables):
    training, cases, reward = (UserTable("t.csv", frame) for frame in own_tables)
    inputs = own_inputs(training, "outcome", cases, reward, training)
    table = read_stored_table(inputs.files[TABLE_FILE])
    assert inputs.columns == ("age", "ward") and table.features.shape == (45 + 60 + 45, 3)
    assert table.labels[:3].tolist() == [0, 1, 0]
    notes = " ".join(inputs.notes)
    assert "'east' as 'East'" in notes and "15 rows with a blank" in notes and "'line'" in notes


def test_the_encoding_applies_to_a_reward_that_was_saved_again(cli, own_tables, tmp_path):
    files = [tmp_path / name for name in ("own.csv", "cases.csv", "reward.csv")]
    for frame, file in zip(own_tables, files, strict=True):
        frame.to_csv(file, index=False, encoding="cp852")
    printed = cli("gain", *files, "--encoding=cp852", "--seeds=1", "--ignore=age")
    assert "Features: 'ward'." in printed.out
    as_written = own_tables[2].to_csv(index=False).encode()
    assert "žár" in open_reward("reward.csv", as_written, "cp852").frame


def test_predictions_that_are_all_nan_are_refused_as_such(cli, tmp_path):
    frame = pd.DataFrame({"id": range(30), "a": 0.25, "b": 0.75})
    frame.assign(label=["a", "b"] * 15).to_csv(tmp_path / "before.csv", index=False)
    frame.assign(a=np.nan, b=np.nan).to_csv(tmp_path / "after.csv", index=False)
    outcome = cli("gain", "--before", tmp_path / "before.csv", "--after", tmp_path / "after.csv")
    assert "after.csv: every value in 'a' and 'b' is NaN or blank" in outcome.err


def test_a_gains_file_can_have_its_encoding_stated(cli, tmp_path):
    gains = tmp_path / "gains.csv"
    gains.write_bytes("party,rows,points\nŘíčany,100,2\nB,100,1\n".encode("cp852"))
    deal = "--share=Říčany=1", "--share=B=2", "--point-value=Říčany=5", "--point-value=B=5"
    assert cli("advise", *deal, "--gains", gains, "--gains-encoding=cp852").code == 0
