"""`bbshare offer`."""

from functools import partial
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbshare_core.cli.gains_file import GAINS, GainsEncoding, read_gains_file
from bbshare_core.cli.options import Scenario, with_scenario
from bbshare_core.cli.output import say, warn
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.jobs.deal_gains import DealGains
from bbshare_core.negotiation.offer import offer_name, offer_of, offer_sheet
from bbshare_core.storage.atomic import write_together
from bbshare_core.storage.deal_file import open_deal
from bbshare_core.storage.worth import Worth


def command(
    file: Annotated[Path, Argument(metavar="FILE.bbshare")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the sheets to.")],
    scenario: Scenario = None,
    gains: Annotated[Path | None, GAINS] = None,
    gains_encoding: GainsEncoding = None,
) -> None:
    """Write an offer sheet for each party: its share and why, its rows and money, but no row."""
    deal = with_scenario(open_deal(file), scenario).in_force
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out}", "it is a file.", "Give a folder.")
    typed = read_gains_file(gains, gains_encoding, deal) if gains else {}
    known = DealGains(deal, Worth(typed_gains=typed), None)
    sheets = {
        offer_name(position, party): partial(offer_sheet, offer_of(known, party))
        for position, party in enumerate(deal.source.parties)
    }
    write_together(out, dict(sheets))
    for name in sheets:
        say(str(out / name))
    warn(settle(deal.source, deal.terms).cautions)
