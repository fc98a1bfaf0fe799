"""`bbshare bound`."""

from typing import Annotated

from typer import Option

from bbshare_core.cli.options import Json
from bbshare_core.cli.output import print_json, say
from bbshare_core.deal.bound import DEFAULT_DELTA, Bound


def command(
    own_rows: Annotated[int, Option(help="Rows of the party's own training data.")],
    reward_rows: Annotated[int, Option(help="Rows of the ensemble that the party receives.")],
    vc_dim: Annotated[float, Option(help="The VC dimension of its model.")],
    divergence: Annotated[float, Option(help="Its data's distance from the cases, 0 to 2.")],
    ensemble_error: Annotated[float, Option(help="The ensemble's error, 0 to 1.")],
    delta: Annotated[float, Option(help="The chance that the bound fails.")] = DEFAULT_DELTA,
    as_json: Json = False,
) -> None:
    """Bound how much retraining on a reward can raise one party's error."""
    bound = Bound(own_rows, reward_rows, vc_dim, divergence, ensemble_error, delta)
    if as_json:
        print_json(
            {"alpha_star": bound.alpha_star, "epsilon": bound.epsilon, "vacuous": bound.vacuous}
        )
        return
    say(f"Best weight on reward rows (alpha*): {bound.alpha_star:.4f}")
    say(f"Bound on the rise in error (epsilon): {bound.epsilon:,.4f}")
    if bound.vacuous:
        say("The bound is vacuous: an error lies between 0 and 1, so it promises nothing.")
