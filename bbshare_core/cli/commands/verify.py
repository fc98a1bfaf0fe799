"""`bbshare verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from bbshare_core.cli.output import say, warn
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.reports.documents import PACKAGES, SHARED
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.package import STATEMENT
from bbshare_core.reports.summary import outcome
from bbshare_core.storage.deal_file import open_deal


def command(
    file: Annotated[Path, Argument(metavar="FILE.bbshare")],
    packages: Annotated[
        list[Path] | None,
        Argument(metavar="[PACKAGE]...", help="A package or a whole export, zipped or not."),
    ] = None,
) -> None:
    """Recompute a deal and check that documents belong to it. The exit code is 1 if not."""
    deal = open_deal(file)
    warn(deal.source.warnings)
    say(f"{deal.name}: input digest {input_digest(settle(deal.source, deal.terms))}")
    for name, terms in deal.scenarios.items():
        say(f"{name}: {outcome(settle(deal.source, terms))}")
    found = [each for path in packages or () for each in _to_check(path)]
    findings = [finding for path in found for finding in verify(deal, path, str(path))]
    for finding in findings:
        say(f"{finding.place}: {finding.sentence}")
    if not all(finding.passes for finding in findings):
        raise Exit(1)


def _to_check(path: Path) -> list[Path]:
    """Return the package or export at `path`, or else the zips in that folder."""
    if path.is_file() or any((path / name).exists() for name in (STATEMENT, PACKAGES, *SHARED)):
        return [path]
    if found := sorted(path.glob("*.zip")):
        warn([f"{path} is not a whole export, so its packages are only checked one by one."])
        return found
    raise InputError(str(path), "there is no package there.", "Give a package that bbshare wrote.")
