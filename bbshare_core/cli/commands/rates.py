"""`bbshare rates`: what each party's rows are worth, and how many more it must supply."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbshare_core.cli.data_tables import Ignore, say_features
from bbshare_core.cli.options import Json, named_numbers, named_path
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.errors import InputError, check_known, listing
from bbshare_core.importing.files.containers import read_path
from bbshare_core.rates import report
from bbshare_core.rates.assumptions import with_noise, with_prior
from bbshare_core.rates.bayes.plan import Standing, make_plan
from bbshare_core.rates.bayes.samples import Estimator, Model
from bbshare_core.rates.bayes.study import Study, value_warnings
from bbshare_core.rates.json_files import holds_fisher, read_fisher, read_prior
from bbshare_core.rates.presets import PRESETS, preset_study
from bbshare_core.rates.setup import ColumnChoice
from bbshare_core.rates.tables import open_table, party_of_file, study_from_tables
from bbshare_core.reports.spreadsheet import csv_bytes
from bbshare_core.storage.atomic import write_atomically

_File = tuple[str, bytes, str | None]  # its name, its content, and the party given by NAME=


def command(
    paths: Annotated[
        list[str] | None,
        Argument(
            metavar="[NAME=]PATH...",
            help="One table per party, one table with a party column, or a JSON file of Fisher "
            "information.",
        ),
    ] = None,
    preset: Annotated[
        str | None, Option(metavar="NAME", help=f"In place of files: {', '.join(PRESETS)}.")
    ] = None,
    model: Annotated[
        Model | None, Option(help="Default: logistic for a target of two values, else linear.")
    ] = None,
    target: Annotated[str | None, Option(metavar="COLUMN", help="The column to predict.")] = None,
    feature: Annotated[
        list[str] | None,
        Option(metavar="COLUMN", help="Repeat it for more. Default: all other numeric columns."),
    ] = None,
    ignore: Ignore = None,
    party_column: Annotated[
        str | None, Option(metavar="COLUMN", help="The column that names each row's party.")
    ] = None,
    encoding: Annotated[
        list[str] | None,
        Option(metavar="[PARTY=]NAME", help="The text encoding of all tables, or of one party's."),
    ] = None,
    intercept: Annotated[bool, Option(help="Give a regression an intercept.")] = True,
    noise_sd: Annotated[
        list[str] | None,
        Option(metavar="NAME=SD", help="A party's declared noise. Default: from its residuals."),
    ] = None,
    prior: Annotated[
        str | None, Option(metavar="FILE", help='JSON with "prior_mean" and "prior_cov".')
    ] = None,
    estimator: Annotated[
        Estimator, Option(help="Fisher information: the model's own, or from the scores.")
    ] = "model",
    share: Annotated[
        list[str] | None,
        Option(metavar="NAME=VALUE", help="Each party's target share. Default: equal shares."),
    ] = None,
    total: Annotated[
        int | None,
        Option(metavar="ROWS", help="Meet the targets at this many rows in all. Default: fewest."),
    ] = None,
    save_plan: Annotated[Path | None, Option(metavar="FILE.csv", help="Write the plan.")] = None,
    as_json: Json = False,
) -> None:
    """Value each party's rows for one shared model, and plan how many more each must supply."""
    files = [_read(path) for path in paths or ()]
    columns = ColumnChoice(
        model=model,
        target=target,
        features=tuple(feature) if feature else None,
        party=party_column,
        intercept=intercept,
    )
    noise, shares = named_numbers("--noise-sd", noise_sd), named_numbers("--share", share)
    chosen_prior = read_prior(*_read(prior)[:2]) if prior else None

    chosen = columns != ColumnChoice() or bool(ignore)
    if len(files) == 1 and not preset and holds_fisher(*files[0][:2], columns_chosen=chosen):
        if chosen or noise or encoding or estimator != "model":
            raise _tables_only(files[0][0])
        standing, warnings = read_fisher(*files[0][:2], chosen_prior)
        valuation, purpose, features = None, "", None
    else:
        study = _study(files, preset, columns, ignore or (), encoding or ())
        study = replace(with_noise(study, noise), estimator=estimator)
        if chosen_prior:
            study = with_prior(study, chosen_prior, "--prior")
        standing, valuation = study.standing, study.valuation
        purpose, features = report.target_sentence(study), study.columns
        warnings = [*study.notes, *study.warnings, *value_warnings(study)]

    plan = None
    try:
        plan = make_plan(standing, shares, total)
        warnings += plan.warnings
    except InputError as error:
        if shares or save_plan or total is not None:
            raise
        if standing.counts.any():  # the rates and values are still useful without a plan
            warnings.append(f"There is no plan for equal shares. {error}")
    if plan and save_plan:
        write_atomically(save_plan, csv_bytes(report.plan_rows(plan)))
    if as_json:
        fields = report.rates_json(standing, plan, valuation)
        print_json(fields | {"features": features, "warnings": warnings})
        return
    if plan:
        say(f"{report.plan_sentence(plan)} {report.rates_sentence(plan)} {purpose}".strip())
        print_columns(report.plan_columns(plan))
    elif not standing.counts.any():
        say('For a plan, add --total ROWS, or give the rows so far as "counts" in the file.')
    _print_worth(standing, valuation.shapley.tolist() if valuation else None)
    say_features(features)
    warn(warnings)


def _read(argument: str) -> _File:
    party, path = named_path(argument)
    return path.name, read_path(path), party


def _study(
    files: Sequence[_File],
    preset: str | None,
    columns: ColumnChoice,
    ignored: Sequence[str],
    encoding: Sequence[str],
) -> Study:
    if bool(files) == bool(preset):
        raise InputError(
            "PATH",
            "both files and --preset were given." if files else "none was given.",
            "Give tables, a JSON file of Fisher information, or --preset laboratories.",
        )
    if preset:
        if columns != ColumnChoice() or ignored or encoding:
            raise _tables_only("--preset")
        return preset_study(preset)
    if columns.model == "mean" and columns.target:
        raise InputError("--target", "a Gaussian mean predicts no column.", "Use --feature.")
    parties = [party or party_of_file(name) for name, _, party in files]
    if not columns.party and (repeated := sorted({p for p in parties if parties.count(p) > 1})):
        raise InputError(
            "party names", f"repeated: {listing(repeated)}.", "Write NAME=PATH to name each party."
        )
    encodings = {party: name for party, _, name in (text.rpartition("=") for text in encoding)}
    default = encodings.pop("", None)
    check_known(encodings, parties, "--encoding")
    tables = [
        open_table(name, content, party, encodings.get(party, default))
        for (name, content, _), party in zip(files, parties, strict=True)
    ]
    return study_from_tables(tables, columns, ignored)


def _tables_only(place: str) -> InputError:
    return InputError(
        place, "it has no columns or rows for these options to act on.", "Leave them out."
    )


def _print_worth(standing: Standing, shapley: Sequence[float] | None) -> None:
    columns = {}
    if shapley:
        columns["Value today (nats)"] = [f"{value:.3f}" for value in shapley]
    if rates := report.limiting_rates(standing):
        for title, mix in zip(("Determinant rule's rate", "Equalising rate"), rates, strict=True):
            columns[title] = [report.percent(rate) for rate in mix]
    if columns:
        print_columns({"Party": standing.parties, **columns})
