"""When the audit recommends `skill`, and when it advises leaving it."""

from dataclasses import replace

import numpy as np
import pytest

from bbshare_core.assurance.breakdown import ensembles_by_method
from bbshare_core.assurance.recommendation import recommend
from bbshare_core.progress import ignore_progress
from bbshare_core.valuation.ensemble import combine
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.measures import ACCURACY, AUC
from bbshare_core.valuation.methods.choice import Method
from bbshare_core.valuation.methods.registry import METHODS
from bbshare_core.valuation.predictions import make_predictions
from tests.support.labels import with_labels
from tests.support.rare_deals import joined_by, linear_models, rare_deal

BALANCED = generate_predictions(3, 400, 3)
RARE = rare_deal(linear_models(), rate=0.08, signal=1.5, rows=400, seed=0, cases=800)


def advice(predictions, method, measure=ACCURACY, skill_gain=0.0, spoil_skill=False):
    current = combine(predictions, Method(method))
    ensembles = [
        replace(each, probabilities=each.probabilities[::-1])
        if spoil_skill and each.method.name == "skill"
        else each
        for each in ensembles_by_method(current, ignore_progress)
    ]
    return recommend(
        current, ensembles, dict.fromkeys(METHODS, 0.0) | {"skill": skill_gain}, measure
    )


def test_a_rare_class_or_a_party_without_skill_calls_for_skill():
    assert advice(BALANCED, "learned").method == "learned"
    rare = advice(RARE, "learned", AUC)
    assert rare.method == "skill" and "of class '0'" in rare.sentence
    constant = advice(joined_by(BALANCED, np.full((400, 3), 1 / 3)), "learned")
    assert constant.method == "skill" and "'New' show no skill" in constant.sentence


def test_without_the_labels_for_skill_the_advice_says_what_it_needs():
    unlabelled = advice(with_labels(RARE, 0, 0), "knowledge", AUC)
    assert unlabelled.method != "skill" and "it needs at least 20 labels" in unlabelled.sentence
    negatives = make_predictions(RARE.probabilities, np.where(RARE.labels == 0, 0, -1))
    assert "labels of at least two classes" in advice(negatives, "learned", AUC).sentence


@pytest.mark.parametrize(
    ("fault", "method", "words"),
    [
        ({}, "skill", "Keep 'skill'"),
        ({"skill_gain": 0.02}, "skill", "up to 2.0 points"),
        ({"skill_gain": 0.1}, "learned", "up to 10.0 points of share under 'skill'"),
        ({"spoil_skill": True}, "learned", "the ensemble's accuracy is"),
    ],
)
def test_a_deal_keeps_skill_unless_there_is_good_cause(fault, method, words):
    given = advice(BALANCED, "skill", **fault)
    assert given.method == method and words in given.sentence


def test_where_a_class_is_rare_a_worse_score_is_stated_but_skill_stays():
    given = advice(RARE, "skill", AUC, spoil_skill=True)
    assert given.method == "skill" and "The cost is that the ensemble's AUC" in given.sentence
