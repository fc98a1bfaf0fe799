"""A settlement laid out as JSON and as tables."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest
from math import isfinite
from typing import Any

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.assurance.quality import quality
from bbshare_core.deal.ledger import Rounding, ledger_of
from bbshare_core.deal.settlement import Settlement
from bbshare_core.reports.spreadsheet import Row
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.measures import ACCURACY, Measure
from bbshare_core.valuation.predictions import coverage_text
from bbshare_core.valuation.scoring import Score, base_rate_score, scores_alone

_LIMIT_TEXTS = {
    "maximum": "the maximal payment",
    "budget": "the budget",
    "choice": "its own choice",
}


def party_json(settlement: Settlement) -> list[dict[str, Any]]:
    """Return each party's figures, as they appear under "parties" in `settlement_json`."""
    s, scores = settlement, _scores_alone(settlement, ACCURACY)
    ensemble, unknown = s.contributions.ensemble, [None] * len(s.parties)
    columns: dict[str, list[Any]] = {
        "name": list(s.parties),
        "share": s.shares.tolist(),
        "measured_share": ensemble.shares.tolist() if ensemble else unknown,
        "coverage": ensemble.predictions.coverage.tolist() if ensemble else unknown,
        "accuracy": [each.score if isfinite(each.score) else None for each in scores] or unknown,
        "max_payment": s.max_payments.tolist(),
        "payment": s.payments.tolist(),
        "reward": s.rewards.tolist(),
        "reward_rows": s.reward_rows.tolist(),
        "net_payoff": s.net_payoffs.tolist(),
        "utility": s.utilities.tolist(),
        "budget": [amount if isfinite(amount) else None for amount in s.budgets.tolist()],
        "unspent": [amount if isfinite(amount) else None for amount in s.unspent.tolist()],
        "limited_by": list(s.limits),
    }
    return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def settlement_json(settlement: Settlement, measure: Measure) -> dict[str, Any]:
    """Return the settlement as JSON values. The keys are stable, and are listed in docs/cli.md."""
    s, ensemble = settlement, settlement.contributions.ensemble
    measured = quality(ensemble) if ensemble else None
    scored = quality(ensemble, measure) if ensemble else None
    alone = _scores_alone(s, measure) or [None] * len(s.parties)
    ledger = ledger_of(s)
    return {
        "parties": [
            party | _score_json("score", own) | {"host_fee": float(fee)}
            for party, own, fee in zip(party_json(s), alone, ledger.fees, strict=True)
        ],
        "flow": s.flow.tolist(),
        "checks": {
            key: {"status": c.status, "deviation": c.deviation, "parties": list(c.parties)}
            | ({"reason": c.reason} if c.reason else {})
            for key, c in s.checks.items()
        },
        "transfers": [
            {"from": transfer.payer, "to": transfer.payee, "amount": float(transfer.amount)}
            for transfer in ledger.transfers
        ],
        "cases": s.contributions.cases,
        "classes": list(ensemble.predictions.classes) if ensemble else None,
        "method": ensemble.method.name if ensemble else None,
        "shares_agreed": s.is_agreed,
        "chosen_labels": ensemble.predictions.chosen_count if ensemble else None,
        "ensemble_accuracy": ensemble.accuracy if ensemble else None,
        "ensemble_accuracy_kind": measured.kind if measured else None,
        "ensemble_accuracy_interval": [measured.low, measured.high] if measured else None,
        "measure": measure.name if ensemble else None,
        **_score_json("ensemble_score", scored),
        "base_rate_score": (
            base_rate_score(ensemble.predictions, measure) if ensemble and scored else None
        ),
        "price": s.terms.price,
        "currency": s.terms.currency,
        "free": s.terms.free,
        "host_fee": s.terms.host_fee,
        "warnings": list(s.warnings),
    }


def _score_json(key: str, score: Score | None) -> dict[str, Any]:
    if score is None or not isfinite(score.score):
        return {key: None, f"{key}_interval": None}
    return {key: score.score, f"{key}_interval": [score.low, score.high]}


def party_columns(settlement: Settlement, measure: Measure) -> dict[str, list[str]]:
    """Return each party's figures as text, by column title."""
    s, money, scores = settlement, settlement.terms.money, _scores_alone(settlement, measure)
    columns = {
        "Party": list(s.parties),
        "Agreed share" if s.is_agreed else "Share": [f"{share:.2%}" for share in s.shares],
    }
    if s.is_agreed:
        columns["Measured share"] = [f"{share:.2%}" for share in s.contributions.shares]
    if (ensemble := s.contributions.ensemble) and ensemble.predictions.is_partial:
        columns["Coverage"] = [*map(coverage_text, ensemble.predictions.coverage)]
    columns |= {
        **({measure.title: [score.text for score in scores]} if scores else {}),
        "Maximal payment": [money(amount) for amount in s.max_payments],
        "Payment": [money(amount) for amount in s.payments],
        "Reward rows": [f"{rows:,}" for rows in s.reward_rows],
        "Net payoff": [money(amount, signed=True) for amount in s.net_payoffs],
        "Utility": [money(amount) for amount in s.utilities],
    }
    if s.terms.host_fee:
        columns["Host's fee"] = [money(fee) for fee in ledger_of(s).fees]
    return columns | budget_columns(s) if s.terms.budgets else columns


def budget_columns(settlement: Settlement) -> dict[str, list[str]]:
    """Return each party's budget, what is left of it and what limits the party, as text."""
    s, money = settlement, settlement.terms.money
    return {
        "Budget": [money(amount) if isfinite(amount) else "no limit" for amount in s.budgets],
        "Unspent": [money(amount) if isfinite(amount) else "–" for amount in s.unspent],
        "Limited by": [_LIMIT_TEXTS[limit] for limit in s.limits],
    }


def ledger_sheets(
    settlement: Settlement, rounding: Rounding = "net payoffs"
) -> dict[str, list[Row]]:
    """Return the ledger, the transfers and the flow as tables with header rows, by title."""
    ledger, parties = ledger_of(settlement, rounding), settlement.parties
    currency = settlement.terms.currency or ""
    shares, rows = settlement.shares.round(10).tolist(), settlement.reward_rows.tolist()
    balances = zip(parties, shares, rows, ledger.paid, ledger.received, ledger.net, strict=True)
    lines: list[Row] = [
        ("party", "share", "reward_rows", "pays", "receives", "net_payoff", "currency"),
        *((*balance, currency) for balance in balances),
    ]
    if settlement.terms.host_fee:
        fees: list[str | Decimal] = ["host_fee", *ledger.fees]
        lines = [(*line, fee) for line, fee in zip(lines, fees, strict=True)]
        lines.append(("Total fee to the host", "", "", "", "", "", currency, sum(ledger.fees)))
    for title, values in _further_columns(settlement).items():
        cells = zip_longest(lines, [title, *values.round(10).tolist()], fillvalue="")
        lines = [(*line, cell) for line, cell in cells]
    return {
        "Ledger": lines,
        "Transfers": [
            ("from", "to", "amount", "currency"),
            *((t.payer, t.payee, t.amount, currency) for t in ledger.transfers),
        ],
        "Flow": [
            ("row pays column", *parties),
            *((name, *row) for name, row in zip(parties, ledger.flow, strict=True)),
        ],
    }


def ensemble_rows(ensemble: Ensemble, cases: Ints | None = None) -> Iterator[Row]:
    """Yield a header, and then the `case_rows` of `cases`. The default is all of them."""
    yield ensemble_header(ensemble)
    yield from case_rows(
        ensemble, np.arange(ensemble.predictions.cases) if cases is None else cases
    )


def ensemble_header(ensemble: Ensemble) -> Row:
    """Return the names of the columns in `case_rows`."""
    classes = ensemble.predictions.classes
    return ("case_id" if "id" in classes else "id", *classes)


def case_rows(ensemble: Ensemble, cases: Ints) -> Iterator[Row]:
    """Yield the id and the ensemble's class probabilities for the cases at these positions."""
    for case in cases.tolist():
        yield (ensemble.predictions.case_ids[case], *ensemble.probabilities[case].tolist())


def _further_columns(settlement: Settlement) -> dict[str, Floats]:
    """Return the columns that only the ledgers of some deals have."""
    columns = {"measured_share": settlement.contributions.shares} if settlement.is_agreed else {}
    if (ensemble := settlement.contributions.ensemble) and ensemble.predictions.is_partial:
        columns["coverage"] = ensemble.predictions.coverage
    return columns


def _scores_alone(settlement: Settlement, measure: Measure) -> tuple[Score, ...]:
    ensemble = settlement.contributions.ensemble
    return scores_alone(ensemble.predictions, measure) if ensemble else ()
