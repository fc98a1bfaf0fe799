"""`bbshare verify`."""

import zipfile
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from bbshare_core.cli.output import say, warn
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError
from bbshare_core.reports.documents import PACKAGES, SHARED
from bbshare_core.reports.export_verification import verify
from bbshare_core.reports.fingerprints import input_digest
from bbshare_core.reports.package import STATEMENT
from bbshare_core.reports.package_verification import NOT_CHECKED, verify_alone
from bbshare_core.reports.sent_files import check_sent
from bbshare_core.reports.summary import outcome
from bbshare_core.storage.deal_file import SUFFIX, open_deal
from bbshare_core.storage.npz import ZIP_FAULTS


def command(
    paths: Annotated[
        list[Path],
        Argument(
            metavar=f"[FILE{SUFFIX}] [PACKAGE]...",
            help="The deal file if you have it, and packages or a whole export, zipped or not.",
        ),
    ],
    sent: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="The prediction file that you sent, or a zip that holds it."),
    ] = None,
) -> None:
    """Check documents against their deal, or a package alone. The exit code is 1 if any fails."""
    deal = open_deal(paths[0]) if _is_deal_file(paths[0]) else None
    if deal:
        _print_deal(deal)
    found = [each for path in (paths[1:] if deal else paths) for each in _to_check(path)]
    findings = [
        finding
        for path in found
        for finding in (verify(deal, path, str(path)) if deal else verify_alone(path, str(path)))
    ]
    recorded = [pair for finding in findings for pair in finding.sent_files.items()]
    if deal and not found:
        recorded = _all_sent_files(deal)
    findings += [check_sent(path, recorded) for path in sent or ()]
    for finding in findings:
        say(f"{finding.place}: {finding.sentence}")
    if not deal:
        if not sent and any(digests for _, digests in recorded):
            say("To compare the file that you sent with the one on record, add --sent FILE.")
        say(NOT_CHECKED)
    if not all(finding.passes for finding in findings):
        raise Exit(1)


def _is_deal_file(path: Path) -> bool:
    """Return whether `path` is named as a deal file, or is one under another name."""
    if path.suffix.lower() == SUFFIX:
        return True
    try:
        return zipfile.Path(path, "deal.json").exists()
    except (OSError, *ZIP_FAULTS):
        return False


def _print_deal(deal: Deal) -> None:
    deals = deal.each_in_force()
    shown = deals[deal.active]
    warn(shown.source.warnings)
    digest = input_digest(settle(shown.source, shown.terms))
    say(f"{deal.name}: input digest {digest}")
    for name, each in deals.items():
        settlement = settle(each.source, each.terms)
        say(f"{name}: {outcome(settlement)}")
        if (own := input_digest(settlement)) != digest:
            say(f"{name}: input digest {own}")


def _all_sent_files(deal: Deal) -> list[tuple[str, tuple[str, ...]]]:
    deals = [deal, *deal.each_in_force().values()]
    return [pair for each in deals for pair in each.sent_files.items()]


def _to_check(path: Path) -> list[Path]:
    """Return the package or export at `path`, or else the zips in that folder."""
    if path.suffix.lower() == SUFFIX and path.is_file():
        raise InputError(str(path), "it is a deal file.", "Give one deal file, and give it first.")
    if path.is_file() or any((path / name).exists() for name in (STATEMENT, PACKAGES, *SHARED)):
        return [path]
    if found := sorted(path.glob("*.zip")):
        warn([f"{path} is not a whole export, so its packages are only checked one by one."])
        return found
    raise InputError(str(path), "there is no package there.", "Give a package that bbshare wrote.")
