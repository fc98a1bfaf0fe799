"""`bbshare retrain`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbshare_core.cli import options
from bbshare_core.cli.terms import takes_terms, with_options
from bbshare_core.cli.training import Alpha, Seeds, measure_to_print, print_answer, resumable
from bbshare_core.retraining.question import DEFAULT_SEEDS, SWEEPS, Question
from bbshare_core.retraining.report import report_in
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.storage.deal_file import SUFFIX, open_deal
from bbshare_core.storage.simulation_folder import read_simulation_folder


@takes_terms("scenario", "method", "measure", "price", "pay")
def command(
    path: Annotated[
        Path, Argument(metavar="DIR", help="A simulation's folder, or a deal file saved from one.")
    ],
    seeds: Seeds = DEFAULT_SEEDS,
    alpha: Alpha = None,
    party: Annotated[str | None, Option(metavar="NAME", help="Retrain only this party.")] = None,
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
    """Retrain a simulation's parties on their rewards, and measure what each gains."""
    question = Question(sweep, party, seeds, alpha, tuple(at or ()))
    deal = open_deal(path) if path.suffix == SUFFIX else read_simulation_folder(path)
    deal, notes = with_options(deal, **terms)
    chosen = deal.measure if terms["measure"] else None
    with resumable(path.resolve(), deal.terms, question) as runner:
        answer = retrain(deal, question, runner)
        measure = measure_to_print(chosen, deal.measure, answer.yardstick, as_json=as_json)
    print_answer(report_in(answer, measure), question, deal.terms.money, notes, as_json=as_json)
