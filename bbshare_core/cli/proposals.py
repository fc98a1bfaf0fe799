"""Another reading of the files, as a terminal shows it: with the exact options for it."""

import csv
import io
import os
import shlex
from collections.abc import Iterator

from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.proposals import SWITCHES, Proposal


def proposal_text(proposal: Proposal) -> str:
    """Return a proposal's title, what it gives, and on a line of their own the options for it."""
    options = " ".join(map(_quoted, options_for(proposal.corrections)))
    outcome = (
        f" That gives {proposal.outcome[0].lower()}{proposal.outcome[1:]}"
        if proposal.outcome
        else ""
    )
    return f"- {proposal.title}.{outcome}\n    Use {options}"


def _quoted(word: str) -> str:
    return shlex.quote(word) if os.name != "nt" or word.startswith("--") else f'"{word}"'


def options_for(stated: Corrections) -> Iterator[str]:
    """Yield the command-line arguments that state what a proposal can."""
    for name, own in stated.files.items():
        for column, role in own.columns.items():
            yield from ("--column", f"{name}:{column}={role}")
        if own.classes:
            csv.writer(line := io.StringIO(), lineterminator="").writerow(own.classes)
            yield from ("--classes", f"{name}={line.getvalue()}".removeprefix("="))
        if own.scale:
            yield from ("--scale", f"{name}={own.scale}")
    for label, name in stated.label_map.items():
        yield from ("--label-map", f"{label}={name}")
    for name in stated.drop:
        yield from ("--drop", name)
    yield from (f"--{x.replace('_', '-')}" for x in SWITCHES if getattr(stated, x))
