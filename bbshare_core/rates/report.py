"""A plan in words, as a table, and as JSON."""

import numpy as np

from bbshare_core.arrays import Floats
from bbshare_core.errors import counted
from bbshare_core.rates.bayes.limiting_game import (
    determinant_rule_rates,
    equalising_rates,
    has_limit,
)
from bbshare_core.rates.bayes.plan import Plan, Standing
from bbshare_core.rates.bayes.study import Study
from bbshare_core.rates.bayes.valuation import Valuation

# Each column's key in files, and its heading on screen.
PLAN_COLUMNS = {
    "name": "Party",
    "rows": "Rows today",
    "share_today": "Share today",
    "target_share": "Target",
    "extra_rows": "Extra rows",
    "rows_after": "Rows after",
    "share_after": "Share after",
    "rate": "Ongoing rate",
}


def percent(fraction: float) -> str:
    """Format a fraction as a percentage, without rounding a small one to 0."""
    return "under 0.1%" if 0 < fraction < 0.0005 else f"{fraction:.1%}"


def plan_sentence(plan: Plan) -> str:
    """Return one sentence on how many more rows to request from whom."""
    goal = "equal shares" if np.ptp(plan.targets) < 1e-12 else "the chosen shares"
    order = sorted(np.flatnonzero(plan.extra).tolist(), key=lambda party: -plan.extra[party])
    if not order:
        return f"For {goal}, no party needs to supply more rows."
    first, *others = order
    parts = [f"ask {plan.parties[first]} for {counted(plan.extra[first], 'more row')}"]
    if len(others) > 2:
        parts.append(f"{len(others)} other parties for {plan.extra[others].sum():,} between them")
    else:
        parts += [f"{plan.parties[party]} for {plan.extra[party]:,}" for party in others]
    opening = ", ".join(parts[:-1]) + " and " if others else ""
    return f"For {goal}, {opening}{parts[-1]}."


def target_sentence(study: Study) -> str:
    """Return a sentence on which column the plan is for, or "" if no column is predicted."""
    return f"This is for a model that predicts '{study.target}'." if study.target else ""


def rates_sentence(plan: Plan) -> str:
    """Return one sentence on how to divide new rows once the plan is met."""
    keeps = "keeps the shares equal" if plan.lasting else "holds the shares for the time being"
    if len(plan.parties) > 4 or plan.rates[plan.rates > 0].min() < 0.02:
        return f"After that, splitting new rows at the ongoing rates {keeps}."
    mix = " : ".join(f"{100 * rate:.0f}" for rate in plan.rates)
    return f"After that, splitting new rows {mix} ({', '.join(plan.parties)}) {keeps}."


def plan_rows(plan: Plan) -> list[list[object]]:
    """Return the plan for a CSV file: a header, then one row per party."""
    numbers = (
        plan.counts_today, plan.shares_today, plan.targets, plan.extra,
        plan.counts_after, plan.shares_after, plan.rates,
    )  # fmt: skip
    rows = zip(plan.parties, *(column.tolist() for column in numbers), strict=True)
    return [list(PLAN_COLUMNS), *map(list, rows)]


def plan_columns(plan: Plan) -> dict[str, list[str]]:
    """Return the plan as columns of text, by heading."""
    names, *numbers = zip(*plan_rows(plan)[1:], strict=True)
    texts = [[percent(x) if isinstance(x, float) else f"{x:,}" for x in c] for c in numbers]
    return dict(zip(PLAN_COLUMNS.values(), [list(map(str, names)), *texts], strict=True))


def limiting_rates(standing: Standing) -> tuple[Floats, Floats] | None:
    """Return the determinant rule's rates and the equalising rates, or None without a limit."""
    if not has_limit(standing.fisher):
        return None
    return determinant_rule_rates(standing.fisher), equalising_rates(standing.fisher)


def rates_json(
    standing: Standing, plan: Plan | None, valuation: Valuation | None
) -> dict[str, object]:
    """Return all results for JSON. Every key is present, with None for what cannot be computed."""
    header = list(PLAN_COLUMNS)
    blank: list[list[object]] = [[name, *[None] * (len(header) - 1)] for name in standing.parties]
    rows = plan_rows(plan)[1:] if plan else blank
    values = valuation.shapley.tolist() if valuation else [None] * len(rows)
    rates = limiting_rates(standing)
    return {
        "parties": [
            dict(zip(header, row, strict=True)) | {"shapley_value": value}
            for row, value in zip(rows, values, strict=True)
        ],
        "determinant_rule_rates": rates[0].tolist() if rates else None,
        "equalising_rates": rates[1].tolist() if rates else None,
        "fisher": standing.fisher.tolist(),
        "information_gains": valuation.gains.tolist() if valuation else None,
    }
