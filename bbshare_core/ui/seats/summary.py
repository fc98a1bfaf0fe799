"""Where the negotiation stands, in words."""

from bbshare_core.deal.agreed import changes_since_agreed
from bbshare_core.errors import listing
from bbshare_core.negotiation.host import Overview
from bbshare_core.reports.html import moment_text


def summary(overview: Overview) -> str:
    """Return the sentences that the Seats page leads with."""
    seats, table = overview.seats, overview.table
    if overview.negotiation.takes_files:
        sent = sum(seat.file is not None for seat in seats)
        text = f"Submissions are open, and {sent} of {len(seats)} parties have sent a file."
        if awaited := overview.awaited:
            text += f" Waiting for {listing(awaited)}."
        if overview.deal.predictions:
            text += " The deal keeps the predictions that it has, unless they are replaced."
        return text
    if table is None:
        text = "Nothing is on the table, so the parties' pages show no shares and no terms."
        if agreed := [frozen.deal.active for frozen in overview.deal.agreed.values()]:
            text += (
                f" Parties can download their packages of {listing(agreed)} only while it is there."
            )
        return text
    if table.frozen:
        since = changes_since_agreed(overview.deal.showing(table.chosen.id))
        text = (
            f"“{table.active}” was agreed on {moment_text(table.frozen.time)}, and is frozen. Each "
            "party can download its package from its page."
        )
        return f"{text} Since then, {since}; the agreement stays as it was." if since else text
    waiting = [seat.party for seat in seats if seat.is_on_table and not seat.has_accepted]
    count = len(table.source.parties)
    return (
        f"“{table.active}” is on the table, and {count - len(waiting)} of {count} parties have "
        f"accepted it. Waiting for {listing(waiting)}."
    )
