from concurrent.futures import ThreadPoolExecutor

from bbshare_core import settle
from bbshare_core.ui import warmup
from bbshare_core.valuation.generator import generate_predictions


def test_a_timer_that_fires_during_shutdown_does_nothing(monkeypatch):
    closed = ThreadPoolExecutor(1)
    closed.shutdown()
    monkeypatch.setattr(warmup, "BACKGROUND", closed)
    settlement = settle(generate_predictions(cases=50, seed=77))
    warmup.prepare(settlement)
    assert "accuracy" not in vars(settlement.contributions.ensemble)
