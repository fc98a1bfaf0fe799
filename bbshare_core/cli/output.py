"""Printing for people and for programs. Users' text is never read as markup or escape codes."""

import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence

from bbshare_core.cli.proposals import proposal_text
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.importing.proposals import Proposal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line on standard output, or on standard error if `err`."""
    print(_printable(text), file=sys.stderr if err else sys.stdout)


def warn(warnings: Iterable[str]) -> None:
    """Print each warning on standard error."""
    for warning in warnings:
        say(f"warning: {warning}", err=True)


def error_text(error: BBShareError) -> str:
    """Return the error's message, followed by its remedies as command-line flags."""
    remedies = error.remedies if isinstance(error, InputError) else ()
    others = [remedy for remedy in remedies if not isinstance(remedy, Proposal)]
    flags = " or ".join(f"--{x.option.replace('_', '-')} {x.value}".strip() for x in others)
    if proposals := [proposal_text(remedy) for remedy in remedies if isinstance(remedy, Proposal)]:
        last = [f"Any other reading takes {flags}."] if flags else []
        return "\n".join([str(error), *proposals, *last])
    return f"{error} Use {flags}." if flags else str(error)


def print_json(value: object) -> None:
    """Print `value` as JSON."""
    print(json.dumps(value, indent=2, allow_nan=False))


def print_table(headers: Sequence[str], rows: Iterable[Sequence[str]], left: int = 1) -> None:
    """Print a table. The first `left` columns align to the left, and the rest to the right."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, pad_edge=False)
    for position, header in enumerate(headers):
        title = Text(_printable(header))
        table.add_column(title, justify="left" if position < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(cell)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_columns(columns: Mapping[str, Sequence[str]], left: int = 1) -> None:
    """Print a table that is given as {header: cells}."""
    print_table(list(columns), zip(*columns.values(), strict=True), left)


def _printable(text: str) -> str:
    encoding = sys.stdout.encoding or "utf-8"
    if not encoding.lower().startswith("utf"):
        text = text.replace("−", "-")
    return _CONTROL.sub("?", text).encode(encoding, "backslashreplace").decode(encoding)
