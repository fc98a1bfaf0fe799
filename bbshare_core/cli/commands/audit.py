"""`bbshare audit`."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Annotated, Any

from typer import Option

from bbshare_core.assurance import standing_text, tables
from bbshare_core.assurance.accuracy_game import SecondOpinion, second_opinion
from bbshare_core.assurance.audit import Absence, Audit, audit
from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.assurance.flags import Flag, blind_spots, flags_of
from bbshare_core.assurance.gaming import TRICKS
from bbshare_core.assurance.repricing import require_ensemble
from bbshare_core.assurance.standing import Standing, standing
from bbshare_core.cli import options
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import print_columns, print_json, print_table, say, warn
from bbshare_core.cli.progress import progress_bar
from bbshare_core.cli.terms import takes_terms, with_options
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import check_known
from bbshare_core.reports.summary import flags_text
from bbshare_core.reports.tables import party_json
from bbshare_core.valuation.ensemble import Ensemble
from bbshare_core.valuation.predictions import Predictions


@takes_inputs
@takes_terms("scenario", "method", "measure", "share", "price", "currency", "pay")
def command(
    inputs: Inputs,
    party: Annotated[
        list[str] | None,
        Option(metavar="NAME", help="Test only this party. Repeat it for others. Default: all."),
    ] = None,
    as_json: options.Json = False,
    **terms: Any,
) -> None:
    """Flag unusual files, measure what cheating would gain, and recommend a method."""
    deal, notes = with_options(inputs.load(), **terms)
    settlement = settle(deal.source, deal.terms)
    ensemble = require_ensemble(settlement, "audit")
    predictions = ensemble.predictions
    check_known(party or (), settlement.parties, "--party")
    tested = sorted(set(map(settlement.parties.index, party))) if party else None
    with progress_bar("Trying each way of cheating") as progress:
        report = audit(settlement, tested, progress, deal.measure)
    with progress_bar("Scoring groups") as progress:
        opinion = second_opinion(predictions, progress) if predictions.label_count else None
    warnings = [*settlement.share_warnings, *notes]
    flags, found = flags_of(deal), standing(predictions)
    if as_json:
        printed = _json(settlement, flags, report, found, opinion)
        print_json(printed | {"warnings": [*warnings, *report.notes]})
    else:
        warn([*warnings, *copy_warnings(deal)])
        _print_flags(flags, predictions)
        _print_trials(report)
        _print_standing(ensemble, found, opinion)
        say(report.recommendation.sentence)


def _json(
    settlement: Settlement,
    flags: Sequence[Flag],
    report: Audit,
    found: Standing | None,
    opinion: SecondOpinion | None,
) -> dict[str, Any]:
    absences = {absence.party: _absence_json(absence) for absence in report.absences}
    parties = [
        {
            "name": name,
            "share": settlement.shares[party],
            "measured_share": settlement.contributions.shares[party],
            "accuracy_value": opinion.values[party] if opinion else None,
            "accuracy_value_margin": opinion.margins[party] if opinion else None,
            "skill": _skill_json(found, party) if found else None,
            "gains": _gains_json(report, name) if name in report.tested else None,
            "without": absences.get(name),
        }
        for party, name in enumerate(settlement.parties)
    ]
    advice = report.recommendation
    return {
        "method": report.method,
        "measure": report.measure.name,
        "ensemble_score": report.quality.score if report.quality else None,
        "skill_together": found.together if found else None,
        "smallest_group": [found.parties[i] for i in found.smallest_group] if found else None,
        "flags": [_flag_json(flag) for flag in flags],
        "parties": parties,
        "without_model": {
            method: {kind: asdict(takings) for kind, takings in kinds.items()}
            for method, kinds in report.newcomers.items()
        },
        "recommendation": {"method": advice.method, "reason": advice.sentence},
    }


def _flag_json(flag: Flag) -> dict[str, Any]:
    return {
        "kind": flag.kind,
        "parties": list(flag.parties),
        "message": flag.sentence,
        "note": flag.note.text if flag.note else None,
        "dismissed": not flag.is_open,
    }


def _skill_json(found: Standing, party: int) -> dict[str, Any]:
    return {
        "alone": found.alone[party],
        "with_each": found.pairs[party].tolist(),
        "best_partner": found.parties[found.best_partner(party)],
        "leave_one_out_margin": found.loss_margins[party],
        "banzhaf": None,
        "least_core": None,
    } | {rule: values[party] for rule, values in found.values.items()}


def _gains_json(report: Audit, party: str) -> dict[str, Any]:
    row = report.tested.index(party)
    return {
        method: {
            trick: {"share": gains.shares[row, column], "money": gains.money[row, column]}
            for column, trick in enumerate(TRICKS)
        }
        for method, gains in report.gains.items()
    }


def _absence_json(absence: Absence) -> dict[str, Any]:
    keys = ("name", "share", "max_payment", "reward_rows", "net_payoff")
    return {
        "ensemble_accuracy": absence.accuracy,
        "ensemble_score": absence.quality.score if absence.quality else None,
        "parties": [{key: party[key] for key in keys} for party in party_json(absence.settlement)],
    }


def _print_flags(flags: Sequence[Flag], predictions: Predictions) -> None:
    say(f"Flags ({flags_text(flags)}):" if flags else "Nothing in the files was flagged.")
    for flag in flags:
        say(f"- {flag.sentence}")
        if flag.note:
            say(f"  {flag.note_heading}: {flag.note.text}")
    for sentence in blind_spots(predictions):
        say(sentence)


def _print_trials(report: Audit) -> None:
    say("\nWhat each party would gain by cheating alone, in points of share (and in money).")
    for note in report.notes:
        say(note)
    rows = [
        (method, party, *texts)
        for method in report.gains
        for party, texts in zip(report.tested, tables.gain_texts(report, method), strict=True)
    ]
    print_table(("Method", "Party", *tables.TRICK_TITLES), rows, left=2)
    say("What a party with no model would get by joining, in share (and in money).")
    texts = zip(report.newcomers, tables.newcomer_texts(report), strict=True)
    print_table(("Method", *tables.NEWCOMER_TITLES), [(method, *row) for method, row in texts])
    if report.absences:
        say(f"The deal without each party, under '{report.method}'.")
        print_columns(tables.absence_columns(report))


def _print_standing(
    ensemble: Ensemble, found: Standing | None, opinion: SecondOpinion | None
) -> None:
    if found:
        say(f"Who needs whom. {standing_text.SKILL_MEANING} {standing_text.group_sentence(found)}")
        print_columns(standing_text.standing_columns(found))
    if opinion:
        say(f"Other rules, for comparison only. {standing_text.rules_basis(found, opinion)}")
        print_columns(standing_text.rule_columns(ensemble, found, opinion))
