"""The term sheet: one self-contained HTML page that prints on A4."""

from datetime import date

from bbshare_core.assurance.agreed import against_measured
from bbshare_core.assurance.copy_gains import copy_warnings
from bbshare_core.assurance.flags import flags_of
from bbshare_core.assurance.intervals import close_call, share_intervals
from bbshare_core.assurance.quality import against_best_party, quality
from bbshare_core.deal.agreed_shares import normalising_note
from bbshare_core.deal.agreement import PASSING_ON
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.goals import row_prices
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.pairs import shown_checks
from bbshare_core.deal.settlement import settle
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.fingerprints import agreement_digest, input_digest, party_digests
from bbshare_core.reports.html import render
from bbshare_core.reports.summary import (
    evidence_notes,
    failures,
    flags_text,
    method_text,
    open_flags_warning,
    paying_for_no_row,
)
from bbshare_core.valuation.predictions import coverage_text
from bbshare_core.valuation.scoring import scores_alone
from bbshare_core.version import __version__

_MAX_FLOW_PARTIES = 7  # a wider table of who owes whom does not fit the page


def term_sheet(deal: Deal) -> bytes:
    """Return the term sheet of the current scenario.

    All money in it comes from the ledger, so it adds up exactly. Every party reads it, so it
    gives no budget. An agreed scenario is given as it was frozen.
    """
    deal = deal.in_force
    settlement = settle(deal.source, deal.terms)
    ensemble, count = settlement.contributions.ensemble, len(settlement.parties)
    flags, predictions = flags_of(deal), deal.predictions
    return render(
        "term_sheet.html",
        deal=deal,
        s=settlement,
        terms=settlement.terms,
        money=settlement.terms.money,
        ledger=ledger_of(settlement),
        show_flow=count <= _MAX_FLOW_PARTIES,
        row_prices=row_prices(settlement),
        row_money=settlement.terms.money.finer(settlement.terms.price / deal.source.cases),
        agreement=deal.agreement,
        agreement_digest=agreement_digest(deal.agreement),
        passing_on=PASSING_ON,
        method=method_text(ensemble.method if ensemble else None),
        ensemble=ensemble,
        quality=quality(ensemble, deal.measure) if ensemble else None,
        comparison=against_best_party(ensemble, deal.measure) if ensemble else None,
        close_call=close_call(ensemble) if ensemble and not settlement.is_agreed else None,
        against_measured=against_measured(settlement) if settlement.is_agreed else None,
        normalising=normalising_note(settlement.terms.shares),
        coverage=[*map(coverage_text, predictions.coverage)]
        if predictions and predictions.is_partial
        else (),
        evidence_notes=evidence_notes(predictions) if predictions else (),
        share_intervals=share_intervals(ensemble).shares if ensemble else None,
        scores=scores_alone(ensemble.predictions, deal.measure) if ensemble else (),
        failures=failures(settlement),
        flags=flags,
        copy_warnings=copy_warnings(deal),
        flags_text=flags_text(flags),
        open_flags=open_flags_warning(flags),
        disclosures=disclosures(ensemble),
        checks=shown_checks(settlement),
        no_row=paying_for_no_row(settlement),
        input_digest=input_digest(settlement),
        party_digests=party_digests(settlement),
        version=__version__,
        today=date.today(),
    )
