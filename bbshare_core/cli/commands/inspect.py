"""bbshare inspect"""

from typing import Any

from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.options import Json
from bbshare_core.cli.output import print_json, say
from bbshare_core.importing.report import FileReport, Reading, reading_of
from bbshare_core.importing.wording import facts, summary


@takes_inputs
def command(inputs: Inputs, as_json: Json = False) -> None:
    """Show how prediction files are understood. One party's file is enough."""
    deal = inputs.stored_deal()
    reading = reading_of(inputs.paths[0], deal.source) if deal else inputs.read(alone=True)
    if as_json:
        print_json(_document(reading))
    else:
        _print(reading)
    if reading.problem:
        raise reading.problem


def _print(reading: Reading) -> None:
    for file in reading.files:
        say(file.place)
        lines = [*facts(file), *(("warning", note) for note in file.notes)]
        lines += [("refused", str(file.problem))] if file.problem else []
        for heading, text in lines:
            say(f"  {heading:<9} {text}")
        say()
    for note in reading.notes:
        say(f"warning: {note}")
    if not reading.problem:
        say(summary(reading))


def _document(reading: Reading) -> dict[str, Any]:
    return {
        "files": [_file(file) for file in reading.files],
        "cases": reading.cases,
        "labelled_cases": reading.labelled,
        "classes": reading.classes,
        "warnings": reading.warnings,
        "error": str(reading.problem) if reading.problem else None,
    }


def _file(file: FileReport) -> dict[str, Any]:
    return {
        "name": file.name,
        "path": file.place,
        "holds": file.holds,
        "columns": [{"name": c.name, "role": c.role, "class": c.class_name} for c in file.columns],
        "parties": [
            {
                "name": p.name,
                "scale": p.scale,
                "rows": p.rows,
                "cases": p.cases,
                "accuracy": p.accuracy,
            }
            for p in file.parties
        ],
        "warnings": file.notes,
        "error": str(file.problem) if file.problem else None,
    }
