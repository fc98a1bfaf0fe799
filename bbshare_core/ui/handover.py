"""The parts of the Hand-over page."""

from collections.abc import Callable
from datetime import date
from functools import partial

import streamlit as st

from bbshare_core.arrays import MAX_SEED
from bbshare_core.assurance.flags import flags_of
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.ledger import ledger_of
from bbshare_core.deal.settlement import Settlement
from bbshare_core.deal.term_changes import SetTerms
from bbshare_core.errors import counted
from bbshare_core.jobs.deal_gains import gains_of
from bbshare_core.negotiation.offer import offer_name, offer_of, offer_sheet
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.documents import documents, export_files, package_name
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.file_names import safe_file_name
from bbshare_core.reports.package import package_bytes, zip_bytes
from bbshare_core.reports.summary import failures, flags_text, open_flags_warning
from bbshare_core.reports.term_sheet import term_sheet
from bbshare_core.ui import navigation, state
from bbshare_core.ui.agreement import agreement_button
from bbshare_core.ui.notices import alert
from bbshare_core.ui.scenarios.managing import download_deal, latest_deal
from bbshare_core.ui.share_warnings import share_warnings
from bbshare_core.ui.widgets import (
    bound,
    cells,
    download_button,
    headline,
    lazy_tabs,
    lead,
    pick_party,
    scoped,
    table,
)


def summary(deal: Deal, settlement: Settlement) -> None:
    """Show how much money moves, what is still open, and what the rows disclose."""
    transfers, money = ledger_of(settlement).transfers, settlement.terms.money
    ends = dict.fromkeys(f"{end(settlement.reward_rows):,}" for end in (min, max))
    rows = f"each party gets {' to '.join(ends)} rows"
    total = money(sum(transfer.amount for transfer in transfers))
    moving = f"{total} changes hands" if transfers else "no money changes hands"
    fee = settlement.terms.host_fee
    besides = f" The parties also pay the host a fee of {money(fee)}." if fee else ""
    agreed = " and its agreed shares" if settlement.is_agreed else ""
    lead(f"Under “{deal.active}”{agreed}, {moving}, and {rows}.{besides}")
    flags, blanks = flags_of(deal), deal.agreement.blanks
    headline(
        {
            "Transfers": f"{len(transfers)}",
            "Term sheet": f"{counted(len(blanks), 'blank')} to fill in" if blanks else "Complete",
            "Audit flags": flags_text(flags) if deal.predictions else "Not audited",
        }
    )
    if failures(settlement):
        alert("warning", "These terms fail a fairness check. The Payments page shows which.")
    share_warnings(settlement.contributions)
    if open_flags := open_flags_warning(flags):
        alert("warning", open_flags)
        navigation.link("audit", "Answer or dismiss the flags")
    for warning in disclosures(settlement.contributions.ensemble):
        alert("warning", warning)


def downloads(deal: Deal) -> None:
    """Show the download buttons. Each makes its file from the deal as it is stored at the click."""
    workspace, deal_id = state.workspace(), state.current_draft().id
    latest, stem = latest_deal(), safe_file_name(f"{deal.name} {deal.active}")

    def document(name: str) -> Callable[[], bytes]:
        return lambda: documents(latest())[name]()

    def package(party: str) -> bytes:
        now = latest().in_force
        return package_bytes(now, now.source.parties.index(now.current_name(party)))

    def offer(party: str) -> bytes:
        now = latest().in_force
        return offer_sheet(offer_of(gains_of(workspace, deal_id, now), now.current_name(party)))

    everyone, one, host = cells(3, 260)
    with everyone.card("For the meeting", caption="The term sheet prints on A4.", border=True):
        if not deal.frozen:
            agreement_button(deal.agreement)
        if (due := deal.agreement.due) and due < date.today():
            alert("warning", f"The due date, {due.day} {due:%B %Y}, has passed.")
        download_button(
            "Term sheet", document("term-sheet.html"), f"{stem}-term-sheet.html", type="primary"
        )
        download_button("Ledger for Excel", document("ledger.xlsx"), f"{stem}-ledger.xlsx")
        with st.container(horizontal=True):
            download_button("Ledger CSV", document("ledger.csv"), f"{stem}-ledger.csv")
            download_button("Transfers CSV", document("transfers.csv"), f"{stem}-transfers.csv")
    about = "The offer sheet holds no rows. The package has them, with a guide and its statement."
    with one.card("For each party", caption=about, border=True):
        party = pick_party("Party", "package party", deal.source.parties)
        name = deal.source.parties[party]
        download_button("Its offer sheet", partial(offer, name), offer_name(party, name))
        download_button("Its package", partial(package, name), package_name(deal, party))
    with host.card("For the host alone", caption="These hold every party's part.", border=True):
        download_button(
            "All documents",
            lambda: zip_bytes({name: make() for name, make in export_files(latest()).items()}),
            f"{stem}.zip",
        )
        download_deal(deal)


def transfers(settlement: Settlement) -> None:
    """Show the transfers that settle the deal, if there are any."""
    if found := ledger_of(settlement).transfers:
        with st.card("Transfers that settle the deal", border=True):
            amounts = [settlement.terms.money(transfer.amount) for transfer in found]
            payers, payees = [t.payer for t in found], [t.payee for t in found]
            table({"From": payers, "To": payees, "Amount": amounts}, left=2)


def details(deal: Deal) -> None:
    """Show the tabs with the term sheet, the package check and the seed."""
    panels = {"Term sheet": _preview, "Verify documents": _verify, "Which cases": _seed}
    lazy_tabs("handover view", panels, deal)


def _preview(deal: Deal) -> None:
    st.iframe(term_sheet(deal).decode(), height=700, alt="The term sheet")


def _verify(deal: Deal) -> None:
    label = "A party's package, or the zip of all documents, to check against this deal"
    if file := st.file_uploader(label, "zip", key=scoped("documents to verify")):
        *parts, whole = verify(state.current_draft().deal, file, file.name)
        alert("success" if whole.passes else "error", whole.sentence)
        for part in parts:
            if not part.passes:
                lead(f"{part.place}: {part.sentence}")


def _seed(deal: Deal) -> None:
    def reseed(seed: int) -> None:
        state.apply(SetTerms(deal.chosen.id, {"seed": seed}))

    st.caption(
        "The seed fixes the order in which cases are handed out. It changes which rows a party "
        "gets, never how many. Agree on it before anyone has seen the rows."
    )
    st.number_input(
        "Seed",
        0,
        MAX_SEED,
        width=200,
        disabled=deal.frozen is not None,
        **bound("reward seed", deal.terms.seed, reseed),
    )
