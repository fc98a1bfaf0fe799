"""The printable cards that lead students to their seats. A card never shows the brief."""

from collections.abc import Mapping

import segno

from bbshare_core.exercise.record import Exercise
from bbshare_core.reports.html import render


def cards_html(exercise: Exercise, links: Mapping[tuple[int, str], str]) -> bytes:
    """Return a page with a card for each of `links`, which are by table number and party."""
    tables: dict[int, list[dict[str, object]]] = {}
    for (number, party), link in sorted(links.items()):
        code = segno.make_qr(link, error="m").svg_inline(omitsize=True, light="#fff")
        is_shared = (number, party) in exercise.shared_seats
        card = {"party": party, "link": link, "code": code, "is_shared": is_shared}
        tables.setdefault(number, []).append(card)
    return render("seat_cards.html", tables=tables)
