"""The page's inputs, which live on disk beside the deal, and the cached results that follow."""

from collections.abc import Iterable
from functools import lru_cache
from threading import Lock

from cachetools import LRUCache, cached

from bbshare_core.errors import InputError
from bbshare_core.rates.assumptions import with_assumptions
from bbshare_core.rates.bayes.convergence import Convergence, simulate_convergence
from bbshare_core.rates.bayes.forecast import forecast_from
from bbshare_core.rates.bayes.online import Online, Schedule, run_online
from bbshare_core.rates.bayes.plan import Plan, make_plan
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.cells import Table, aligned, open_table
from bbshare_core.rates.generator import generate
from bbshare_core.rates.presets import LABORATORIES, preset_study
from bbshare_core.rates.setup import Inputs, Setup, StoredTable
from bbshare_core.rates.store import RatesStore
from bbshare_core.rates.tables import study_from_tables
from bbshare_core.ui import state


def store() -> RatesStore:
    return RatesStore(state.workspace().folder(state.current_draft().id))


def change(**changes: object) -> None:
    """Change fields of the stored set-up."""
    store().save(store().load().edited(**changes))


def change_inputs(new_tables: Iterable[bytes] = (), **changes: object) -> None:
    setup = store().load()
    store().save(setup.edited(inputs=setup.inputs.edited(**changes)), new_tables)


@cached(LRUCache[object, Table](24), key=lambda table, content=None: table, lock=Lock())
def table_of(table: StoredTable, content: bytes | None = None) -> Table:
    """`content` is for a table that is not yet stored."""
    return open_table(table.name, store().content(table) if content is None else content)


def tables_of(tables: Iterable[StoredTable]) -> list[Table]:
    return aligned([table_of(table) for table in tables])


@lru_cache(maxsize=16)
def _plain_study(inputs: Inputs) -> Study:
    """The rows under the default prior, before any assumption of the user's."""
    if inputs.origin == "tables":
        return study_from_tables(tables_of(inputs.tables), inputs.columns)
    if inputs.origin == "generator":
        return generate(inputs.generator or LABORATORIES)
    return preset_study(inputs.preset)


@lru_cache(maxsize=16)
def study_of(inputs: Inputs) -> Study:
    rows = _plain_study(inputs.edited(noise=(), prior=None, estimator="model"))
    return with_assumptions(rows, inputs)


def plan_of(setup: Setup) -> Plan:
    outcome = _plan(setup.inputs, setup.targets, setup.total)
    if isinstance(outcome, InputError):
        raise InputError(*outcome.args)
    return outcome


@lru_cache(maxsize=64)
def _plan(
    inputs: Inputs, targets: tuple[tuple[str, float], ...], total: int | None
) -> Plan | InputError:
    """A refusal is cached too: finding that targets are out of reach is the slowest case."""
    study = study_of(inputs)
    try:
        return make_plan(study.standing, Setup(targets=targets).targets_for(study.parties), total)
    except InputError as error:
        return error


@lru_cache(maxsize=32)
def convergence_of(inputs: Inputs, seed: int) -> Convergence:
    study = study_of(inputs)
    return simulate_convergence(forecast_from(study.samples, study.prior), seed)


@lru_cache(maxsize=32)
def online_of(inputs: Inputs, schedule: Schedule, seed: int) -> Online:
    study = study_of(inputs)
    return run_online(forecast_from(study.samples, study.prior), schedule, study.estimator, seed)
