import numpy as np
import pandas as pd

from bbshare_core import read_predictions, settle
from bbshare_core.assurance.intervals import intervals
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.samples import sample_deal

INSURERS = SAMPLE_DATA / "insurers"


def test_the_first_sample_is_what_uploading_the_insurers_files_gives():
    uploaded = read_predictions(INSURERS)
    assert (uploaded.digest, uploaded.warnings) == (sample_deal().source.digest, ())
    assert (uploaded.probabilities.shape, uploaded.label_count) == ((4, 3_000, 2), 300)


def test_the_first_sample_is_valued_by_skill_and_the_papers_keep_their_method():
    methods = [sample_deal(key).terms.method.name for key in ("insurers", "digits", "mnist")]
    assert methods == ["skill", "learned", "learned"]


def test_the_insurers_shares_differ_and_the_largest_stands_out():
    deal = sample_deal()
    settlement = settle(deal.source, deal.terms)
    assert settlement.shares.argsort().tolist() == [3, 0, 2, 1]  # as with every label
    assert np.diff(np.sort(settlement.shares)).min() > 0.02
    assert intervals(settlement).top_chance[1] > 0.7


def test_the_features_are_those_of_the_insurers_cases():
    features = pd.read_csv(SAMPLE_DATA / "insurers_features.csv", dtype={"id": str})
    predictions = sample_deal().source
    assert tuple(features["id"]) == predictions.case_ids
    assert "label" not in features and features.notna().all(axis=None)
    risk = predictions.probabilities[predictions.parties.index("Anytown Mutual"), :, 1]
    assert np.corrcoef(risk, features["age_years"])[0, 1] > 0.3
