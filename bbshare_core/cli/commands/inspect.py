"""The `inspect` command."""

from collections.abc import Iterator, Mapping
from typing import Any

from bbshare_core.cli.agreed import warn_of_frozen_inputs
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.options import Json
from bbshare_core.cli.output import error_text, print_json, say
from bbshare_core.cli.proposals import proposal_text
from bbshare_core.importing.proposals import proposals_in
from bbshare_core.importing.report import FileReport, Reading, report_on_stored
from bbshare_core.importing.wording import class_mapping, summary
from bbshare_core.valuation.predictions import coverage_text


@takes_inputs
def command(inputs: Inputs, as_json: Json = False) -> None:
    """Show how prediction files are understood. One party's file is enough."""
    deal = inputs.stored_deal()
    reading = report_on_stored(inputs.paths[0], deal.source) if deal else inputs.read(alone=True)
    if deal and not inputs.labels:  # adding labels has warned already
        warn_of_frozen_inputs(deal)
    sent_files = deal.sent_files if deal else reading.sent_files
    if as_json:
        print_json(_document(reading) | {"sent_files": dict(sent_files)})
    else:
        _print(reading, sent_files if deal else {})
    if reading.problem:
        raise reading.problem


def _print(reading: Reading, sent_files: Mapping[str, tuple[str, ...]]) -> None:
    """`sent_files` are the digests that a stored deal keeps of its parties' files."""
    for file in reading.files:
        say(file.place)
        for heading, text in _facts(file, reading.is_partial):
            say(f"  {heading:<9} {text}")
        for party, digests in sent_files.items():
            say(f"  {'sha256':<9} {party}: {', '.join(digests)}")
        say()
    for note in reading.notes:
        say(f"warning: {note}")
    for proposal in reading.proposals:
        say(proposal_text(proposal))
    if not reading.problem:
        say(summary(reading))


def _facts(file: FileReport, is_partial: bool) -> Iterator[tuple[str, str]]:
    """Yield a heading and a text for each thing that is known about the file."""
    if file.form:
        yield "format", f"{file.form}, {file.rows:,} rows"
    if file.digest:
        yield "sha256", file.digest
    for party in file.parties:
        cases = f"{party.rows:,} cases"
        if party.cases is not None:
            cases = f"{party.cases:,} of {cases} matched"
        if is_partial and party.coverage:
            cases += f"; coverage {coverage_text(party.coverage)}"
        auc = "" if party.auc is None else f"; AUC {party.auc:.3f}"
        accuracy = "" if party.accuracy is None else f"; accuracy {party.accuracy:.2%}"
        yield "party", f"{party.name}: {party.scale}; {cases}{auc}{accuracy}"
    if file.holds != "predictions":
        yield "holds", "true labels" if file.holds == "labels" else "the names of the classes"
    if any(column.role != "ignore" for column in file.columns):
        yield "id", file.id_text or "none"
        yield "label", file.column_for("label") or "none"
    if chance := file.column_for("chance"):
        yield "chance", chance
    if mapping := class_mapping(file):
        yield "classes", mapping
    for note in file.notes:
        yield "warning", note
    if file.problem:
        is_long = proposals_in(file.problem)  # they are printed at the end
        yield "refused", str(file.problem) if is_long else error_text(file.problem)


def _document(reading: Reading) -> dict[str, Any]:
    return {
        "files": [_file(file) for file in reading.files],
        "cases": reading.cases,
        "labelled_cases": reading.labelled,
        "classes": reading.classes,
        "warnings": reading.warnings,
        "error": error_text(reading.problem) if reading.problem else None,
    }


def _file(file: FileReport) -> dict[str, Any]:
    return {
        "name": file.name,
        "path": file.place,
        "sha256": file.digest,
        "holds": file.holds,
        "columns": [{"name": c.name, "role": c.role, "class": c.class_name} for c in file.columns],
        "parties": [
            {
                "name": p.name,
                "scale": p.scale,
                "rows": p.rows,
                "cases": p.cases,
                "coverage": p.coverage,
                "accuracy": p.accuracy,
                "auc": p.auc,
            }
            for p in file.parties
        ],
        "warnings": file.notes,
        "error": error_text(file.problem) if file.problem else None,
    }
