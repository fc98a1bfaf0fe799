"""Reading the shared cases' features."""

import io
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from bbshare_core import InputError, open_deal, read_predictions, save_deal
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.retraining.case_features import match_features
from bbshare_core.retraining.feature_table import FeatureTable
from bbshare_core.storage.samples import sample_deal
from bbshare_core.storage.versioned import parse_document
from bbshare_core.tables.features import open_user_table
from tests.support.add_on_deal import NAMES, add_on_deal, features_csv

DEAL = add_on_deal(labels=100)
VALUES, IDS = DEAL.features.values, DEAL.source.case_ids
FRAME = pd.DataFrame(VALUES).add_prefix("x")


def read(content, predictions=DEAL.source):
    if isinstance(content, pd.DataFrame):
        content = content.to_csv(index=False).encode()
    return match_features(open_user_table("file", content), predictions)


def saved(save):
    buffer = io.BytesIO()
    save(buffer)
    return buffer.getvalue()


@pytest.mark.parametrize(
    "content",
    [
        features_csv(DEAL),
        FRAME.assign(patient=IDS)[::-1],
        pd.concat([FRAME[:9].assign(ID="other"), FRAME.assign(ID=IDS)]),
        FRAME.set_axis(IDS)[::-1].to_csv(sep=";", decimal=",").encode(),
        saved(FRAME.assign(id=IDS)[::-1].to_parquet),
        saved(lambda file: np.savez(file, ids=IDS[::-1], features=VALUES[::-1])),
    ],
    ids=["reversed", "named key", "other cases", "unnamed index", "parquet", "npz"],
)
def test_rows_are_matched_by_id(content):
    features, _ = read(content)
    assert features.values == pytest.approx(VALUES) and features.case_ids == IDS


def test_an_array_without_ids_is_taken_in_order_and_says_so():
    features, notes = read(saved(lambda file: np.save(file, VALUES)))
    assert features.values == pytest.approx(VALUES) and "no ids" in notes[-1]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (features_csv(DEAL, skip=2), "lacks the ids of 2 of the 400 shared cases: 'c0' and 'c1'"),
        (pd.concat([FRAME.assign(id=IDS), FRAME[:1].assign(id="c7")]), "repeats the ids 'c7'"),
        (FRAME[1:], "no column of the cases' ids, and 399 rows for 400 cases"),
        (pd.DataFrame({"id": IDS}), "no column is left"),
        (pd.DataFrame(DEAL.source.probabilities[1]).add_prefix("p").assign(id=IDS), NAMES[1]),
    ],
    ids=["missing", "repeated", "short", "only ids", "predictions"],
)
def test_a_table_that_does_not_fit_is_refused(content, message):
    with pytest.raises(InputError, match=message):
        read(content)


def test_a_column_that_holds_the_label_is_left_out():
    names = np.array(["well", "ill", "dead"])[add_on_deal().source.labels]
    features, notes = read(FRAME.assign(id=IDS, status=names))
    assert features.values.shape == VALUES.shape and "true label): 'status'" in notes[0]


def test_features_are_saved_with_the_deal(tmp_path):
    save_deal(DEAL, tmp_path / "deal.bbshare")
    assert open_deal(tmp_path / "deal.bbshare").features.digest == DEAL.features.digest


def test_the_sample_holds_what_its_table_gives():
    content = (SAMPLE_DATA / "insurers_features.csv").read_bytes()
    features, _ = read(content, read_predictions(SAMPLE_DATA / "insurers"))
    deal = sample_deal("insurers")
    assert np.array_equal(deal.features.of(deal.source.case_ids), features.values)


@pytest.mark.parametrize("digits", [1, 6], ids=["read as categories", "left out"])
def test_a_note_names_the_text_that_keeps_a_column_from_being_numbers(digits):
    bounded = [f"<{x:.{digits}f}" if x < 0 else f"{x:.{digits}f}" for x in VALUES[:, 0]]
    stages = np.resize(["1", "2", "3a", "3b"], len(IDS))
    _, notes = read(FRAME.assign(id=IDS, balance=bounded, stage=stages))
    first = next(text for text in bounded if "<" in text)
    assert f"Not read as numbers, because of text such as '{first}': 'balance'." in notes


def test_a_label_is_found_however_it_is_spelled():
    labels = add_on_deal().source.labels
    names = np.array([["well", "ill", "dead"], ["Well", "ILL", "dead."]])[
        np.arange(400) % 2, labels
    ]
    names[:5] = "?"
    _, notes = read(FRAME.assign(id=IDS, status=names))
    assert "true label): 'status'" in notes[0]


def test_a_running_number_is_told_from_the_whole_table():
    rows = np.random.default_rng(0).permutation(20_000)
    others = pd.DataFrame({"id": [f"other {row}" for row in rows[400:]]})
    frame = pd.concat([FRAME.assign(id=IDS), others]).assign(line=rows)
    assert read(frame)[1] == ["Not used as features (a running number): 'line'."]


def test_a_stored_feature_table_of_version_1_opens():
    content = (Path(__file__).parent / "stored_v1" / "feature-table.json").read_bytes()
    table = parse_document(FeatureTable, content, "example")
    assert (table.columns, table.usual, table.encoding) == (("age",), ("age", "ward"), "cp1250")
