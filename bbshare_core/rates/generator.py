"""Synthetic rows for a study.

A party's Fisher information in one row is diag(design²) / noise². The true parameters are drawn
from the prior, which is standard normal.
"""

from itertools import count, islice

import numpy as np

from bbshare_core.errors import InputError, check_range
from bbshare_core.rates.bayes.forecast import observe
from bbshare_core.rates.bayes.matrices import check_parameters, check_parties
from bbshare_core.rates.bayes.normal import standard_prior
from bbshare_core.rates.bayes.samples import Model, PartySample
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.setup import DataGenerator, GeneratedParty
from bbshare_core.valuation.predictions import checked_names

MAX_GENERATED_ROWS = 10_000  # per party
SMALLEST, LARGEST = 0.001, 1_000.0  # the range of noise and design


def generate(generator: DataGenerator) -> Study:
    """Return a study of random rows, drawn as `generator` describes."""
    check_generator(generator)
    model, k = generator.model, len(generator.parameters)
    root = np.random.default_rng(generator.seed)
    theta = root.normal(size=k)
    samples = []
    # Each party has its own random stream, so editing one does not change the others' rows.
    for party, rng in zip(generator.parties, root.spawn(len(generator.parties)), strict=True):
        design = np.array(party.design)
        noise = np.diag((party.noise / (design if model == "mean" else np.ones(1))) ** 2)
        x, y = observe(model, design * rng.normal(size=(party.rows, k)), noise, theta, rng)
        declared = noise if generator.noise_declared and model != "logistic" else None
        samples.append(PartySample(party.name, model, x, y, declared))
    return Study(generator.parameters, tuple(samples), standard_prior(k))


def check_generator(generator: DataGenerator) -> None:
    """Raise an `InputError` if a name, size or number in `generator` cannot be used."""
    parties, k = generator.parties, len(generator.parameters)
    check_parties(len(parties), "generator")
    check_parameters(k, "generator")
    checked_names((party.name for party in parties), len(parties), "party names")
    for party in parties:
        check_range(f"number of rows of '{party.name}'", party.rows, 1, MAX_GENERATED_ROWS)
        allows_zero = generator.model != "mean"  # in a regression, a feature may be constant
        numbers = [party.noise, *(value for value in party.design if value or not allows_zero)]
        if len(party.design) != k or not all(SMALLEST <= value <= LARGEST for value in numbers):
            raise InputError(
                f"party '{party.name}'",
                "its noise or its design is out of range.",
                f"Give numbers from {SMALLEST:g} to {LARGEST:,g}; only a regression's design may "
                "hold 0.",
            )


def resized(generator: DataGenerator, parties: int, parameters: int) -> DataGenerator:
    """Return the generator with parties and parameters dropped from the end, or defaults added."""
    kept = {party.name: party for party in generator.parties}
    members = []
    for name in _padded(tuple(kept), parties, "Party"):
        party = kept.get(name) or GeneratedParty(name=name, rows=100, noise=1, design=())
        members.append(party.edited(design=(party.design + (1.0,) * parameters)[:parameters]))
    names = _padded(generator.parameters, parameters, "Parameter")
    return generator.edited(parameters=names, parties=members)


def with_model(generator: DataGenerator, model: Model) -> DataGenerator:
    """Return the generator for another model, raising design values that it does not allow."""
    least = SMALLEST if model == "mean" else 0
    parties = [
        party.edited(design=[max(value, least) for value in party.design])
        for party in generator.parties
    ]
    return generator.edited(model=model, parties=parties)


def _padded(names: tuple[str, ...], length: int, word: str) -> tuple[str, ...]:
    fresh = (name for number in count(len(names) + 1) if (name := f"{word} {number}") not in names)
    return (*names[:length], *islice(fresh, max(length - len(names), 0)))
