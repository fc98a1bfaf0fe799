import numpy as np
import pytest

from bbshare_core.assurance.copies import merged
from bbshare_core.assurance.flags import blind_spots, flags
from bbshare_core.errors import InputError
from bbshare_core.importing.api import read_predictions
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.votes import normalised, votes
from tests.support.labels import with_labels
from tests.support.rare_deals import (
    copies_of,
    joined_by,
    linear_models,
    mixed_models,
    rare_deal,
    without_model,
)

HONEST = generate_predictions(4, 1_500, 5, skill=0.5, specialisation=0, confidence=0.4)
FEW = with_labels(HONEST, 100, 0)
TABLE = HONEST.probabilities[1]
NOISE = np.random.default_rng(0).random(TABLE.shape)
RARE = rare_deal(mixed_models(), rate=0.08, signal=1.2, rows=500, seed=2)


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


@pytest.mark.parametrize("models", [linear_models, mixed_models])
@pytest.mark.parametrize(("rate", "signal"), [(0.03, 1.5), (0.08, 1.1)])
def test_honest_models_of_a_rare_class_raise_no_flag(models, rate, signal):
    deal = rare_deal(models(), rate, signal, rows=600, seed=3)
    for labels in (deal.cases, 150, 0):
        assert flags(with_labels(deal, labels, 0)) == ()


def test_a_model_that_never_votes_for_the_rare_class_is_not_constant():
    cautious = normalised(RARE.probabilities[0] * [1, 0.001], axis=1)
    assert cautious[:, 1].max() < 0.01
    for labels in (RARE.labels, None):
        assert flags_of([cautious, *RARE.probabilities[1:]], labels) == []


@pytest.mark.parametrize("disguise", [name for name in copies_of(TABLE) if name != "votes"])
def test_a_copy_is_found_where_a_class_is_rare(disguise):
    copy = copies_of(RARE.probabilities[0])[disguise]
    found = flags(joined_by(with_labels(RARE, 150, 0), copy))
    assert [flag.parties for flag in found if flag.kind == "copy"] == [("Party 1", "New")]


def test_a_party_that_is_always_sure_of_one_class_is_constant():
    sure = 0.9 * np.eye(5)[3] + 0.1 * HONEST.probabilities.mean(axis=0)
    assert ("constant", "Party 5") in flags_with_extra_party(sure)


@pytest.mark.parametrize(
    "name", ["crashes", "shirts", "page_blocks", "mnist_classes", "mnist_unequal"]
)
def test_the_practice_deals_raise_only_the_flags_that_are_planted(practice_deals, name):
    def found(predictions):
        kinds = ("copy", "constant", "chance")
        return [(flag.kind, *flag.parties) for flag in flags(predictions) if flag.kind in kinds]

    deal = read_predictions(practice_deals / name / "predictions.npz")
    copies, no_model = copies_of(deal.probabilities[0]), without_model(base_rates(deal), deal.cases)
    for honest in (deal, with_labels(deal, 150, 0)):
        assert found(honest) == []
        copy = copies["sharpened and jittered"]
        assert found(joined_by(honest, copy)) == [("copy", honest.parties[0], "New")]
        assert found(joined_by(honest, no_model["commonest class"])) == [("constant", "New")]
        assert found(joined_by(honest, no_model["noise"])) == [("chance", "New")]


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


def test_the_labels_sent_as_predictions_are_a_leak_unless_the_task_is_easy():
    exact = np.eye(5)[HONEST.labels]
    assert ("leak", "Party 2") in flags_of([TABLE, exact], HONEST.labels)
    assert ("leak", "Party 2") not in flags_of([0.9 * exact + 0.02, exact], HONEST.labels)
