import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from bbshare_core.assurance.gaming import rounded, sharpened
from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.simulation_folder import read_simulation_folder
from bbshare_core.valuation.ensemble import combine, weigh
from bbshare_core.valuation.generator import generate_predictions
from bbshare_core.valuation.methods.choice import Method, default_method
from bbshare_core.valuation.methods.learned import sampling
from bbshare_core.valuation.methods.learned.posterior import estimate_posterior
from bbshare_core.valuation.predictions import make_predictions
from bbshare_core.valuation.votes import hits, votes
from tests.reference import reference
from tests.support.labels import with_labels

LEARNED = Method("learned")


@pytest.fixture(scope="module")
def digits():
    return read_simulation_folder(SAMPLE_DATA / "digits").predictions


def unlabelled_accuracy(few, full, method=LEARNED):
    return hits(weigh(few, method).probabilities, full.labels)[~few.labelled].mean()


def assert_independent_of_order(probabilities, labels, seed):
    rng = np.random.default_rng(seed)
    parties, cases, classes = map(rng.permutation, probabilities.shape)
    moved = np.where(labels[cases] < 0, -1, np.argsort(classes)[labels[cases]])
    first = weigh(make_predictions(probabilities, labels), LEARNED)
    second = weigh(make_predictions(probabilities[np.ix_(parties, cases, classes)], moved), LEARNED)
    assert (first.weights >= 0).all()
    np.testing.assert_allclose(first.weights.sum(axis=0), 1)
    np.testing.assert_allclose(second.weights, first.weights[np.ix_(parties, cases)], atol=1e-7)
    assert second.accuracy == pytest.approx(first.accuracy, abs=1e-9)


def test_reference_weights():
    cases = reference("sharing")
    row = next(row for row in cases["ensembles"] if row["method"] == "learned")
    ensemble = combine(make_predictions(cases["probabilities"], cases["labels"]), LEARNED)
    np.testing.assert_allclose(ensemble.weights, row["weights"], atol=1e-8)
    np.testing.assert_allclose(ensemble.shares, row["shares"], atol=1e-8)


@pytest.mark.parametrize(
    ("classes", "labels", "name"),
    [(2, 19, "knowledge"), (2, 20, "learned"), (15, 29, "knowledge"), (15, 30, "learned")],
)
def test_learned_is_the_default_from_twenty_labels_and_two_per_class(classes, labels, name):
    few = with_labels(generate_predictions(cases=60, classes=classes), labels, 0)
    assert default_method(few).name == name


def test_learned_needs_only_numpy():
    script = (
        "import sys\n"
        "from bbshare_core.valuation.contributions import contributions_of\n"
        "from bbshare_core.valuation.generator import generate_predictions\n"
        "assert contributions_of(generate_predictions(cases=50)).ensemble.accuracy > 0.5\n"
        "assert not {'scipy', 'sklearn', 'pandas'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_few_labels_recover_specialists_and_their_shares(digits):
    few = with_labels(digits, 100, 0)
    assert unlabelled_accuracy(few, digits, Method("knowledge")) < 0.7
    assert unlabelled_accuracy(few, digits) > 0.9
    np.testing.assert_allclose(weigh(few, LEARNED).shares, weigh(digits, LEARNED).shares, atol=0.03)


@pytest.mark.parametrize("confidence", [0.05, 0.4])
def test_learned_is_as_accurate_as_average_on_weak_similar_models(confidence):
    full = generate_predictions(6, 1_000, 5, skill=0.25, specialisation=0, confidence=confidence)
    draws = [with_labels(full, 100, seed) for seed in range(3)]
    lead = [
        unlabelled_accuracy(few, full) - unlabelled_accuracy(few, full, Method("average"))
        for few in draws
    ]
    assert np.mean(lead) > -0.01


def test_the_ensemble_predicts_the_most_probable_class_of_the_posterior(digits):
    few = with_labels(digits, 50, 1)
    likeliest = estimate_posterior(few).probabilities.argmax(axis=1)
    voted_for = hits(few.probabilities, likeliest).any(axis=0) & ~few.labelled
    predicted = weigh(few, LEARNED).probabilities.argmax(axis=1)
    assert voted_for.sum() > 400
    assert (predicted == likeliest)[voted_for].all()


@pytest.mark.parametrize("trick", [sharpened, rounded])
def test_overconfidence_gains_little_under_learned_and_much_under_knowledge(trick):
    few = with_labels(generate_predictions(4, 1_000, 6), 100, 0)

    def best_gain(method):
        honest = weigh(few, method).shares
        return max(weigh(trick(few, p), method).shares[p] - honest[p] for p in range(4))

    assert best_gain(LEARNED) < 0.015
    assert best_gain(Method("knowledge")) > 0.1


def test_the_reported_accuracy_is_cross_validated():
    """On random labels, weights that use the labels score highly; cross-validated ones do not."""
    noise = generate_predictions(8, 400, 4, skill=0)
    ensemble = weigh(noise, LEARNED)
    assert hits(ensemble.probabilities, noise.labels).mean() > 0.85
    assert ensemble.accuracy == pytest.approx(0.25, abs=0.07)


def test_classes_without_a_label_are_still_predicted():
    full = generate_predictions(cases=800)
    few = make_predictions(full.probabilities, np.where(full.labels < 3, full.labels, -1))
    assert unlabelled_accuracy(few, full) > 0.75


@pytest.mark.parametrize("classes", [2, 6])
def test_labels_of_one_class_do_no_harm(classes):
    full = generate_predictions(cases=800, classes=classes)
    labels = np.where((full.labels == 0) & (np.arange(800) < 200), 0, -1)
    few = make_predictions(full.probabilities, labels)
    assert unlabelled_accuracy(few, full) > unlabelled_accuracy(few, full, Method("average")) - 0.02


def test_identical_parties_get_identical_weights(digits):
    few = with_labels(digits, 60, 0)
    weights = weigh(make_predictions(few.probabilities[[0, 1, 2, 2]], few.labels), LEARNED).weights
    np.testing.assert_allclose(weights[2], weights[3], atol=1e-12)


@given(
    st.integers(2, 4),
    st.integers(1, 40),
    st.integers(2, 5),
    st.sampled_from(["smooth", "coarse", "votes", "constant", "even"]),
    st.integers(0, 10**6),
)
def test_small_degenerate_deals_do_not_depend_on_order(parties, cases, classes, kind, seed):
    rng = np.random.default_rng(seed)
    smooth = rng.dirichlet(np.ones(classes), (parties, cases))
    probabilities = {
        "smooth": smooth,
        "coarse": rng.multinomial(4, smooth) / 4,
        "votes": votes(smooth),
        "constant": np.repeat(smooth[:, :1], cases, axis=1),
        "even": np.full(smooth.shape, 1 / classes),
    }[kind]
    labels = np.where(rng.random(cases) < 0.5, rng.integers(classes, size=cases), -1)
    labels[0] = 0
    assert_independent_of_order(probabilities, labels, seed)


@pytest.mark.parametrize("only_votes", [False, True])
@pytest.mark.parametrize("labels", [40, 400])
def test_a_deal_larger_than_the_fitting_sample(monkeypatch, digits, labels, only_votes):
    monkeypatch.setattr(sampling, "MAX_SAMPLE_CASES", 250)
    few = with_labels(digits, labels, 7 + only_votes)
    assert len(sampling.choose_sample(few).cases) == pytest.approx(250, abs=2)
    assert unlabelled_accuracy(few, digits) > 0.8
    assert_independent_of_order(
        votes(few.probabilities) if only_votes else few.probabilities, few.labels, 0
    )


def test_a_symmetric_deal_gives_its_parties_equal_shares():
    half = generate_predictions(2, 60, 3)
    probabilities = np.concatenate([half.probabilities, half.probabilities[::-1]], axis=1)
    labels = np.tile(np.where(np.arange(60) < 23, half.labels, -1), 2)
    np.testing.assert_allclose(weigh(make_predictions(probabilities, labels), LEARNED).shares, 0.5)
    assert_independent_of_order(probabilities, labels, 0)


def test_more_features_than_cases():
    few = with_labels(generate_predictions(12, 80, 30), 60, 0)
    assert_independent_of_order(few.probabilities, few.labels, 0)


def test_saved_deals_keep_their_shares():
    """A change of these numbers changes money in deals that people have saved."""
    few = with_labels(generate_predictions(3, 300, 4), 40, 0)
    np.testing.assert_allclose(
        weigh(few, LEARNED).shares, [0.27587084, 0.26982383, 0.45430533], atol=1e-7
    )
