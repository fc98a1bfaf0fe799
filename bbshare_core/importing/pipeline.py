"""Files to predictions: container, table, column roles, scale, then cases and classes."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from bbshare_core.deal.deal import checked_name
from bbshare_core.errors import InputError
from bbshare_core.importing.alignment.align import Aligned, align
from bbshare_core.importing.checks import suspicions
from bbshare_core.importing.columns.label_files import LabelFile, with_own_labels
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.sorting import InputFile, free_name
from bbshare_core.importing.idle_corrections import check_corrections_apply
from bbshare_core.importing.one_file import Contents, read_file
from bbshare_core.importing.report import FileReport, Notes, PartyReport, Reading
from bbshare_core.importing.scale.submissions import Submission
from bbshare_core.tables.limits import LimitError, check_at_most, check_bytes
from bbshare_core.valuation.predictions import UNLABELLED, checked_names, make_predictions
from bbshare_core.valuation.votes import hits

# Told the part of the work that is done, from 0 to 1, and what comes next.
Progress = Callable[[float, str], None]


def read_files(
    files: Sequence[InputFile],
    corrections: Corrections,
    skipped: Iterable[str] = (),
    progress: Progress = lambda done, step: None,
    *,
    alone: bool = False,
    strict: bool = True,
) -> Reading:
    """Read as far as the files allow; a refusal is in the result.

    `alone` accepts one party. `strict` refuses a correction that has nothing to apply to.
    """
    notes = Notes()
    notes.extend(skipped)
    contents: list[Contents] = []
    aligned = predictions = problem = None
    try:
        _read_each(
            [f for f in files if f.name not in corrections.drop], corrections, contents, progress
        )
        _tell_parties_apart(contents)
        for content in contents:
            notes.extend(content.report.notes, content.file.name)
            for submission in content.submissions:
                notes.extend(submission.notes, submission.party)
        for content in contents:
            if content.report.problem:
                raise content.report.problem
        if strict:
            check_corrections_apply(corrections, files, contents)
        progress(0.9, "Matching cases and classes")
        submissions, label_files = _with_labels(contents, notes)
        names = _shown_names(submissions, corrections, alone)
        listed = next((content.classes for content in contents if content.classes), None)
        aligned = align(submissions, label_files, listed, corrections, notes)
        unsure = [submission.party in aligned.cases.by_position for submission in submissions]
        notes.extend(suspicions(aligned, names, unsure))
        if len(names) > 1:
            predictions = make_predictions(
                aligned.probabilities,
                aligned.labels,
                parties=names,
                classes=aligned.classes,
                case_ids=aligned.cases.names(),
                warnings=notes.warnings(corrections.rename, [s.party for s in submissions]),
            )
    except InputError as error:
        problem = error.with_traceback(None)
    except MemoryError:
        problem = InputError("predictions", "they do not fit in memory.", "Send fewer cases.")
    reading = Reading(
        tuple(_reports(contents, aligned, corrections, notes)),
        notes.general(),
        predictions.warnings if predictions else notes.warnings(corrections.rename),
        problem,
        predictions,
    )
    if aligned is None:
        return reading
    labelled = int((aligned.labels != UNLABELLED).sum())
    return replace(reading, classes=aligned.classes, cases=aligned.cases.count, labelled=labelled)


def _read_each(
    files: Sequence[InputFile],
    corrections: Corrections,
    contents: list[Contents],
    progress: Progress,
) -> None:
    """Add each file's contents, the predictions' first, since they help to read the labels."""
    party_files = sum(file.holds == "predictions" for file in files)
    check_at_most("predictions", parties=party_files)
    for file in files:
        check_bytes(file.place, file.size)
    done, total = 0, sum(file.size for file in files) or 1
    submissions: list[Submission] = []
    for number, file in enumerate(sorted(files, key=lambda f: f.holds != "predictions"), 1):
        progress(0.9 * done / total, f"Reading {file.name} ({number} of {len(files)})")
        contents.append(read_file(file, corrections, party_files, submissions))
        done += file.size
        submissions += contents[-1].submissions
        if isinstance(problem := contents[-1].report.problem, LimitError):
            raise problem
        if submissions:
            cases = min(len(submission.rows) for submission in submissions)
            width = max(submission.width for submission in submissions)
            check_at_most(file.place, len(submissions), cases, width)


def _tell_parties_apart(contents: Sequence[Contents]) -> None:
    """A party is called what its file is, unless the file names it, or several."""
    counts = Counter(s.party for content in contents for s in content.submissions)
    used = {content.file.name for content in contents}
    for content in contents:
        file, several = content.file, len(content.parties) > 1
        if several and file.stated:
            raise InputError(
                file.place,
                f"it holds {len(content.parties)} parties, so it cannot be called '{file.name}'.",
                "Give the path alone, and rename parties one by one (--rename OLD=NEW).",
            )
        for position, submission in enumerate(content.submissions):
            name = submission.party
            if not several and (file.stated or name == file.name or counts[name] > 1):
                name = file.name
            elif counts[name] > 1:
                used.add(name := free_name(f"{file.name}/{name}", used))
            content.submissions[position] = replace(submission, party=name)


def _with_labels(
    contents: Sequence[Contents], notes: Notes
) -> tuple[list[Submission], list[LabelFile]]:
    """Where each party's folder has labels without ids, they follow that party's own order."""
    holders = [content for content in contents if content.labels]
    if stated := [content for content in holders if content.file.stated]:
        for content in holders:
            if content not in stated and len(holders) == 2:
                notes.add("It was not used, since other labels were given.", content.file.name)
        holders = stated if len(holders) == 2 else holders
    beside = {
        content.file.folder: content.labels[0]
        for content in holders
        if len(holders) > 1 and not content.file.stated and content.labels[0].ids is None
    }
    submissions, used = [], []
    for content in contents:
        labels = beside.get(content.file.folder)
        for submission in content.submissions:
            if labels and submission.labels is None:
                submission = with_own_labels(submission, labels)
                used.append(labels)
            submissions.append(submission)
    return submissions, [file for content in holders for file in content.labels if file not in used]


def _shown_names(
    submissions: Sequence[Submission], corrections: Corrections, alone: bool
) -> tuple[str, ...]:
    if len(submissions) < (1 if alone else 2):
        found = f"only one party was found, '{submissions[0].party}'" if submissions else ""
        raise InputError(
            "predictions",
            f"{found or 'no party was found'}.",
            "Give the prediction files of at least 2 parties. A file that is named like labels "
            "counts as a party once it is given a name (NAME=PATH).",
        )
    names = [
        checked_name(corrections.rename[s.party], "party")
        if s.party in corrections.rename
        else s.party
        for s in submissions
    ]
    return checked_names(names, len(names), "party names")


def _reports(
    contents: Sequence[Contents], aligned: Aligned | None, corrections: Corrections, notes: Notes
) -> Iterable[FileReport]:
    position = 0
    for content in contents:
        parties = []
        classes: dict[str, str] = {}
        for submission in content.submissions:
            party = PartyReport(
                submission.party,
                corrections.rename.get(submission.party, submission.party),
                len(submission.rows),
                submission.scale or "hard labels",
            )
            if aligned:
                known = aligned.labels != UNLABELLED
                right = hits(aligned.probabilities[position][known], aligned.labels[known])
                accuracy = float(right.mean()) if known.any() else None
                party = replace(party, cases=aligned.cases.count, accuracy=accuracy)
                classes |= dict(
                    zip(submission.columns, aligned.column_classes[position], strict=False)
                )
            parties.append(party)
            position += 1
        report = content.report
        columns = tuple(
            replace(c, class_name=classes.get(c.name, c.class_name)) for c in report.columns
        )
        about = notes.of(report.name, *(party.original_name for party in parties))
        yield replace(
            report,
            parties=tuple(parties),
            columns=columns,
            notes=about or tuple(dict.fromkeys(report.notes)),
        )
