"""Printing for people and for programs. Users' text is never read as markup or escape codes."""

import codecs
import io
import json
import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from typing import TextIO

from bbshare_core.cli.proposals import proposal_text
from bbshare_core.errors import BBShareError, InputError
from bbshare_core.importing.proposals import Proposal

_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")
_SPELLED = {"−": "-", "α": "alpha", "δ": "delta", "ε": "epsilon", "≥": ">=", "→": "->"}
_SPELL_OR_ESCAPE = "bbshare_spell_or_escape"


def _spell_or_escape(error: UnicodeError) -> tuple[str | bytes, int]:
    """Spell out a lone symbol that the encoding lacks. Escape all else, such as a Greek name."""
    if isinstance(error, UnicodeEncodeError):
        lacking = error.object[error.start : error.end]
        if lacking in _SPELLED:
            return _SPELLED[lacking], error.end
    return codecs.backslashreplace_errors(error)


codecs.register_error(_SPELL_OR_ESCAPE, _spell_or_escape)


def tolerate_any_encoding() -> None:
    """Let libraries, too, print any character. On Windows, redirected output is not Unicode."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors=_SPELL_OR_ESCAPE)


def say(text: str = "", *, err: bool = False) -> None:
    """Print a line on standard output, or on standard error if `err`."""
    stream = sys.stderr if err else sys.stdout
    print(_printable(text, stream), file=stream)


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
        title = Text(_printable(header, sys.stdout))
        table.add_column(title, justify="left" if position < left else "right", overflow="fold")
    for row in rows:
        table.add_row(*(Text(_printable(cell, sys.stdout)) for cell in row))
    Console(width=None if sys.stdout.isatty() else 200).print(table)


def print_columns(columns: Mapping[str, Sequence[str]], left: int = 1) -> None:
    """Print a table that is given as {header: cells}."""
    print_table(list(columns), zip(*columns.values(), strict=True), left)


def _printable(text: str, stream: TextIO) -> str:
    encoding = stream.encoding or "utf-8"
    return _CONTROL.sub("?", text).encode(encoding, _SPELL_OR_ESCAPE).decode(encoding)
