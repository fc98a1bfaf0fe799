"""`bbshare settle`."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbshare_core.assurance.agreed import IF_MEASURED, against_measured
from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.assurance.intervals import Intervals, close_call, intervals
from bbshare_core.assurance.quality import against_best_party, quality
from bbshare_core.assurance.repricing import as_measured
from bbshare_core.assurance.tables import interval_columns
from bbshare_core.cli import options
from bbshare_core.cli.agreed import deal_to_save
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.terms import from_files_or_shares, takes_terms, with_options
from bbshare_core.deal.agreement import PASSING_ON
from bbshare_core.deal.changes import SetAgreement
from bbshare_core.deal.checks import CHECKS
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.settlement import Settlement, settle
from bbshare_core.errors import InputError, Remedy
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.reports.summary import basis_text, evidence_notes, other_terms, outcome
from bbshare_core.reports.tables import ensemble_rows, party_columns, settlement_json
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.deal_file import SUFFIX, save_deal
from bbshare_core.valuation.measures import Measure
from bbshare_core.valuation.scoring import scores_alone


def _particular(metavar: str, text: str) -> Any:
    return Option(metavar=metavar, help=text, rich_help_panel="For the term sheet, with --save")


@takes_inputs
@takes_terms()
def command(
    inputs: Inputs,
    cases: options.Cases = None,
    with_intervals: Annotated[
        bool, Option("--intervals", help="Add 95% intervals on shares, rewards and payoffs.")
    ] = False,
    save: Annotated[
        Path | None, Option(metavar="FILE.bbshare", help="Save the deal with these terms.")
    ] = None,
    save_ensemble: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Save the ensemble's predictions.")
    ] = None,
    host: Annotated[str | None, _particular("NAME", "The host.")] = None,
    task: Annotated[str | None, _particular("TEXT", "What the models predict.")] = None,
    due: Annotated[str | None, _particular("YYYY-MM-DD", "When rows and money are due.")] = None,
    passing_on: Annotated[
        str | None, _particular("|".join(PASSING_ON), "The limit on passing rows on.")
    ] = None,
    clause: Annotated[list[str] | None, _particular("TEXT", "A further clause. Repeat it.")] = None,
    as_json: options.Json = False,
    **terms: Any,
) -> None:
    """Work out shares, rewards, payments and the fairness checks."""
    stored, others = from_files_or_shares(inputs, cases, terms)
    deal, notes = with_options(stored, **others)
    deal = _with_agreement(
        deal, bool(save), host=host, task=task, due=due, passing_on=passing_on, clauses=clause
    )
    settlement = settle(deal.source, deal.terms)
    spread = intervals(as_measured(settlement)) if with_intervals else None
    _save(deal_to_save(deal, stored, save) if save else deal, settlement, save, save_ensemble)
    # `skill` joins exact copies itself, so its users may assume that near ones gain nothing.
    if deal.terms.method and deal.terms.method.name == "skill":
        notes += copy_warnings(deal)
    if as_json:
        print_json(_json(settlement, deal.measure, spread, notes))
    else:
        warn([*settlement.share_warnings, *notes])
        _print(settlement, deal.measure, spread)


def _with_agreement(deal: Deal, is_saved: bool, **particulars: Any) -> Deal:
    given = {name: value for name, value in particulars.items() if value is not None}
    if given and not is_saved:
        cause = "they are only kept in a deal file."
        raise InputError(
            "particulars of the term sheet",
            cause,
            "Save the deal.",
            Remedy("save", f"FILE{SUFFIX}"),
        )
    if "due" in given:
        try:
            given["due"] = date.fromisoformat(given["due"])
        except ValueError:
            fix = "Write the year, the month and the day, as in 2030-01-31."
            raise InputError(f"--due {given['due']}", "it is not a date.", fix) from None
    return SetAgreement(given).apply(deal)


def _save(deal: Deal, settlement: Settlement, path: Path | None, csv_path: Path | None) -> None:
    if path and path.suffix != SUFFIX:
        raise InputError(f"--save {path}", "it is not named as a deal.", f"End it in {SUFFIX}.")
    if csv_path:
        if not (ensemble := settlement.contributions.ensemble):
            raise InputError(
                "--save-ensemble", "typed shares have no ensemble.", "Give prediction files."
            )
        write_atomically(csv_path, csv_bytes(ensemble_rows(ensemble)))
    if path:
        save_deal(deal, path)


def _json(
    settlement: Settlement, measure: Measure, spread: Intervals | None, notes: list[str]
) -> dict[str, Any]:
    result = settlement_json(settlement, measure)
    result["warnings"] += notes
    if spread:
        for position, party in enumerate(result["parties"]):
            party["share_interval"] = spread.shares[position].tolist()
            party["reward_interval"] = spread.rewards[position].tolist()
            party["net_payoff_interval"] = spread.net_payoffs[position].tolist()
            party["top_chance"] = float(spread.top_chance[position])
        result["labels_to_halve"] = spread.labels_to_halve
        result["warnings"] += [IF_MEASURED] if settlement.is_agreed else []
    return result


def _print(settlement: Settlement, measure: Measure, spread: Intervals | None) -> None:
    money, ensemble = settlement.terms.money, settlement.contributions.ensemble
    say(outcome(settlement))
    print_columns(party_columns(settlement, measure))
    if spread:
        if settlement.is_agreed:
            say(IF_MEASURED)
        say("95% intervals:")
        scores = scores_alone(ensemble.predictions, measure) if ensemble else ()
        of_scores = {measure.title: [score.interval_text for score in scores]} if scores else {}
        print_columns(interval_columns(settlement, spread) | of_scores)
        if spread.labels_to_halve:
            say(f"About {spread.labels_to_halve:,} more labels would halve these intervals.")
    for transfer in ledger_of(settlement).transfers:
        say(f"{transfer.payer} sends {transfer.payee} {money(transfer.amount)}.")
    if others := other_terms(settlement.terms):
        say(f"Other terms: {', '.join(others)}.")
    say(
        f"Method: {basis_text(settlement)}. "
        f"Cases: {settlement.contributions.cases:,}. Price: {money(settlement.terms.price)}."
    )
    if ensemble:
        measured, comparison = quality(ensemble, measure), against_best_party(ensemble, measure)
        on_shares = against_measured(settlement) if settlement.is_agreed else close_call(ensemble)
        sentences = [measured.sentence if measured else None, comparison, on_shares]
        for sentence in filter(None, [*sentences, *evidence_notes(ensemble.predictions)]):
            say(sentence)
    for status, title in (("fails", "FAILING"), ("holds", "Holding"), ("n/a", "Not applicable")):
        if names := [CHECKS[k].title for k, c in settlement.checks.items() if c.status == status]:
            reasons = [c.reason for c in settlement.checks.values() if c.status == status]
            say(" ".join(filter(None, [f"{title}: {', '.join(names)}.", *reasons])))
