import numpy as np
import pytest

from bbshare_core.assurance.accuracy_game import (
    coalition_accuracies,
    sampled_values,
    second_opinion,
)
from bbshare_core.errors import InputError
from bbshare_core.shapley import coalitions
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.votes import hits, votes


@pytest.mark.parametrize("kind", ["smooth", "saturated", "votes"])
@pytest.mark.parametrize(("parties", "cases", "classes"), [(2, 1, 2), (5, 600, 2), (8, 90, 4)])
def test_coalition_accuracies_match_brute_force(parties, cases, classes, kind):
    generated = generate_predictions(parties, cases, classes, confidence=float(kind == "saturated"))
    tables = votes(generated.probabilities) if kind == "votes" else generated.probabilities
    expected = [
        hits(tables[members].mean(axis=0), generated.labels).mean()
        if members.any()
        else 1 / classes
        for members in coalitions(parties)
    ]
    np.testing.assert_allclose(coalition_accuracies(tables, generated.labels), expected, atol=1e-12)


def test_a_party_that_is_always_wrong_has_a_negative_value():
    right, wrong = [[0.9, 0.1], [0.1, 0.9], [0.5, 0.5]], [[0, 1], [1, 0], [1, 0]]
    opinion = second_opinion(make_predictions([right, wrong], [0, 1, -1]))
    # The coalitions' values: empty 0.5, the first party 1, the second 0, both 0.
    np.testing.assert_allclose(opinion.values, [0.25, -0.75])
    assert (opinion.orders, opinion.empty_value) == (None, 0.5)


def test_sampled_margins_cover_the_exact_values():
    generated = generate_predictions(10, 200, 4)
    values, margins = sampled_values(generated.probabilities, generated.labels, pairs=150)
    assert (np.abs(values - second_opinion(generated).values) <= margins).sum() >= 9
    assert 0 < margins.max() < 0.02


def test_many_parties_are_sampled_and_still_add_up():
    generated, steps = generate_predictions(19, 30, 3), []
    opinion = second_opinion(generated, steps.append)
    whole = hits(generated.probabilities.mean(axis=0), generated.labels).mean()
    assert opinion.orders
    assert opinion.values.sum() == pytest.approx(whole - 1 / 3)
    assert steps == sorted(steps)
    assert steps[-1] == 1


def test_the_second_opinion_needs_labels():
    with pytest.raises(InputError, match="label"):
        second_opinion(make_predictions(generate_predictions(cases=5).probabilities))
