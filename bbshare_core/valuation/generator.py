"""Synthetic predictions, for trying out a deal before any real files exist."""

from collections.abc import Sequence

import numpy as np

from bbshare_core.arrays import MAX_SEED, Floats, Ints, read_only
from bbshare_core.errors import InputError, check_range, counted
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import (
    UNLABELLED,
    Predictions,
    check_size,
    default_party_names,
    make_predictions,
)
from bbshare_core.valuation.votes import softmax

MIN_BASE_RATE = 0.001
_SIGNAL = 5.0  # the true class's lead at skill 1, in standard deviations of the noise
_CALIBRATED = 0.6  # the confidence at which, given a base rate, the probabilities are true
_FEATURES = (12, 40)  # the range of their number
_FEATURE_NOISE = 0.5


def generate_predictions(
    parties: int = 5,
    cases: int = 2_000,
    classes: int = 6,
    skill: float | Sequence[float] = 0.6,
    specialisation: float = 0.6,
    confidence: float = 0.6,
    seed: int = 0,
    *,
    base_rate: float | None = None,
    labels: int | None = None,
) -> Predictions:
    """Return labelled synthetic predictions from parties of unequal skill.

    Three settings run from 0 to 1. `skill` sets how often a party is right, where 0 is chance
    level. Give one number per party, or only the best party's: the weakest then has half of it.
    `specialisation` reduces a party's skill outside its own range of classes. `confidence`
    sharpens the probabilities without changing any vote.

    `base_rate` is each case's chance of being of the last class; the other classes share the rest
    equally. With it, the parties behave like models of a rare outcome: they allow for the base
    rate, share half of their noise, and are calibrated at the default `confidence`. Without it,
    all classes are equally common and the parties err independently.

    Only `labels` cases, picked at random, keep their label; by default, all do.
    """
    check_size(parties, cases, classes, "generator")
    check_range("seed", seed, 0, MAX_SEED)
    check_range("specialisation", specialisation, 0, 1)
    check_range("confidence", confidence, 0, 1)
    check_range("base rate", base_rate, MIN_BASE_RATE, 1 - MIN_BASE_RATE)
    check_range("labelled cases", labels, 0, cases)
    leads = _leads(parties, classes, skill, specialisation)
    rng = np.random.default_rng(seed)
    if base_rate is None:
        truth, values = _with_even_classes(rng, cases, leads, confidence)
    else:
        truth, values = _with_base_rate(rng, cases, leads, confidence, base_rate)
    if labels is not None:
        truth[rng.permutation(cases)[labels:]] = UNLABELLED
    return make_predictions(values, truth)


def generate_features(predictions: Predictions, seed: int = 0) -> Features:
    """Return made-up features of generated cases: noisy mixtures of the parties' evidence."""
    rng, classes = np.random.default_rng([seed, 1]), len(predictions.classes)
    evidence = np.zeros((predictions.cases, classes))
    for table in predictions.probabilities:
        logs = np.log(np.maximum(table, 1e-12))
        evidence += logs - logs.mean(axis=1, keepdims=True)
    count = int(np.clip(2 * classes, *_FEATURES))
    mixed = (evidence - evidence.mean(axis=0)) @ rng.standard_normal((classes, count))
    values = mixed / (mixed.std() or 1) + _FEATURE_NOISE * rng.standard_normal(mixed.shape)
    return Features(
        "generated features", read_only(values.astype(np.float32)), predictions.case_ids
    )


def _leads(
    parties: int, classes: int, skill: float | Sequence[float], specialisation: float
) -> Floats:
    """Return how far each class stands out to each party when it is true: (parties, classes)."""
    if isinstance(skill, Sequence | np.ndarray):
        if len(skill) != parties:
            cause = f"it has {counted(len(skill), 'number')} for {parties} parties."
            raise InputError("each party's skill", cause, "Give one number per party.")
        for name, own in zip(default_party_names(parties), skill, strict=True):
            check_range(f"skill of {name}", own, 0, 1)
        strengths = _SIGNAL * np.array(skill, dtype=np.float64)
    else:
        check_range("skill", skill, 0, 1)
        strengths = _SIGNAL * skill * np.linspace(0.5, 1, parties)
    familiarity = np.full((parties, classes), 1.0 - specialisation)
    for party in range(parties):
        first = party * classes // parties
        familiarity[party, first : max(first + 1, (party + 1) * classes // parties)] = 1
    by_class: Floats = strengths[:, None] * familiarity
    return by_class


def _with_even_classes(
    rng: np.random.Generator, cases: int, leads: Floats, confidence: float
) -> tuple[Ints, Floats]:
    """Return the true classes, and probabilities from each party's own noisy evidence."""
    parties, classes = leads.shape
    truth = rng.integers(classes, size=cases)
    values = rng.standard_normal((parties, cases, classes))
    for table, lead in zip(values, leads, strict=True):
        table[np.arange(cases), truth] += lead[truth]
        table[:] = softmax((table - table.max(axis=1, keepdims=True)) * 0.3 * 30**confidence)
    return truth, values


def _with_base_rate(
    rng: np.random.Generator, cases: int, leads: Floats, confidence: float, base_rate: float
) -> tuple[Ints, Floats]:
    """Return the true classes, and the probabilities that Bayes' rule gives from noisy evidence."""
    parties, classes = leads.shape
    rates = np.append(np.full(classes - 1, (1 - base_rate) / (classes - 1)), base_rate)
    truth = rng.choice(classes, size=cases, p=rates)
    shared = rng.standard_normal((cases, classes))
    values = rng.standard_normal((parties, cases, classes))
    # Fewer classes are told apart with less of a lead: unscaled, two would be all but separable.
    for table, lead in zip(values, leads * 0.6 * np.sqrt(np.log(classes)), strict=True):
        evidence = (table + shared) / np.sqrt(2)
        evidence[np.arange(cases), truth] += lead[truth]
        logits = np.log(rates) + lead * (evidence - lead / 2)
        logits -= logits.max(axis=1, keepdims=True)
        table[:] = softmax(logits * 30 ** (confidence - _CALIBRATED))
    return truth, values
