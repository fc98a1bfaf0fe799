"""`bbshare audit`."""

from typing import Any

from bbshare_core.assurance import tables
from bbshare_core.assurance.accuracy_game import SecondOpinion, second_opinion
from bbshare_core.assurance.audit import Audit, audit
from bbshare_core.assurance.flags import blind_spots
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.repricing import measured
from bbshare_core.cli import options
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.progress import progress_bar
from bbshare_core.cli.terms import with_options
from bbshare_core.deal.settlement import Settlement, settle


@takes_inputs
def command(
    inputs: Inputs,
    scenario: options.Scenario = None,
    method: options.MethodName = None,
    price: options.Price = None,
    currency: options.Currency = None,
    pay: options.Pay = None,
    as_json: options.Json = False,
) -> None:
    """Flag suspect files, price each way of cheating, and recommend a method."""
    deal = options.with_scenario(inputs.load(), scenario)
    deal, notes = with_options(deal, method=method, price=price, currency=currency, pay=pay)
    settlement = settle(deal.source, deal.terms)
    predictions = measured(settlement, "audit").predictions
    with progress_bar("Trying each way of cheating") as progress:
        report = audit(settlement, progress=progress)
    with progress_bar("Taking a second opinion") as progress:
        opinion = second_opinion(predictions, progress) if predictions.label_count else None
    warnings = [*settlement.contributions.warnings, *notes]
    if as_json:
        print_json(_json(settlement, report, opinion) | {"warnings": [*warnings, *report.notes]})
    else:
        warn(warnings)
        _print(settlement, report, opinion)


def _json(settlement: Settlement, report: Audit, opinion: SecondOpinion | None) -> dict[str, Any]:
    absences = {absence.party: absence for absence in report.absences}
    parties = []
    for party, name in enumerate(report.tested):
        gains = {
            method: {
                trick: {"share": gain.shares[party, column], "money": gain.money[party, column]}
                for column, trick in enumerate(TRICKS)
            }
            for method, gain in report.gains.items()
        }
        without = None
        if absence := absences.get(name):
            rest = absence.settlement
            without = {
                "ensemble_accuracy": absence.quality.accuracy if absence.quality else None,
                "parties": [
                    {
                        "name": other,
                        "share": rest.shares[position],
                        "max_payment": rest.max_payments[position],
                        "reward_rows": int(rest.reward_rows[position]),
                        "net_payoff": rest.net_payoffs[position],
                    }
                    for position, other in enumerate(rest.parties)
                ],
            }
        parties.append(
            {
                "name": name,
                "share": settlement.shares[party],
                "accuracy_value": opinion.values[party] if opinion else None,
                "accuracy_value_margin": opinion.margins[party] if opinion else None,
                "gains": gains,
                "without": without,
            }
        )
    return {
        "method": report.method,
        "flags": [
            {"kind": flag.kind, "parties": list(flag.parties), "message": flag.sentence}
            for flag in report.flags
        ],
        "parties": parties,
        "recommendation": {
            "method": report.recommendation.method,
            "reason": report.recommendation.sentence,
        },
    }


def _print(settlement: Settlement, report: Audit, opinion: SecondOpinion | None) -> None:
    say("Flags:" if report.flags else "Nothing in the files was flagged.")
    for flag in report.flags:
        say(f"- {flag.sentence}")
    for sentence in blind_spots(measured(settlement, "audit").predictions):
        say(sentence)
    say("\nWhat each party would gain by cheating alone, in points of share (and in money).")
    for note in report.notes:
        say(note)
    print_columns(tables.gain_columns(report), left=2)
    if report.absences:
        say(f"The deal without each party, under '{report.method}'.")
        print_columns(tables.absence_columns(report))
    if opinion:
        say(f"A second opinion. {tables.opinion_basis(opinion)}")
        print_columns(
            {
                "Party": list(settlement.parties),
                "Share": [f"{share:.1%}" for share in settlement.shares],
                "Points of accuracy added": [
                    tables.points(value) + f" ± {100 * margin:.1f}" * bool(opinion.orders)
                    for value, margin in zip(opinion.values, opinion.margins, strict=True)
                ],
            }
        )
    say(report.recommendation.sentence)
