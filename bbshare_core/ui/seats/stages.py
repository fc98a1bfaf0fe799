"""Where the negotiation stands, and the host's next step in it."""

from functools import partial

import streamlit as st

from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import counted, listing
from bbshare_core.importing.uploads import Sent, read_upload, uploads_of
from bbshare_core.jobs.deal_gains import gains_of
from bbshare_core.negotiation.host import Overview, why_no_submissions
from bbshare_core.reports.html import moment_text
from bbshare_core.reports.summary import outcome
from bbshare_core.storage.allowance import is_shared
from bbshare_core.ui import navigation, state
from bbshare_core.ui.notices import alert, errors_noted, notify
from bbshare_core.ui.questions import ask
from bbshare_core.ui.seats.hosting import current_host
from bbshare_core.ui.text import literal
from bbshare_core.ui.widgets import bound, lead, scoped

_REOPENING = (
    "A party that has seen its share can send its file again with one case changed, and read that "
    "case's label off the change in its share. Each time that you reopen submissions and show the "
    "shares again, every party can probe the labels in that way. Reopen only for a real "
    "correction or a new party. The terms leave the table meanwhile, and acceptances are void."
)


def summary(overview: Overview) -> None:
    """Say in a sentence or two where the negotiation stands."""
    seats, table = overview.seats, overview.table
    if overview.negotiation.takes_files:
        missing = [seat.party for seat in seats if not seat.file]
        sent = f"{len(seats) - len(missing)} of {len(seats)} parties have sent a file"
        awaited = missing and overview.negotiation.awaits_files(overview.deal)
        lead(
            f"Submissions are open, and {sent}."
            + (f" Waiting for {listing(missing)}." if awaited else "")
        )
    elif table is None:
        lead("Nothing is on the table, so the parties' pages show no shares and no terms.")
    elif table.frozen:
        since = changes_since_agreed(overview.deal.showing(table.chosen.id))
        lead(
            f"“{table.active}” was agreed on {moment_text(table.frozen.time)}, and is frozen. Each "
            "party can download its package from its page."
            + (f" Since then, {since}; the agreement stays as it was." if since else "")
        )
    else:
        waiting = [seat.party for seat in seats if seat.is_on_table and not seat.has_accepted]
        count = len(table.source.parties)
        lead(
            f"“{table.active}” is on the table, and {count - len(waiting)} of {count} parties have "
            f"accepted it. Waiting for {listing(waiting)}."
        )


def next_step(overview: Overview) -> None:
    """Show the controls that move the negotiation on."""
    if overview.negotiation.takes_files:
        _closing(overview)
        return
    deal, table = overview.deal, overview.table
    if not uploads_of(deal).applied and (upload := uploads_of(deal).own):
        problem = read_upload(state.files(), upload).problem
        alert("error", f"The files could not be read together. {problem}")
        navigation.link("parties", "Correct that under Upload, or reopen submissions below")
    with st.card("The table", border=True):
        shown = table or deal.in_force
        if not overview.negotiation.awaits_files(deal):
            _scenario_facts(shown, is_on_table=table is not None)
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
            is_taken = (proposal.price, proposal.free) == (table.terms.price, table.terms.free)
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
    for caution in settlement.cautions:
        alert("warning", caution)
    if shown.predictions and not shown.predictions.label_count:
        alert("warning", "No case has a label, so these shares cannot follow the parties' skill.")
        navigation.link("contributions", "Add labels")
    limits = zip(settlement.parties, settlement.limits, settlement.payments, strict=True)
    if spent := [party for party, limit, paid in limits if limit == "budget" and paid]:
        alert("warning", f"The payment of {listing(spent)} shows everyone its budget in the terms.")
    if not gains_of(state.workspace(), state.current_draft().id, shown).curves:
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
            st.button("Mark as agreed", scoped("mark agreed"), on_click=_ask_to_mark, args=marking)
    if table:
        st.button("Take it off the table", scoped("clear table"), on_click=put, args=(None,))
    if is_shared():
        why_not = why_no_submissions(deal)
        st.button(
            "Reopen submissions" if uploads_of(deal).own else "Open submissions",
            scoped("open submissions"),
            help=why_not and why_not.capitalize(),
            disabled=why_not is not None,
            on_click=_ask_to_open,
        )


def _ask_to_mark(shown: Deal, revision: int) -> None:
    text = (
        f"This freezes “{shown.active}” with today's predictions. While it is on the table, each "
        "party can download its rows. It cannot be undone, and neither can any earlier change."
    )
    mark = partial(current_host().mark_agreed, shown.chosen.id, revision)
    ask("Mark as agreed?", text, {"Freeze it": mark})


@errors_noted()
def _ask_to_open() -> None:
    if state.current_deal().predictions:
        ask("Reopen submissions?", _REOPENING, {"Reopen": current_host().open_submissions})
    else:
        current_host().open_submissions()


def _closing(overview: Overview) -> None:
    about = (
        "Until you close them, a party sees only what was understood of its own file. Closing "
        "reads all files together. No party sees a share before you put a scenario on the table."
    )
    with st.card("Submissions", caption=about, border=True):
        file = st.file_uploader(
            "Your true labels, if you have any: a file with the columns id and label",
            key=scoped("host's labels"),
        )
        labels = (file.name, file.getvalue()) if file else None
        st.button(
            "Close submissions",
            scoped("close submissions"),
            type="primary",
            on_click=_ask_to_close,
            args=(overview, labels),
        )


@errors_noted()
def _ask_to_close(overview: Overview, labels: Sent | None) -> None:
    deal, seats = overview.deal, overview.seats
    has_earlier = deal.source.parties if deal.predictions else ()
    missing = [seat.party for seat in seats if not seat.file and seat.party not in has_earlier]
    if missing and len(seats) - len(missing) >= 2:
        text = f"No file has come from {listing(missing)}, who will have no part in the deal."
        ask("Close submissions?", text, {"Close them": partial(_close, labels)})
    else:
        _close(labels)


def _close(labels: Sent | None) -> None:
    current_host().close_submissions(labels)
    deal = state.latest_draft().deal
    if deal.predictions and uploads_of(deal).applied:
        cases, labelled = counted(deal.source.cases, "case"), deal.predictions.label_count
        parties = len(deal.source.parties)
        notify("success", f"The deal has {parties} parties and {cases}, {labelled:,} with a label.")
