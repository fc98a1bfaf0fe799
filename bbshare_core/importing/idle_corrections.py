"""A correction that would change nothing is a slip of the keys, and is refused."""

import re
from collections.abc import Sequence

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import EVERY_FILE, Corrections
from bbshare_core.importing.files.sorting import InputFile
from bbshare_core.importing.names import folded
from bbshare_core.importing.one_file import Contents


def check_corrections_apply(
    corrections: Corrections, files: Sequence[InputFile], contents: Sequence[Contents]
) -> None:
    parties = [submission.party for content in contents for submission in content.submissions]
    names = [file.name for file in files]
    known = list(dict.fromkeys([*names, *parties, *(p for c in contents for p in c.parties)]))
    renamable = [*parties, *corrections.drop]
    unknown = [name for name in corrections.rename if name not in renamable]
    unknown += [n for n in (*corrections.drop, *corrections.files) if n not in (*known, EVERY_FILE)]
    if unknown:
        raise InputError(
            "corrections",
            f"there is no party called {listing(unknown)}.",
            f"Choose from {listing(parties, most=12)}.",
        )
    for name, own in corrections.files.items():
        if name not in (*names, EVERY_FILE) and (
            own.columns or own.classes or own.header is not None
        ):
            raise InputError(
                "corrections",
                f"'{name}' shares its file's columns with other parties.",
                f"Name the file instead: {listing(names)}.",
            )
        read = [c for c in contents if name == c.file.name or (not name and c.submissions)]
        columns = sorted({column for content in read for column in content.columns})
        missing = [column for column in own.columns if folded(column) not in map(folded, columns)]
        if read and missing:
            raise InputError(
                read[0].file.place if name else "corrections",
                f"there is no column {listing(missing)}.",
                f"Choose from {listing(columns, most=12)}.",
            )
        scored = any(s.scores is not None for content in read for s in content.submissions)
        gridded = any(re.search("text|workbook", content.report.form) for content in read)
        for flag, idle, lacking in (
            ("--scale", own.scale and not scored, "scores"),
            ("--classes", own.classes and not scored, "class columns"),
            ("--header", own.header is not None and not gridded, "rows of text"),
        ):
            if read and idle:
                raise InputError(flag, f"{read[0].file.place} has no {lacking}.", "Leave it out.")
