import numpy as np
import pytest

from bbshare_core.errors import InputError
from bbshare_core.rates.bayes import convergence, online
from bbshare_core.rates.bayes.convergence import simulate_convergence
from bbshare_core.rates.bayes.forecast import forecast_from
from bbshare_core.rates.bayes.online import Schedule, run_online
from bbshare_core.rates.generator import generate
from bbshare_core.rates.presets import FARMS, LENDERS
from tests.support.rates_example import FISHER, example, mean_spreads


def forecast_of(generator):
    study = generate(generator)
    return forecast_from(study.samples, study.prior)


def with_a_singular_party():
    return forecast_of(
        FARMS.edited(parties=[FARMS.parties[0].edited(design=(1, 1, 0)), FARMS.parties[1]])
    )


def test_the_solver_closes_the_gap_that_the_determinant_rule_leaves():
    forecast = example("linear", declared=False)
    assert forecast.fisher == pytest.approx(FISHER, abs=0.02)
    spreads = mean_spreads(forecast, "model")
    assert spreads["solver"] < 0.15
    assert spreads["determinant"] == pytest.approx(0.81, abs=0.08)
    assert spreads["equal"] == pytest.approx(0.81, abs=0.08)


def test_counts_only_grow_and_respect_the_cap_which_warns_when_too_small():
    forecast = example("mean", declared=False)
    assert not run_online(forecast, Schedule(rounds=3)).warnings
    run = run_online(forecast, Schedule(rounds=10, cap=15))
    added = np.diff(run.histories["solver"].counts, axis=0)
    assert (added.min() >= 0, added.max()) == (True, 15)
    assert "can never catch up: it needs about 30 rows" in run.warnings[0]


def test_with_singular_information_the_solver_uses_the_planning_game():
    run = run_online(with_a_singular_party(), Schedule(rounds=10, step=1, cap=500))
    assert "determinant rule has no answer" in run.warnings[0]
    assert (run.histories["determinant"].counts == run.histories["equal"].counts).all()
    assert run.histories["solver"].final_spread < run.histories["equal"].final_spread


@pytest.mark.parametrize(
    ("schedule", "cause"),
    [(Schedule(start=2), "Start with 3 or more"), (Schedule(step=70), "the minimum is 70")],
)
def test_a_bad_schedule_is_refused(schedule, cause):
    with pytest.raises(InputError, match=cause):
        run_online(example("mean", declared=True), schedule)


@pytest.mark.slow
@pytest.mark.parametrize("generator", [FARMS, LENDERS], ids=["linear", "logistic"])
def test_gaps_close_on_the_limit(generator):
    result = simulate_convergence(forecast_of(generator))
    errors = np.abs(result.gaps - result.reference).mean(axis=(0, 2))
    assert result.has_limit
    assert errors[-1] < 0.04 < 0.1 < errors[0]


def test_without_a_limit_gaps_follow_the_planning_game():
    result = simulate_convergence(with_a_singular_party())
    assert not result.has_limit
    assert result.reference[-1, 1] > result.reference[0, 1] + 1


def test_costly_simulations_are_shortened_with_a_warning(monkeypatch):
    forecast = forecast_of(LENDERS)
    monkeypatch.setattr(online, "WORK_LIMIT", 3e7)
    run = run_online(forecast, Schedule())
    assert "expected ones" in run.warnings[0]
    assert f"first {len(run.histories['solver'].counts) - 1} rounds" in run.warnings[1]
    monkeypatch.setattr(convergence, "WORK_LIMIT", 1e8)
    assert simulate_convergence(forecast).counts[-1] < 10_000
    monkeypatch.setattr(convergence, "WORK_LIMIT", 1)
    with pytest.raises(InputError, match="too long"):
        simulate_convergence(forecast)
