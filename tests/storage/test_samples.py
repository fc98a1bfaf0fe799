import numpy as np
import pandas as pd

from bbshare_core import read_predictions
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.samples import SAMPLES, sample_deal

INSURERS = SAMPLE_DATA / "insurers"


def test_the_first_sample_is_what_uploading_the_insurers_files_gives():
    uploaded = read_predictions(INSURERS)
    assert (uploaded.digest, uploaded.warnings) == (sample_deal().source.digest, ())
    assert (uploaded.probabilities.shape, uploaded.label_count) == ((4, 4_000, 2), 300)


def test_the_features_are_those_of_the_insurers_cases():
    features = pd.read_csv(SAMPLE_DATA / "insurers_features.csv", dtype={"id": str})
    predictions = sample_deal().source
    assert tuple(features["id"]) == predictions.case_ids
    assert "label" not in features and features.notna().all(axis=None)
    risk = predictions.probabilities[predictions.parties.index("Anytown Mutual"), :, 1]
    assert np.corrcoef(risk, features["age_years"])[0, 1] > 0.3
