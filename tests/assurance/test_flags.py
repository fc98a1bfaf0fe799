import numpy as np
import pytest

from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import blind_spots, flags
from bbshare_core.errors import InputError
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.votes import normalised, votes
from tests.support.labels import with_labels

HONEST = generate_predictions(4, 1_500, 5, skill=0.5, specialisation=0, confidence=0.4)
FEW = with_labels(HONEST, 100, 0)
TABLE = HONEST.probabilities[1]
NOISE = np.random.default_rng(0).random(TABLE.shape)


def flags_of(probabilities, labels):
    return [(flag.kind, *flag.parties) for flag in flags(make_predictions(probabilities, labels))]


def flags_with_extra_party(table, labels=FEW.labels):
    return flags_of([*HONEST.probabilities, table], labels)


@pytest.mark.parametrize("labels", [HONEST.labels, FEW.labels, None])
def test_honest_files_raise_no_flag(labels):
    assert flags_of(HONEST.probabilities, labels) == []


@pytest.mark.parametrize("confidence", [0.1, 0.9])
def test_models_that_agree_because_they_are_right_are_not_copies(confidence):
    good = generate_predictions(8, 1_500, 2, skill=1, specialisation=0, confidence=confidence)
    assert flags_of(good.probabilities[-3:], good.labels) == []


@pytest.mark.parametrize("labels", [FEW.labels, None])
@pytest.mark.parametrize(
    "copy",
    [TABLE, normalised(TABLE + 0.01 * NOISE, 1), normalised(TABLE**3, 1), votes(TABLE)],
    ids=["exact", "jittered", "sharpened", "rounded"],
)
def test_a_copy_is_found_even_if_it_was_altered(copy, labels):
    copies = [flag for flag in flags_with_extra_party(copy, labels) if flag[0] == "copy"]
    assert copies == [("copy", "Party 2", "Party 5")]


@pytest.mark.parametrize("row", [[0.2] * 5, [0.1, 0.3, 0.2, 0.2, 0.2]])
def test_a_constant_is_flagged_once(row):
    assert flags_with_extra_party(np.tile(row, (HONEST.cases, 1))) == [("constant", "Party 5")]


@pytest.mark.parametrize("labels", [HONEST.labels, FEW.labels, None])
def test_noise_is_at_chance_level(labels):
    assert flags_with_extra_party(normalised(NOISE, 1), labels) == [("chance", "Party 5")]


def test_rounding_shows_as_overconfidence():
    tables = [votes(HONEST.probabilities[0]), *HONEST.probabilities[1:]]
    assert flags_of(tables, HONEST.labels) == [("overconfident", "Party 1")]


def test_a_party_that_saw_the_labels_is_flagged():
    tables, known = HONEST.probabilities.copy(), np.flatnonzero(FEW.labelled)
    shifts = FEW.labels[known] - tables[0, known].argmax(axis=1)
    tables[0, known] = [
        np.roll(row, shift) for row, shift in zip(tables[0, known], shifts, strict=True)
    ]
    assert flags_of(tables, FEW.labels) == [("leak", "Party 1")]


def test_labelling_only_easy_cases_raises_no_flag():
    easiest = np.argsort(HONEST.probabilities.mean(axis=0).max(axis=1))[-100:]
    labels = np.full(HONEST.cases, -1)
    labels[easiest] = HONEST.labels[easiest]
    assert flags_of(HONEST.probabilities, labels) == []


def test_checks_that_cannot_be_made_are_named():
    assert blind_spots(FEW) == []
    assert "unlabelled" in blind_spots(HONEST)[0]
    assert "20 labels" in blind_spots(make_predictions(HONEST.probabilities))[0]


def test_merging_keeps_the_position_and_averages_the_predictions():
    fewer, name = merged(FEW, ["Party 2", "Party 4"])
    assert (
        fewer.parties == ("Party 1", name, "Party 3") == ("Party 1", "Party 2 + Party 4", "Party 3")
    )
    np.testing.assert_allclose(fewer.probabilities[1], FEW.probabilities[[1, 3]].mean(axis=0))
    assert (fewer.labels == FEW.labels).all()
    with pytest.raises(InputError, match="one party"):
        merged(FEW, FEW.parties)
