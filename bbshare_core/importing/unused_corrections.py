"""Refusing corrections that would change nothing, since they are probably typing mistakes."""

from collections.abc import Sequence

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.corrections import (
    EVERY_FILE,
    Corrections,
    FileCorrections,
    UnusedCorrectionError,
)
from bbshare_core.importing.file_contents import FileContents
from bbshare_core.tables.cells import folded


def check_corrections_apply(
    corrections: Corrections, files: Sequence[str], contents: Sequence[FileContents]
) -> None:
    """Raise `InputError` for a correction that has nothing to apply to.

    `files` are the names of all the files, and `contents` are those that were not dropped.
    """
    parties = [submission.party for content in contents for submission in content.submissions]
    known = {EVERY_FILE, *files, *parties, *(p for content in contents for p in content.parties)}
    unknown = [name for name in corrections.rename if name not in (*parties, *corrections.drop)]
    unknown += [name for name in (*corrections.drop, *corrections.files) if name not in known]
    if unknown:
        cause = f"there is no party called {listing(unknown)}."
        raise InputError("corrections", cause, f"Choose from {listing(parties, most=12)}.")
    for name, own in corrections.files.items():
        if name == EVERY_FILE:
            affected = [content for content in contents if content.submissions]
        else:
            affected = [content for content in contents if content.file.name == name]
        if name not in (*files, EVERY_FILE) and own != FileCorrections(scale=own.scale):
            cause = f"'{name}' shares its file with other parties."
            raise InputError("corrections", cause, f"Name the file instead: {listing(files)}.")
        if affected:
            _check_file_corrections(own, affected, contents if name == EVERY_FILE else affected)


def _check_file_corrections(
    own: FileCorrections, affected: Sequence[FileContents], decoded: Sequence[FileContents]
) -> None:
    """`affected` are the files that `own` is for, and `decoded` those that its encoding is for."""
    first = affected[0].file.place
    columns = sorted({column for content in affected for column in content.column_names})
    if missing := [column for column in own.columns if folded(column) not in map(folded, columns)]:
        place = first if len(affected) == 1 else "corrections"
        cause = f"there is no column {listing(missing)}."
        raise InputError(place, cause, f"Choose from {listing(columns, most=12)}.")
    sent = [submission for content in affected for submission in content.submissions]
    has_scores = any(submission.scores is not None for submission in sent)
    for option, applies, needed in (
        ("scale", has_scores, "scores"),
        ("classes", has_scores or any(s.classes_stated for s in sent), "class columns"),
        ("header", any(content.report.takes_header for content in affected), "rows of text"),
        ("encoding", any(content.report.takes_encoding for content in decoded), "plain text"),
    ):
        if getattr(own, option) is not None and not applies:
            raise UnusedCorrectionError(option, f"{first} has no {needed}.", "Leave it out.")
