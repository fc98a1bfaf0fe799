"""Rounding errors must not look like payments."""

import numpy as np

from bbshare_core import Terms, settle, typed_shares


def test_reinvesting_without_money_shows_no_payment():
    for shares in np.random.default_rng(0).dirichlet(np.ones(4), 50):
        source = typed_shares(dict(zip("abcd", shares, strict=True)))
        assert not settle(source, Terms(reinvest=True)).payments.any()
