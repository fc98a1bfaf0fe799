"""`bbshare labels`."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.assurance.label_need import label_need, need_sentences
from bbshare_core.cli.agreed import warn_of_frozen_inputs
from bbshare_core.cli.inputs import Inputs, takes_inputs
from bbshare_core.cli.output import say, warn
from bbshare_core.deal.choices import fit_terms
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.importing.labelling import with_label_file
from bbshare_core.reports.label_sheet import sheet_bytes
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.valuation.methods.choice import default_method
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.sheet import choose_cases


@takes_inputs
def command(
    inputs: Inputs,
    count: Annotated[int, Option(metavar="N", help="How many more cases to ask for.")],
    out: Annotated[Path, Option(metavar="FILE.csv", help="The sheet to write.")],
    seed: Annotated[int, Option(metavar="S", help="Another seed draws other cases.")] = 0,
) -> None:
    """Write a sheet of the cases that are most worth labelling next, after the labels so far."""
    if out.suffix.lower() != ".csv":
        raise InputError(f"--out {out}", "the sheet is a CSV file.", "End its name in .csv.")
    deal = inputs.load()
    if (predictions := deal.predictions) is None:
        cause = "the deal has typed shares, and no cases to label."
        raise InputError(inputs.paths[0], cause, "Give the parties' predictions.")
    content = sheet_bytes(predictions, choose_cases(predictions, count, seed))
    _refuse_loss(out, content, predictions)
    write_atomically(out, content)
    warn(predictions.warnings)
    if not inputs.labels:  # adding labels has warned already
        warn_of_frozen_inputs(deal)
    method = (
        deal.terms.method if deal.chosen.method_by_hand else default_method(predictions, "skill")
    )
    settlement = settle(predictions, fit_terms(predictions, replace(deal.chosen, method=method))[0])
    say(need_sentences(settlement, label_need(settlement)))
    say(
        f"Wrote {out}: {counted(predictions.label_count, 'label')} so far, and then "
        f"{counted(count, 'case')} to label."
    )
    say(
        f"Fill in each empty label; the classes are {listing(predictions.classes, 12)}. Leave the "
        "chances as they are. Then give the file as --labels, here or to any other command."
    )


def _refuse_loss(out: Path, content: bytes, predictions: Predictions) -> None:
    """Labels are costly, so only a sheet whose labels are all in the new one is overwritten."""
    if not out.is_file() or (present := out.read_bytes()) in (b"", content):
        return
    try:
        both = with_label_file(predictions, out.name, present)
    except InputError:
        cause = "it exists, and is no sheet of this deal."
        raise InputError(f"--out {out}", cause, "Give another name.") from None
    if lost := int((both.labels != predictions.labels).sum()):
        cause = f"it holds {counted(lost, 'label')} that the new sheet would lose."
        raise InputError(f"--out {out}", cause, "Give it as --labels too, or give another name.")
