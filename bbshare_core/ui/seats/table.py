"""The scenario that the parties see, their proposals for it, and freezing it."""

from functools import partial

import streamlit as st

from bbshare_core.assurance.flags import flags_of
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import listing
from bbshare_core.importing.uploads import read_upload, uploads_of
from bbshare_core.jobs.deal_gains import gains_of
from bbshare_core.negotiation.host import Overview
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.summary import open_flags_warning, outcome
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import alert, errors_noted
from bbshare_core.ui.questions import ask
from bbshare_core.ui.seats.hosting import current_host
from bbshare_core.ui.seats.submissions import opening_button
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, lead, scoped, warnings_box


def controls(overview: Overview) -> None:
    """Show what is on the table or would be, and the buttons that move the negotiation on."""
    deal, table = overview.deal, overview.table
    if not uploads_of(deal).applied and (upload := uploads_of(deal).own):
        problem = read_upload(state.files(), upload).problem
        alert("error", f"The files could not be read together. {problem}")
        navigation.link("parties", "Correct that under Upload, or reopen submissions below")
    if waiting := [seat.party for seat in overview.seats if seat.file_waits]:
        alert(
            "warning",
            f"The latest file of {listing(waiting)} is not in the deal, as after an Undo.",
        )
        take = errors_noted()(current_host().close_submissions)
        st.button("Take the waiting files", scoped("take files"), on_click=take)
    with st.card("The table", border=True):
        shown = table or deal.in_force
        if not overview.negotiation.awaits_files(deal):
            _scenario_facts(shown, is_on_table=table is not None)
        if table and table.chosen.id != deal.chosen.id:
            text = f"You are viewing “{deal.active}”, which the parties do not see."
            if table.frozen:
                text += (
                    " If it goes on the table, the agreement stands, but its packages are hidden."
                )
            alert("info", text)
        with st.container(horizontal=True):
            _table_buttons(overview, shown)
        if table and not table.frozen:
            st.toggle(
                "Put the parties' proposals on the table without asking me",
                **bound(
                    "proposals apply",
                    overview.negotiation.proposals_apply,
                    current_host().let_proposals_apply,
                ),
            )


def proposals(overview: Overview) -> None:
    """Show each party's latest proposal, with a button that takes it."""
    table = overview.table
    made = [(seat.party, seat.proposal) for seat in overview.seats if seat.proposal]
    if not (table and made) or table.frozen:
        return
    with st.card("Proposals", border=True):
        for party, proposal in made:
            price, free = table.terms.money(proposal.price), f"{100 * proposal.free:g}%"
            note = f" Its note: “{proposal.note}”" if proposal.note else ""
            is_taken = proposal.is_met_by(table.terms)
            row = st.container(horizontal=True, vertical_alignment="center")
            text = f"{party} proposes a price of {price}, with a free part of {free}.{note}"
            row.markdown(literal(text), anchors=False, width="stretch")
            row.button(
                "On the table" if is_taken else "Take this proposal",
                scoped(f"take {party!r} {proposal.time}"),
                disabled=is_taken,
                on_click=errors_noted()(current_host().adopt),
                args=(party, proposal),
            )


def _scenario_facts(shown: Deal, *, is_on_table: bool) -> None:
    terms, settlement = shown.terms, settle(shown.source, shown.terms)
    lead(
        f"“{shown.active}” has a price of {terms.money(terms.price)} and a free part of "
        f"{100 * terms.free:g}%. {outcome(settlement)}"
    )
    if shown.frozen:
        return
    if is_on_table:
        st.caption(
            "The parties see each change to it at once. To try ideas in private, duplicate it."
        )
    else:
        st.caption(
            "Set its price on the Payments page, and its clauses on Hand-over, before you show it."
        )
    # The last acceptance releases the rows, so what Hand-over would warn of must be seen here.
    flags = filter(None, [open_flags_warning(flags_of(shown))])
    warnings_box(
        [*settlement.cautions, *flags, *disclosures(settlement.contributions.ensemble)],
        "warnings to read before the parties accept",
    )
    if shown.predictions and not shown.predictions.label_count:
        alert("warning", "No case has a label, so these shares cannot follow the parties' skill.")
        navigation.link("contributions", "Add labels")
    limits = zip(settlement.parties, settlement.limits, settlement.payments, strict=True)
    if spent := [party for party, limit, paid in limits if limit == "budget" and paid]:
        alert("warning", f"The payment of {listing(spent)} shows everyone its budget in the terms.")
    gains = gains_of(state.workspace(), state.current_draft().id, shown)
    if gains.outdated:
        alert("warning", gains.outdated)
    if not gains.curves:
        alert(
            "info",
            "There are no gain curves yet, so no party can see its surplus or its best payment. "
            "Measure them under Retraining, or type them under Advice.",
        )


def _table_buttons(overview: Overview, shown: Deal) -> None:
    host, deal, table = current_host(), overview.deal, overview.table
    put = errors_noted()(host.put_on_table)
    if not overview.negotiation.awaits_files(deal):
        if is_shared() and (table is None or table.chosen.id != deal.chosen.id):
            label = f"Put “{deal.active}” on the table{' instead' if table else ''}"
            key = scoped("put on table")
            st.button(literal(label), key, type="primary", on_click=put, args=(deal.chosen.id,))
        if not shown.frozen:
            marking = (shown, state.current_draft().status.revision)
            label = literal(f"Mark “{shown.active}” as agreed")
            st.button(label, scoped("mark agreed"), on_click=_ask_to_mark, args=marking)
    if table:
        st.button("Take it off the table", scoped("clear table"), on_click=put, args=(None,))
    if is_shared():
        opening_button(deal)


def _ask_to_mark(shown: Deal, revision: int) -> None:
    text = (
        f"This freezes “{shown.active}” with today's predictions. While it is on the table, each "
        "party can download its rows. It cannot be undone, and neither can any earlier change."
    )
    mark = partial(current_host().mark_agreed, shown.chosen.id, revision)
    ask("Mark as agreed?", text, {"Freeze it": mark})
