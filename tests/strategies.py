"""Random deals for property tests."""

import numpy as np
from hypothesis import strategies as st

from bbshare_core import Terms, make_predictions, settle, typed_shares

HOSTILE_NAMES = ["<b>x</b>", "**a**", "=1+1", "0", "2024-01", "../x", "東京"]

seeds = st.integers(0, 2**32 - 1)


@st.composite
def contributions(draw, most=7):
    """Small whole numbers make ties and zero shares common."""
    values = st.integers(0, 4) | st.floats(0.001, 10)
    shares = draw(st.lists(values, min_size=2, max_size=most).filter(any))
    return typed_shares({f"p{i}": s for i, s in enumerate(shares)}, draw(st.integers(1, 400)))


@st.composite
def settlements(draw, reinvesting=False):
    source = draw(contributions())
    price = draw(st.sampled_from([1, 7.77, 1_000, 123_456.78, 9e11]))
    currency = draw(st.sampled_from([None, "USD", "JPY", "BHD"]))
    caps = settle(source, Terms(price=price)).max_payments
    parts = st.sampled_from([0, 1]) | st.floats(0, 1)
    amounts = {
        name: float(cap * draw(parts)) for name, cap in zip(source.parties, caps, strict=True)
    }
    if reinvesting and draw(st.booleans()):
        scheme = draw(st.sampled_from(["fair", "baseline"]))
        return settle(source, Terms(None, price, currency, {}, amounts, True, scheme))
    return settle(source, Terms(None, price, currency, amounts))


def coarse_predictions(seed, parties=4, cases=12, classes=3):
    """Probabilities on a coarse grid, so that votes and sums often tie; some cases unlabelled."""
    rng = np.random.default_rng(seed)
    counts = rng.multinomial(1, np.ones(classes) / classes, (parties, cases))
    counts = counts * rng.choice([1, 2, 40], (parties, cases, 1)) + rng.integers(0, 3, counts.shape)
    labels = rng.integers(-1, classes, cases)
    labels[0] = 0
    return make_predictions(counts / counts.sum(axis=2, keepdims=True), labels)
