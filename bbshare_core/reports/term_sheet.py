"""The term sheet: one self-contained HTML page that prints on A4."""

from datetime import date

from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.assurance.flags import flags_of
from bbshare_core.assurance.intervals import close_call, share_intervals
from bbshare_core.assurance.quality import against_best_party, quality
from bbshare_core.deal.checks import CHECKS
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.goals import row_prices
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.settlement import settle
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.fingerprints import input_digest, party_digests
from bbshare_core.reports.html import render
from bbshare_core.reports.summary import (
    checks_text,
    failures,
    flags_text,
    method_text,
    open_flags_warning,
)
from bbshare_core.reports.tables import budget_columns
from bbshare_core.valuation.scoring import scores_alone
from bbshare_core.version import __version__

_MAX_FLOW_PARTIES = 7  # a wider table of who owes whom does not fit the page


def term_sheet(deal: Deal) -> bytes:
    """Return the term sheet of the current scenario.

    All money in it comes from the ledger, so it adds up exactly.
    """
    settlement = settle(deal.source, deal.terms)
    ensemble, count = settlement.contributions.ensemble, len(settlement.parties)
    flags = flags_of(deal)
    return render(
        "term_sheet.html",
        deal=deal,
        s=settlement,
        terms=settlement.terms,
        money=settlement.terms.money,
        ledger=ledger_of(settlement),
        show_flow=count <= _MAX_FLOW_PARTIES,
        row_prices=row_prices(settlement),
        budgets=budget_columns(settlement) if deal.terms.budgets else None,
        method=method_text(ensemble.method if ensemble else None),
        ensemble=ensemble,
        quality=quality(ensemble, deal.measure) if ensemble else None,
        comparison=against_best_party(ensemble, deal.measure) if ensemble else None,
        close_call=close_call(ensemble) if ensemble else None,
        share_intervals=share_intervals(ensemble).shares if ensemble else None,
        scores=scores_alone(ensemble.predictions, deal.measure) if ensemble else (),
        checks_text=checks_text(settlement),
        failures=failures(settlement),
        flags=flags,
        copy_warnings=copy_warnings(deal),
        flags_text=flags_text(flags),
        open_flags=open_flags_warning(flags),
        disclosures=disclosures(ensemble),
        descriptions=CHECKS,
        input_digest=input_digest(settlement),
        party_digests=party_digests(settlement),
        version=__version__,
        today=date.today(),
    )
