"""Retraining: what the rewards really do for each party's model."""

from bbshare_core.simulation.manifest import simulation_of
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import errors_shown
from bbshare_core.ui.retraining.views import simulated_view, unsimulated_view

deal = state.current_deal()
with errors_shown():
    if simulation := simulation_of(deal):
        simulated_view(simulation)
    else:
        unsimulated_view(deal)
navigation.link("scenarios", "Next: compare offers side by side")
