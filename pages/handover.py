"""Hand-over: the documents that people leave with."""

from bbshare_core.ui import handover, navigation, state

deal, settlement = state.current_deal(), state.current_settlement()
handover.summary(deal, settlement)
handover.downloads(deal)
handover.transfers(settlement)
handover.details(deal)
navigation.link("payments", "Back to the payments")
