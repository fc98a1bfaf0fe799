"""`bbshare export`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from bbshare_core.assurance.flags import flags_of
from bbshare_core.cli.options import Scenario, with_scenario
from bbshare_core.cli.output import say, warn
from bbshare_core.deal.agreed_shares import why_paused
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError, listing
from bbshare_core.reports.disclosure import disclosures
from bbshare_core.reports.documents import PACKAGES, export_files
from bbshare_core.storage.atomic import write_together
from bbshare_core.storage.deal_file import open_deal


def command(
    file: Annotated[Path, Argument(metavar="FILE.bbshare")],
    out: Annotated[Path, Option(metavar="DIR", help="The folder to write the documents to.")],
    scenario: Scenario = None,
) -> None:
    """Write the term sheet, the ledger and a package for each party: all of them, or none."""
    deal = with_scenario(open_deal(file), scenario).in_force
    if out.exists() and not out.is_dir():
        raise InputError(f"--out {out}", "it is a file.", "Give a folder.")
    makers = export_files(deal)
    present = sorted(path.name for path in out.glob(f"{PACKAGES}/*.zip"))
    if others := [name for name in present if f"{PACKAGES}/{name}" not in makers]:
        raise InputError(
            f"--out {out}",
            f"it holds packages of another deal ({listing(others)}) that may be sent by mistake.",
            "Give another folder, or move those packages.",
        )
    write_together(out, makers)
    for name in makers:
        say(str(out / name))
    warn(flag.sentence for flag in flags_of(deal) if flag.is_open)
    warn(filter(None, [why_paused(deal.source, deal.chosen.shares)]))
    settlement = settle(deal.source, deal.terms)
    warn([*settlement.cautions, *disclosures(settlement.contributions.ensemble)])
