"""`bbshare retrain`."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from typer import Option

from bbshare_core.cli import options
from bbshare_core.cli.data_tables import Ignore, Keep, renaming_encoding, say_features
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.terms import takes_terms, with_options
from bbshare_core.cli.training import Alpha, Seeds, measure_to_print, print_answer, resumable
from bbshare_core.deal.agreed_shares import normalising_note
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.importing.files.containers import read_path
from bbshare_core.reports.gains_file import gains_csv
from bbshare_core.retraining.add_on import check_add_ons, train_add_ons
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.question import DEFAULT_SEEDS, SWEEPS, Question, RunAnswer
from bbshare_core.retraining.report import report_in
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.tables.features import open_user_table


@takes_inputs
@takes_terms()
def command(
    inputs: Inputs,
    features: Annotated[
        Path | None, Option(metavar="FILE", help="The shared cases' features, with their ids.")
    ] = None,
    ignore: Ignore = None,
    keep: Keep = None,
    features_encoding: Annotated[
        str | None,
        Option(metavar="NAME", help="The text encoding of --features. Default: detected."),
    ] = None,
    save_gains: Annotated[
        Path | None, Option(metavar="FILE.csv", help="Save each party's curve, for advise.")
    ] = None,
    party: Annotated[str | None, Option(metavar="NAME", help="Retrain only this party.")] = None,
    add_on: Annotated[
        bool, Option("--add-on", help="In a simulation, train add-ons instead of the real models.")
    ] = False,
    seeds: Seeds = DEFAULT_SEEDS,
    alpha: Alpha = None,
    sweep: Annotated[
        str | None, Option(metavar="|".join(SWEEPS), help="The setting to vary between trainings.")
    ] = None,
    at: Annotated[
        list[float] | None,
        Option(metavar="VALUE", help="A value to sweep, in place of the usual ones. Repeat it."),
    ] = None,
    as_json: options.Json = False,
    **terms: Any,
) -> None:
    """Measure what each party gains from its reward rows, and from other numbers of rows.

    A simulation's parties retrain their real models. All others get an add-on to their predictions.
    """
    question = Question(sweep, party, seeds, alpha, tuple(at or ()))
    deal, notes = with_options(inputs.load(beside=features), **terms)
    if save_gains:
        _check_gains_can_be_saved(deal, question, save_gains)
    columns = None
    if features:
        deal, columns, feature_notes = _with_features(
            deal, features, features_encoding, ignore or (), keep or ()
        )
        notes += feature_notes
    elif ignore or keep or features_encoding:
        cause = "none was given, so --ignore, --keep and --features-encoding have no table."
        raise InputError("--features", cause, "Give the table, or leave those options out.")
    identity = [options.named_path(text)[1].resolve() for text in inputs.paths]
    if add_on or not simulation_of(deal):
        notes += _unused_settings(question)
        with resumable(*identity, deal.terms, party) as runner:
            settlement = settle(deal.source, deal.terms)
            answer = train_add_ons(deal, settlement.reward_rows.tolist(), runner, party)
            _save_gains(answer, deal, save_gains)
        notes = [*settlement.share_warnings, *notes]
        _print_add_ons(answer, deal, columns, notes, as_json=as_json)
        return
    notes += filter(None, [normalising_note(deal.terms.shares)])
    chosen = deal.measure if terms["measure"] else None
    with resumable(*identity, deal.terms, question) as runner:
        answer = retrain(deal, question, runner, with_curves=True)
        measure = measure_to_print(chosen, deal.measure, answer.yardstick, as_json=as_json)
        _save_gains(answer, replace(deal, chosen_measure=measure.name), save_gains)
    print_answer(report_in(answer, measure), question, deal.terms.money, notes, as_json=as_json)


def _with_features(
    deal: Deal, path: Path, encoding: str | None, ignored: Sequence[str], kept: Sequence[str]
) -> tuple[Deal, Sequence[str], list[str]]:
    """Return the deal with the features in `path`, the names of their columns, and notes."""
    from bbshare_core.retraining.case_features import match_columns

    if simulation_of(deal):
        raise InputError("--features", "a simulation has its own.", "Use --add-on instead.")
    predictions = check_add_ons(replace(deal, features=None))
    try:
        table = open_user_table(str(path), read_path(path), encoding)
    except InputError as error:
        raise renaming_encoding(error, "features_encoding") from error
    matched = match_columns(table, predictions, ignored, kept)
    notes = [f"{path.name}: {note}" for note in matched.notes]
    return replace(deal, features=matched.features), matched.columns, notes


def _unused_settings(question: Question) -> list[str]:
    if question.sweep or question.alpha is not None:
        raise InputError(
            "--sweep" if question.sweep else "--alpha",
            "it needs the parties' own training data, which only a simulation has.",
            "Leave it out. The curve shows what any payment buys.",
        )
    unused = "--seeds has no effect: an add-on is trained once for each fold of the cases."
    return [unused] if question.seeds != DEFAULT_SEEDS else []


def _check_gains_can_be_saved(deal: Deal, question: Question, path: Path) -> None:
    if question.sweep:
        raise InputError("--save-gains", "a sweep measures no curves.", "Leave out --sweep.")
    if deal.predictions and not deal.predictions.label_count:
        cause = "no case has a true label, so only agreement with the ensemble can be measured."
        raise InputError("--save-gains", cause, "Give some labels with --labels.")
    if path.is_dir():
        raise InputError(f"--save-gains {path}", "it is a folder.", "Name a file.")


def _save_gains(answer: RunAnswer, deal: Deal, path: Path | None) -> None:
    if path and answer.curves:
        write_atomically(path, gains_csv(CurveReport(answer.curves, deal).parties))


def _print_add_ons(
    answer: RunAnswer, deal: Deal, columns: Sequence[str] | None, notes: list[str], *, as_json: bool
) -> None:
    assert answer.curves
    report, method = CurveReport(answer.curves, deal), deal.terms.method
    warnings = [*notes, *report.cautions, *answer.notes]
    if as_json:
        print_json(
            {
                "parties": report.records(),
                "measure": report.measure.name,
                "model": answer.curves.model,
                "method": method.name if method else None,
                "test_rows": answer.curves.scored,
                "labelled_rows": answer.curves.labels,
                "features": columns,
                "warnings": warnings,
            }
        )
        return
    warn(warnings)
    say_features(columns)
    say(report.summary)
    if method and deal.terms.shares:
        say(f"The rows are those of the method '{method.name}', and the shares are agreed.")
    elif method:
        say(f"The rows and the shares are those of the method '{method.name}'.")
    print_columns(report.columns, left=2)
    say(f"{report.effect} in points, by the number of reward rows:")
    print_columns(report.curve_columns)
    say(report.how_to_read)
