"""Checking the names of uploaded files, and telling when one is another version of a known file."""

import re
from collections.abc import Iterable, Sequence

from bbshare_core.errors import InputError, check_text, listing

_MAX_FILE_NAME = 255  # no file system allows more
# What browsers and file managers add to the name of a second file.
_COPY_MARK = re.compile(r"( ?\(\d{1,3}\)|( -)? copy( \d+)?){1,3}$")


def check_file_name(name: str) -> None:
    """Raise an `InputError` if a file of this name could not be stored or shown."""
    shown = name.encode(errors="replace").decode()
    if len(name) > _MAX_FILE_NAME:
        fix = f"Rename the file, with at most {_MAX_FILE_NAME} characters."
        raise InputError(f"{shown[:40]}…", f"its name has {len(name):,} characters.", fix)
    check_text("file name", name)


def base_name(name: str) -> str:
    """Return what "Birch", "birch (1)" and "Birch - Copy" have in common."""
    return _COPY_MARK.sub("", " ".join(name.casefold().split()))


def versions_note(parties: Sequence[str]) -> list[str]:
    """Return a note if there are parties such as "Birch" and "Birch (1)"."""
    bases = list(map(base_name, parties))
    alike = [name for name, base in zip(parties, bases, strict=True) if bases.count(base) > 1]
    advice = "Each counts as a party with its own share, so remove any that is outdated."
    return [f"{listing(alike)} are named like versions of one file. {advice}"] if alike else []


def namesake(name: str, known: Iterable[tuple[str, str]]) -> str | None:
    """Return the file that one called `name` seems to be another version of, if there is any.

    `known` holds (a name, the file that goes by it). An exact match wins, and then the first.
    """
    alike = [pair for pair in known if base_name(pair[0]) == base_name(name)]
    return min(alike, key=lambda pair: pair[0] != name)[1] if alike else None
