import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from bbshare_core import new_deal, typed_shares
from bbshare_core.errors import InputError
from bbshare_core.rates.assumptions import edited_prior, with_assumptions
from bbshare_core.rates.changes import AddTables, EditRates, RemoveTable, read_tables, setup_of
from bbshare_core.rates.presets import preset_study
from bbshare_core.rates.setup import RatesSetup
from bbshare_core.rates.tables import study_from_tables
from bbshare_core.storage.file_store import FileStore

V1 = Path(__file__).parents[1] / "rate_data" / "stored_v1" / "rates"
PLAIN = new_deal("d", typed_shares({"a": 1, "b": 1}))


def deal_with(**fields):
    text = json.dumps(json.loads((V1 / "setup.json").read_bytes()) | fields)
    return replace(PLAIN, attachments={"bbshare data rates": text})


def test_the_stored_example_opens():
    setup = setup_of(deal_with())
    tables = read_tables(FileStore(V1 / "tables"), setup.inputs.tables)
    rows = study_from_tables(tables, setup.inputs.columns)
    study = with_assumptions(rows, setup.inputs)
    assert study.standing.fisher.ravel() == pytest.approx([30 / 4 / 0.5**2, 71 / 4])
    assert study.notes == ("The prior is edited.", "Noise is declared for 'North' and 'South'.")
    assert study.prior.covariance.tolist() == [[4]]
    assert setup.targets_for(study.parties) == {"North": 60, "South": 40}
    assert (setup.total, setup.schedule.rounds, setup.inputs.generator.model) == (
        500,
        10,
        "logistic",
    )


def test_tables_are_added_once_numbered_when_names_repeat_and_removed(tmp_path):
    assert setup_of(PLAIN) == RatesSetup()
    store, files = FileStore(tmp_path), [("../x.csv", b"a,y\n1,2\n"), ("x.csv", b"a,y\n3,4\n")]
    deal = AddTables(store, files[:1]).apply(AddTables(store, files).apply(PLAIN))
    first, second = setup_of(deal).inputs.tables
    assert (second.name, setup_of(deal).inputs.columns.target) == ("x (2).csv", "y")
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted([first.digest, second.digest])
    assert setup_of(RemoveTable(store, first).apply(deal)).inputs.tables == (second,)


def test_a_table_keeps_its_stated_encoding(tmp_path):
    store, files = FileStore(tmp_path), [("x.csv", "Łódź,y\n1,2\n".encode("cp1250"))]
    tables = setup_of(AddTables(store, files, "cp1250").apply(PLAIN)).inputs.tables
    assert list(read_tables(store, tables)[0].frame.columns) == ["Łódź", "y"]


def test_an_edit_leaves_the_other_inputs_as_they_are_stored():
    before = setup_of(deal_with())
    after = setup_of(EditRates({"estimator": "scores", "total": 9}).apply(deal_with()))
    assert after == before.edited(total=9, inputs=before.inputs.edited(estimator="scores"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 99}, "a newer bbshare wrote it"),
        ({"inputs": {"tables": [{"name": "a", "digest": "../setup.json"}]}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_set_up_is_refused(change, message):
    with pytest.raises(InputError, match=message):
        setup_of(deal_with(**change))


def test_choices_made_for_other_parties_and_parameters_are_ignored():
    setup, farms = setup_of(deal_with()), preset_study("farms")
    assert setup.targets_for(farms.parties) is None
    assert (with_assumptions(farms, setup.inputs).standing.fisher == farms.standing.fisher).all()


@pytest.mark.parametrize(
    ("deviations", "correlations"), [([1, 0], np.eye(2)), ([1, 1], [[1, 1.2], [1.2, 1]])]
)
def test_an_edited_prior_must_be_positive_definite(deviations, correlations):
    with pytest.raises(InputError, match="positive definite"):
        edited_prior(("a", "b"), [0, 0], deviations, correlations)
