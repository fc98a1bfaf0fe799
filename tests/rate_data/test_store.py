import json
from pathlib import Path

import numpy as np
import pytest

from bbshare_core.errors import InputError
from bbshare_core.rates.assumptions import edited_prior, with_assumptions
from bbshare_core.rates.cells import open_table
from bbshare_core.rates.presets import preset_study
from bbshare_core.rates.setup import Inputs, Setup
from bbshare_core.rates.store import RatesStore, stored_table
from bbshare_core.rates.tables import study_from_tables

EXAMPLE = RatesStore(Path(__file__).parent / "stored_v1")


def test_the_stored_example_opens():
    setup = EXAMPLE.load()
    (table,) = setup.inputs.tables
    rows = study_from_tables([open_table(table.name, EXAMPLE.content(table))], setup.inputs.columns)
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


def test_a_set_up_comes_back_and_tables_no_longer_named_are_swept(tmp_path):
    store = RatesStore(tmp_path)
    assert store.load() == Setup()
    store.save(EXAMPLE.load(), EXAMPLE.contents(EXAMPLE.load()))
    assert store.load() == EXAMPLE.load()
    store.save(Setup(inputs=Inputs(tables=(stored_table("../x.csv", b"x"),))), [b"x"])
    assert [path.read_bytes() for path in (tmp_path / "rates" / "tables").iterdir()] == [b"x"]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2}, "a newer bbshare wrote it"),
        ({"inputs": {"tables": [{"name": "a", "digest": "../setup.json"}]}}, "damaged"),
    ],
)
def test_a_newer_or_damaged_set_up_is_refused(tmp_path, change, message):
    RatesStore(tmp_path).save(Setup())
    path = tmp_path / "rates" / "setup.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | change))
    with pytest.raises(InputError, match=message):
        RatesStore(tmp_path).load()


def test_choices_made_for_other_parties_and_parameters_are_ignored():
    setup, farms = EXAMPLE.load(), preset_study("farms")
    assert setup.targets_for(farms.parties) is None
    assert (with_assumptions(farms, setup.inputs).standing.fisher == farms.standing.fisher).all()


@pytest.mark.parametrize(
    ("deviations", "correlations"), [([1, 0], np.eye(2)), ([1, 1], [[1, 1.2], [1.2, 1]])]
)
def test_an_edited_prior_must_be_positive_definite(deviations, correlations):
    with pytest.raises(InputError, match="positive definite"):
        edited_prior(("a", "b"), [0, 0], deviations, correlations)
