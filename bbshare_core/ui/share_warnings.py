"""The warnings on the shares, for every page on which money follows from them."""

from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.deal.term_changes import SetMethod
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import change_button
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.methods.registry import METHODS


def share_warnings(contributions: Contributions) -> None:
    """Show why the shares may mislead, each time with the way to put it right."""
    if not (ensemble := contributions.ensemble):
        return
    if warnings := (*ensemble.warnings, *contributions.cautions):
        alert("warning", " ".join(warnings))
    if contributions.cautions and not METHODS["skill"].lacks(ensemble.predictions):
        change_button("Switch to 'skill'", SetMethod(state.scenario_id(), {"name": "skill"}))
    if copies := copy_warnings(state.current_deal()):
        alert("warning", " ".join(copies))
        navigation.link("audit", "Merge them, or dismiss the flag")
