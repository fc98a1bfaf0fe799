"""`bbshare verify`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit

from bbshare_core.cli.output import say, warn
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.reports.documents import PACKAGES
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.package import STATEMENT
from bbshare_core.reports.summary import outcome
from bbshare_core.reports.verification import verify_package
from bbshare_core.storage.deal_file import open_deal


def command(
    file: Annotated[Path, Argument(metavar="FILE.bbshare")],
    packages: Annotated[
        list[Path] | None,
        Argument(metavar="[PACKAGE]...", help="A package, zipped or not, or an export folder."),
    ] = None,
) -> None:
    """Recompute a deal and check that packages belong to it. The exit code is 1 if not."""
    deal = open_deal(file)
    warn(deal.source.warnings)
    say(f"{deal.name}: input digest {input_digest(settle(deal.source, deal.terms))}")
    for name, terms in deal.scenarios.items():
        say(f"{name}: {outcome(settle(deal.source, terms))}")
    found = [package for path in packages or () for package in _packages(path)]
    verdicts = [verify_package(deal, path, str(path)) for path in found]
    for path, verdict in zip(found, verdicts, strict=True):
        say(f"{path}: {verdict.sentence}")
    if any(verdict.problems for verdict in verdicts):
        raise Exit(1)


def _packages(path: Path) -> list[Path]:
    """Return the package at `path`, or all the packages in that folder."""
    if path.is_file() or (path / STATEMENT).is_file():
        return [path]
    if found := sorted(path.glob(f"{PACKAGES}/*.zip")) or sorted(path.glob("*.zip")):
        return found
    raise InputError(str(path), "there is no package there.", "Give a package that bbshare wrote.")
