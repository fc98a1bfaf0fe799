"""The gain curves of the current deal."""

from bbshare_core.deal.deal import Deal
from bbshare_core.jobs.deal_gains import DealGains, gains_of, newest_curves
from bbshare_core.retraining.curve_report import CurveReport
from bbshare_core.retraining.curves import Model
from bbshare_core.ui import state


def latest_curves(*models: Model) -> CurveReport | None:
    """Return the current deal's newest curves of one of `models`, or of any."""
    return newest_curves(state.workspace(), state.current_draft().id, state.current_deal(), *models)


def how_to_measure(deal: Deal) -> str:
    """Return what the user must do to get measured gains, as the end of a sentence."""
    lacks_labels = deal.predictions and not deal.predictions.label_count
    return "add some labels under Parties, and retrain" if lacks_labels else "retrain"


def deal_gains() -> DealGains:
    """Return the gains of the current deal."""
    return gains_of(state.workspace(), state.current_draft().id, state.current_deal())
