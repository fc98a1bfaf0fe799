"""Which parties show no skill, where one class is rare and where parties specialise."""

import numpy as np
import pytest

from bbshare_core.importing.api import read_predictions
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.valuation.measures import base_rates
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.signal import parties_without_skill
from tests.support.labels import with_labels
from tests.support.rare_deals import joined_by, mixed_models, rare_deal, without_model

WEAK = rare_deal(mixed_models(), rate=0.08, signal=1.0, rows=500, seed=1)
NO_MODEL = without_model(base_rates(WEAK), WEAK.cases)


@pytest.mark.parametrize("labels", [WEAK.cases, 150, 30, 0])
def test_weak_models_of_a_rare_class_have_skill(labels):
    assert (WEAK.probabilities[..., 1] > 0.5).mean() < 0.03  # they hardly ever vote for it
    for seed in range(5):
        assert parties_without_skill(with_labels(WEAK, labels, seed)) == ()


@pytest.mark.parametrize("labels", [WEAK.cases, 150, 0])
@pytest.mark.parametrize("kind", NO_MODEL)
def test_a_party_without_a_model_has_none(kind, labels):
    assert parties_without_skill(joined_by(with_labels(WEAK, labels, 0), NO_MODEL[kind])) == (5,)


def test_only_labels_show_that_inverted_scores_have_none():
    inverted = WEAK.probabilities[0, :, ::-1]
    assert parties_without_skill(joined_by(WEAK, inverted)) == (5,)
    assert parties_without_skill(joined_by(with_labels(WEAK, 0, 0), inverted)) == ()


def test_of_two_unrelated_parties_only_labels_tell_which_has_none():
    pair = make_predictions([WEAK.probabilities[0], NO_MODEL["noise"]], WEAK.labels)
    assert parties_without_skill(pair) == (1,)
    assert parties_without_skill(with_labels(pair, 0, 0)) == ()


@pytest.mark.parametrize("labels", [500, 30, 0])
def test_specialists_that_never_agree_have_skill(labels):
    digits = read_predictions(SAMPLE_DATA / "digits")
    specialists = make_predictions(digits.probabilities[1:], digits.labels)
    assert parties_without_skill(with_labels(specialists, labels, 0)) == ()


def test_the_order_of_parties_and_classes_changes_nothing():
    deal = joined_by(with_labels(WEAK, 150, 0), NO_MODEL["noise"])
    labels = np.where(deal.labelled, 1 - deal.labels, -1)
    assert parties_without_skill(make_predictions(deal.probabilities[::-1, :, ::-1], labels)) == (
        0,
    )
