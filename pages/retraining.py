"""Retraining: what the rewards really do for each party's model."""

from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.retraining.views import predictions_view, simulated_view, typed_view

deal = state.current_deal()
with errors_shown():
    if simulation := simulation_of(deal):
        simulated_view(simulation)
    elif deal.predictions:
        predictions_view()
    else:
        typed_view(deal)
navigation.link("advice", "Next: which price suits everyone")
