"""Hand-over: the documents that people leave with."""

from bbshare_core.ui import handover, navigation, state
from bbshare_core.ui.agreement import agreement_fields

deal, settlement = state.current_deal(), state.current_settlement()
handover.summary(deal, settlement)
agreement_fields(deal.agreement)
handover.downloads(deal)
handover.transfers(settlement)
handover.details(deal)
navigation.link("payments", "Back to the payments")
