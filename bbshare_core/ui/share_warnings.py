"""The warnings on the shares, for every page on which money follows from them."""

from contextlib import suppress

from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.deal.agreed_shares import ABOUT_MEASURED, why_paused
from bbshare_core.deal.term_changes import SetMethod
from bbshare_core.errors import BBShareError
from bbshare_core.importing.uploads import uploads_of
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import alert
from bbshare_core.ui.widgets import change_button
from bbshare_core.valuation.contributions import Contributions
from bbshare_core.valuation.methods.registry import METHODS


def refused_files_warning(*, link: bool = True) -> None:
    """Say so if the deal's numbers come from older files, because its latest ones are refused."""
    with suppress(BBShareError):  # the Upload tab reports a damaged list of files
        if not uploads_of(state.current_deal()).applied:
            alert(
                "warning",
                "A change to this deal's files was refused, so every number here still comes "
                "from the files as they were before. Correct it under Upload on the Parties "
                "page, or use Undo.",
            )
            if link:
                navigation.link("parties", "See what was refused")


def share_noun() -> str:
    """Return what to call a share under the method, so that it is not taken for an agreed one."""
    return "measured share" if state.current_deal().terms.shares else "share"


def share_warnings(contributions: Contributions) -> None:
    """Show why the shares may mislead, each time with the way to put it right."""
    refused_files_warning()
    if not (ensemble := contributions.ensemble):
        return
    deal = state.current_deal()
    if paused := why_paused(deal.source, deal.chosen.shares):
        alert("warning", paused)
    if warnings := (*ensemble.warnings, *contributions.cautions):
        alert("warning", " ".join((ABOUT_MEASURED, *warnings) if deal.terms.shares else warnings))
    if contributions.cautions and not METHODS["skill"].lacks(ensemble.predictions):
        change_button("Switch to 'skill'", SetMethod(state.scenario_id(), {"name": "skill"}))
    if copies := copy_warnings(deal):
        alert("warning", " ".join(copies))
        navigation.link("audit", "Merge them, or dismiss the flag")
