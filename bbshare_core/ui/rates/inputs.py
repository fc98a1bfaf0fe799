"""The page's inputs, which are stored with the deal, and the cached results that follow."""

from functools import lru_cache

from bbshare_core.errors import InputError
from bbshare_core.rates.assumptions import with_assumptions
from bbshare_core.rates.bayes.convergence import Convergence, simulate_convergence
from bbshare_core.rates.bayes.forecast import forecast_from
from bbshare_core.rates.bayes.online import OnlineRun, Schedule, run_online
from bbshare_core.rates.bayes.plan import Plan, make_plan
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.changes import EditRates, read_tables
from bbshare_core.rates.generator import generate
from bbshare_core.rates.presets import LABORATORIES, preset_study
from bbshare_core.rates.setup import RatesInputs, RatesSetup
from bbshare_core.rates.tables import study_from_tables
from bbshare_core.ui import state


def change(**values: object) -> None:
    """Change fields of the stored `RatesSetup` or `RatesInputs`."""
    state.apply(EditRates(values))


@lru_cache(maxsize=16)
def _plain_study(inputs: RatesInputs) -> Study:
    """Return the study with the default prior and noise, without the user's assumptions."""
    if inputs.origin == "tables":
        return study_from_tables(read_tables(state.files(), inputs.tables), inputs.columns)
    if inputs.origin == "generator":
        return generate(inputs.generator or LABORATORIES)
    return preset_study(inputs.preset)


@lru_cache(maxsize=16)
def study_of(inputs: RatesInputs) -> Study:
    """Return the study that `inputs` define."""
    rows = _plain_study(inputs.edited(noise=(), prior=None, estimator="model"))
    return with_assumptions(rows, inputs)


def plan_of(setup: RatesSetup) -> Plan:
    """Return the plan for `setup`, or raise an `InputError` if there is none."""
    outcome = _plan(setup.inputs, setup.targets, setup.total)
    if isinstance(outcome, InputError):
        raise InputError(*outcome.args)
    return outcome


@lru_cache(maxsize=64)
def _plan(
    inputs: RatesInputs, targets: tuple[tuple[str, float], ...], total: int | None
) -> Plan | InputError:
    """Errors are cached too, because finding that targets are out of reach is the slowest case."""
    study = study_of(inputs)
    try:
        return make_plan(
            study.standing, RatesSetup(targets=targets).targets_for(study.parties), total
        )
    except InputError as error:
        return error


@lru_cache(maxsize=32)
def convergence_of(inputs: RatesInputs, seed: int) -> Convergence:
    """Return the simulation for the Convergence tab."""
    study = study_of(inputs)
    return simulate_convergence(forecast_from(study.samples, study.prior), seed)


@lru_cache(maxsize=32)
def online_of(inputs: RatesInputs, schedule: Schedule, seed: int) -> OnlineRun:
    """Return the simulation for the Round by round tab."""
    study = study_of(inputs)
    return run_online(forecast_from(study.samples, study.prior), schedule, study.estimator, seed)
