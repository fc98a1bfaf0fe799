from itertools import permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core import InputError, Method, make_predictions
from bbshare_core.shapley import coalitions, shapley_values
from bbshare_core.valuation.ensemble import combine, weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.scores import party_scores
from tests.reference import reference
from tests.strategies import coarse_predictions, seeds

CASES = reference("sharing")
METHODS = [
    *map(Method, ["average", "majority", "knowledge", "mwu", "optimal"]),
    Method("optimal", regulariser=0.05),
]


@pytest.mark.parametrize("case", CASES["ensembles"], ids=lambda case: case["method"])
def test_reference_weights_and_shares(case):
    predictions = make_predictions(CASES["probabilities"], CASES["labels"])
    ensemble = combine(predictions, Method(case["method"]))
    np.testing.assert_allclose(ensemble.weights, case["weights"], rtol=0, atol=1e-8)
    np.testing.assert_allclose(ensemble.shares, case["shares"], rtol=0, atol=1e-8)


@given(seeds)
def test_shapley_values_are_mean_marginal_contributions(seed):
    values = np.random.default_rng(seed).normal(size=16)
    orders = list(permutations(range(4)))
    expected = np.zeros(4)
    for order in orders:
        mask = 0
        for party in order:
            expected[party] += (values[mask | 1 << party] - values[mask]) / len(orders)
            mask |= 1 << party
    np.testing.assert_allclose(shapley_values(values), expected, atol=1e-12)


@given(seeds, st.sampled_from([*METHODS, Method("learned")]))
def test_shares_are_the_brute_force_shapley_values_of_the_ensemble_game(seed, method):
    ensemble = combine(coarse_predictions(seed), method)
    weighted = ensemble.weights[:, :, None] * ensemble.predictions.probabilities
    worth = [np.abs(weighted[members].sum(axis=0)).sum(axis=1).mean() for members in coalitions(4)]
    np.testing.assert_allclose(ensemble.shares, shapley_values(np.array(worth)), atol=1e-12)
    assert (ensemble.weights >= 0).all()
    np.testing.assert_allclose(ensemble.weights.sum(axis=0), 1)


@pytest.mark.parametrize("method", METHODS, ids=str)
@given(seed=seeds)
def test_no_weight_depends_on_the_order_of_parties_cases_or_classes(method, seed):
    given_ = coarse_predictions(seed)
    parties, cases, classes = map(np.random.default_rng(seed).permutation, (4, 12, 3))
    labels = np.where(given_.labelled, np.argsort(classes)[given_.labels], -1)[cases]
    shuffled = make_predictions(given_.probabilities[np.ix_(parties, cases, classes)], labels)
    expected = combine(given_, method).weights[np.ix_(parties, cases)]
    np.testing.assert_allclose(combine(shuffled, method).weights, expected, atol=1e-7)


@given(seeds, st.sampled_from([0.001, 0.05, 0.5, 5.0]))
def test_the_regulariser_treats_copies_alike_and_beats_every_equal_split(seed, strength):
    drawn = coarse_predictions(seed, parties=5)
    probabilities = drawn.probabilities.copy()
    probabilities[4] = probabilities[0]
    labels = np.abs(drawn.labels)
    found = combine(
        make_predictions(probabilities, labels), Method("optimal", regulariser=strength)
    )
    np.testing.assert_allclose(found.weights[0], found.weights[4], atol=1e-15)
    for case, label in enumerate(labels):
        rows = probabilities[:, case]
        exponents = np.round(2 - np.abs(rows[:, None] - rows).sum(axis=2), 12)

        def objective(beta, rows=rows, exponents=exponents, label=label):
            penalty = np.abs(beta[:, None] - beta) ** exponents
            return np.abs(np.eye(3)[label] - beta @ rows).sum() + strength * penalty.sum()

        for cut in rows[:, label]:
            top = rows[:, label] >= cut - 1e-12
            assert objective(found.weights[:, case]) <= objective(top / top.sum()) + 1e-9


def test_optimal_ignores_differences_within_its_tolerance():
    predictions = make_predictions([[[0.999, 0.001]], [[0.995, 0.005]]], [0])
    assert combine(predictions, Method("optimal")).shares.tolist() == [0.5, 0.5]
    assert combine(predictions, Method("optimal", tolerance=0)).shares.tolist() == [1, 0]


def test_optimal_gives_unlabelled_cases_the_mean_weights():
    predictions = make_predictions(CASES["probabilities"], [0, 1, -1, -1, -1, -1])
    np.testing.assert_allclose(
        combine(predictions, Method("optimal")).weights[:, 5], [0.25, 0.75, 0]
    )


def test_weights_do_not_depend_on_the_block_size(monkeypatch):
    predictions = coarse_predictions(1, cases=50)
    whole = weigh(predictions, Method("mwu")).weights
    monkeypatch.setattr("bbshare_core.valuation.methods.base.BLOCK_SIZE", 40)
    np.testing.assert_allclose(weigh(predictions, Method("mwu")).weights, whole)


def test_a_change_in_one_cell_is_not_served_from_the_cache():
    first = generate_predictions(cases=20_000)
    edited = first.probabilities.copy()
    edited[2, 12_345] = np.roll(edited[2, 12_345], 1)
    second = make_predictions(edited, first.labels)
    shares = [combine(predictions, Method("mwu")).shares for predictions in (first, second)]
    assert not np.array_equal(*shares)


def test_a_tied_vote_counts_in_part_towards_accuracy():
    scores = party_scores(make_predictions([[[0.5, 0.5, 0]], [[0, 1, 0]]], [0]))
    assert scores.accuracy.tolist() == [0.5, 0]
    assert np.isnan(scores.accuracy_by_class[:, 1:]).all()


def test_the_generators_settings_have_their_documented_effects():
    def scores(**settings):
        return party_scores(generate_predictions(3, 3_000, 3, **settings))

    assert scores(skill=0).accuracy == pytest.approx([1 / 3] * 3, abs=0.04)
    assert (scores(skill=0.9).accuracy > scores(skill=0.3).accuracy).all()
    assert np.diag(scores(skill=1, specialisation=1).accuracy_by_class).min() > 0.85
    assert scores(skill=1, specialisation=1).accuracy_by_class[0, 2] < 0.4
    assert scores(confidence=1).accuracy.tolist() == scores(confidence=0).accuracy.tolist()
    assert (scores(confidence=1).error < scores(confidence=0).error).all()
    assert generate_predictions(seed=1).digest == generate_predictions(seed=1).digest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"probabilities": [[[1, 0]]]}, "number of parties is 1"),
        ({"probabilities": [[1, 0], [0, 1]]}, "three dimensions"),
        ({"probabilities": [[[1, 0]], [[0, 1], [1, 0]]]}, "rectangular array"),
        ({"probabilities": [[[1, 0]], [[np.nan, 1]]]}, "party 'Party 2', case '0'"),
        ({"probabilities": [[[1, 0]], [[0.7, 0.7]]]}, "sum to 1.4"),
        ({"labels": [2]}, "no class has index 2"),
        ({"labels": [0.5]}, "no class has index 0.5"),
        ({"labels": ["cat"]}, "not numbers"),
        ({"parties": ["a", "a"]}, "repeated: 'a'"),
        ({"classes": ["a", " "]}, "number 2 is blank"),
    ],
)
def test_bad_predictions_are_refused(arguments, message):
    with pytest.raises(InputError, match=message):
        make_predictions(**{"probabilities": [[[1, 0]], [[0, 1]]], **arguments})
