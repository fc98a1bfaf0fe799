"""What the commands that take a table of data have in common."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core.cli.output import say, warn
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.files.containers import read_path
from bbshare_core.tables.features import UserTable, open_user_table

Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column to leave out. Repeat it for more.")
]
Keep = Annotated[
    list[str] | None,
    Option(metavar="COLUMN", help="A column to use although it looks like an id or free text."),
]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The text encoding of your tables. Default: detected.")
]


def read_table_file(path: Path, encoding: str | None) -> UserTable:
    """Read a user's table, and print a warning for anything that had to be inferred."""
    table = open_user_table(str(path), read_path(path), encoding)
    warn(table.notes)
    return table


def renaming_encoding(error: InputError, option: str) -> InputError:
    """Return the error of a file whose encoding is set by `option`, with that as its remedy."""
    remedies = (
        Remedy(option, "NAME") if remedy.option == "encoding" else remedy
        for remedy in error.remedies
    )
    return InputError(error.place, error.cause, error.fix, *remedies)


def say_features(columns: Sequence[str] | None) -> None:
    """Print the names of the columns that are used as features, if there are any."""
    if columns:
        say(f"Features: {listing(columns, most=40)}. Leave one out with --ignore COLUMN.")
