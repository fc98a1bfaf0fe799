"""Reading all parties' files into `Predictions`, with a report on how they were understood."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial

from bbshare_core.arrays import Floats
from bbshare_core.assurance.copies import merge_note, merged
from bbshare_core.deal.deal import checked_name, unused_name
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.align import AlignedPredictions, align
from bbshare_core.importing.alignment.plausibility import plausibility_warnings
from bbshare_core.importing.columns.label_files import LabelFile
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.file_contents import FileContents, read_file
from bbshare_core.importing.files.sorting import InputFile
from bbshare_core.importing.read_ahead import read_ahead
from bbshare_core.importing.report import (
    Details,
    FileReport,
    Notes,
    PartyReport,
    Reading,
    chosen_weights,
)
from bbshare_core.importing.submissions import Submission
from bbshare_core.importing.trials import TRIAL_BYTES, Attempt, with_offers
from bbshare_core.importing.unused_corrections import check_corrections_apply
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.tables.limits import LimitError, check_bytes, check_deal_limits
from bbshare_core.valuation.predictions import UNLABELLED, adopt_predictions, checked_names

_NEARLY_ALL = 0.9


def read_files(
    files: Sequence[InputFile],
    corrections: Corrections,
    skipped: Iterable[str] = (),
    progress: Progress = ignore_progress,
    *,
    alone: bool = False,
    strict: bool = True,
    remarks: bool = True,
    details: Details = "all",
) -> Reading:
    """Read as far as the files allow. A refusal is not raised, but becomes the result's `problem`.

    `skipped` are notes on files that were left out earlier. `alone` accepts a single party.
    `strict` refuses a correction that has nothing to apply to. Without `remarks`, the predictions'
    warnings leave out notes that need no checking. Fewer `details` save time.
    """
    read = partial(_read_once, files, tuple(skipped), alone=alone, strict=strict, remarks=remarks)
    is_small = sum(file.size for file in files) <= TRIAL_BYTES
    first = read(corrections, progress, details=details)
    return with_offers(first, corrections, read if is_small else None)


def _read_once(
    files: Sequence[InputFile],
    skipped: Sequence[str],
    corrections: Corrections,
    progress: Progress = ignore_progress,
    *,
    alone: bool,
    strict: bool,
    remarks: bool,
    details: Details = "all",
) -> Attempt:
    notes = Notes()
    notes.extend(skipped)
    contents: list[FileContents] = []
    aligned = None
    try:
        if corrections.partial and corrections.common_cases:
            cause = "partial answers keep the cases that the common ones would leave out."
            raise InputError("corrections", cause, "Choose one of the two.")
        _read_each(files, corrections, contents, progress, details)
        _name_parties(contents)
        for content in contents:
            notes.extend(content.report.notes, content.file.name)
            for submission in content.submissions:
                notes.extend(submission.notes, submission.party)
        for content in contents:
            if content.report.problem:
                raise content.report.problem
        if strict:
            check_corrections_apply(corrections, [file.name for file in files], contents)
        progress(0.9, "Matching cases and classes")
        submissions, label_files = _assign_labels(contents, notes)
        names = _new_names(submissions, corrections.rename, alone)
        listed = next((content.classes for content in contents if content.classes), None)
        aligned = align(submissions, label_files, listed, corrections, notes)
        reading = _finish(aligned, names, corrections, notes, remarks)
    except InputError as error:
        reading = Reading((), problem=error.with_traceback(None))
    except MemoryError:
        problem = InputError("predictions", "they do not fit in memory.", "Send fewer cases.")
        reading = Reading((), problem=problem)
    scored = aligned if details == "all" else None
    weights = chosen_weights(reading.predictions) if scored else None
    reports = tuple(_file_reports(contents, scored, weights, corrections.rename, notes))
    warnings = notes.warnings(corrections.rename, list(reading.deal_names))
    reading = replace(reading, files=reports, notes=notes.general(), warnings=warnings)
    return Attempt(reading, lambda: {each.file.name: each.other_roles() for each in contents})


def _read_each(
    files: Sequence[InputFile],
    corrections: Corrections,
    contents: list[FileContents],
    progress: Progress,
    details: Details,
) -> None:
    """Append each file's contents. Predictions come first, since they help to read the labels."""
    files = [file for file in files if file.name not in corrections.drop]
    party_files = sum(file.holds == "predictions" for file in files)
    check_deal_limits("predictions", parties=party_files)
    for file in files:
        check_bytes(file.place, file.size)
    done, total = 0, sum(file.size for file in files) or 1
    submissions: list[Submission] = []
    read = partial(read_file, corrections=corrections, party_files=party_files, details=details)
    with read_ahead(files, read) as ahead:
        for number, file in enumerate(sorted(files, key=lambda f: f.holds != "predictions"), 1):
            progress(0.9 * done / total, f"Reading {file.name} ({number} of {len(files)})")
            content = ahead[file.name].result() if file.name in ahead else None
            if content is None or content.needs_earlier:
                content = read(file, earlier=submissions)
            contents.append(content)
            done += file.size
            submissions += content.submissions
            if isinstance(problem := content.report.problem, LimitError):
                raise problem
            if submissions:
                cases = min(len(submission.rows) for submission in submissions)
                width = max(submission.width for submission in submissions)
                check_deal_limits(file.place, len(submissions), cases, width)
    # A party may call its score `chance`. Unlike a sheet, its file has about all the cases.
    longest = max((len(submission.rows) for submission in submissions), default=0)
    for position, content in enumerate(contents):
        if content.rows_if_party > _NEARLY_ALL * longest:
            contents[position] = read(content.file, sheets=False)


def _name_parties(contents: Sequence[FileContents]) -> None:
    """Give every party a distinct name: its file's, unless the file names it or holds several."""
    counts = Counter(s.party for content in contents for s in content.submissions)
    used = {content.file.name for content in contents}
    for content in contents:
        file, has_several = content.file, len(content.parties) > 1
        if has_several and file.stated:
            cause = f"it holds {len(content.parties)} parties, so it cannot be named '{file.name}'."
            fix = "Give the file no name, and rename its parties one by one."
            raise InputError(file.place, cause, fix, Remedy("rename", "OLD=NEW"))
        for position, submission in enumerate(content.submissions):
            name = submission.party
            if not has_several and (file.stated or counts[name] > 1):
                name = file.name
            elif counts[name] > 1:
                name = unused_name(f"{file.name}/{name}", used)
                used.add(name)
            content.submissions[position] = replace(submission, party=name)


def _assign_labels(
    contents: Sequence[FileContents], notes: Notes
) -> tuple[list[Submission], list[LabelFile]]:
    """Return the submissions, and the files of labels that are for all the parties.

    If several folders have labels without ids, each follows the order of the party in its folder,
    and goes into that party's submission.
    """
    holders = [content for content in contents if content.labels and not content.file.adds]
    adding = [content for content in contents if content.file.adds]
    if len(holders) == 2 and holders[0].file.stated != holders[1].file.stated:
        unused, stated = sorted(holders, key=lambda content: content.file.stated)
        notes.add("It was not used, since other labels were given.", unused.file.name)
        holders = [stated]
    by_folder = {
        content.file.folder: content.labels[0]
        for content in holders
        if len(holders) > 1 and not content.file.stated and content.labels[0].ids is None
    }
    submissions, used = [], []
    for content in contents:
        labels = by_folder.get(content.file.folder)
        for submission in content.submissions:
            if labels and submission.labels is None:
                count, classes = len(submission.rows), submission.classes or ()
                values, chances, found = labels.by_position(count, classes)
                notes.extend(found, labels.file)
                submission = replace(submission, labels=values, chances=chances)
                used.append(labels)
            submissions.append(submission)
    files = (file for content in (*holders, *adding) for file in content.labels)
    return submissions, [file for file in files if file not in used]


def _new_names(
    submissions: Sequence[Submission], rename: Mapping[str, str], alone: bool
) -> dict[str, str]:
    """Return {original name: name after renaming}, after checking that there are enough parties."""
    old = [submission.party for submission in submissions]
    if len(old) < (1 if alone else 2):
        cause = f"only one party was found, '{old[0]}'." if old else "no party was found."
        if old and (spare := listing(column.name for column in submissions[0].spare)):
            cause += f" A column that was not used may name parties: {spare}."
        fix = (
            "Give the prediction files of at least 2 parties. A file that is named like labels "
            "counts as a party once you give it a party name."
        )
        raise InputError(
            "predictions", cause, fix, Remedy("column", "NAME=party" if old else "NAME=prediction")
        )
    new = [checked_name(rename[name], "party") if name in rename else name for name in old]
    return dict(zip(old, checked_names(new, len(new), "party names"), strict=True))


def _finish(
    aligned: AlignedPredictions,
    names: dict[str, str],
    corrections: Corrections,
    notes: Notes,
    remarks: bool,
) -> Reading:
    """Build the predictions, merge parties as requested, and warn of what looks wrong in them."""
    probabilities, parties, predictions = aligned.probabilities, tuple(names.values()), None
    answered = aligned.answered
    if len(names) > 1:
        ids, classes = aligned.cases.names(), aligned.classes
        predictions = adopt_predictions(
            probabilities,
            aligned.labels,
            parties=parties,
            classes=classes,
            case_ids=ids,
            answered=answered,
            chances=aligned.chances,
        )
        for group in corrections.merge:
            members = list(dict.fromkeys(names[party] for party in group if party in names))
            if len(members) > 1:
                predictions, joint = merged(predictions, members)
                notes.add(merge_note(members))
                names = {old: joint if new in members else new for old, new in names.items()}
        probabilities, parties = predictions.probabilities, predictions.parties
        answered = predictions.answered
    by_position = {names[party] for party in aligned.cases.by_position}
    chosen = bool(predictions and predictions.chosen_count)
    notes.extend(
        plausibility_warnings(
            probabilities, answered, aligned.labels, parties, by_position, are_chosen=chosen
        )
    )
    if predictions:
        kept = notes if remarks else notes.without_remarks()
        predictions = replace(predictions, warnings=kept.warnings(corrections.rename, list(names)))
    return Reading(
        (),
        predictions=predictions,
        classes=aligned.classes,
        cases=aligned.cases.count,
        labelled=int((aligned.labels != UNLABELLED).sum()),
        deal_names=names,
        proposals=tuple({repr(each): each for each in notes.proposals}.values()),
    )


def _file_reports(
    contents: Sequence[FileContents],
    aligned: AlignedPredictions | None,
    weights: Floats | None,
    rename: Mapping[str, str],
    notes: Notes,
) -> Iterator[FileReport]:
    """Yield each file's report, completed with its parties and with what alignment found."""
    tables = zip(aligned.probabilities, aligned.answered, strict=True) if aligned else iter(())
    for content in contents:
        parties = []
        classes: dict[str, str] = {}
        for own in content.submissions:
            name, scale = rename.get(own.party, own.party), own.scale or "hard labels"
            party = PartyReport(own.party, name, len(own.rows), scale)
            if aligned:
                party = party.scored(*next(tables), aligned.labels, weights)
                classes |= zip(own.columns, aligned.column_classes.get(own.party, ()), strict=False)
            parties.append(party)
        report = content.report
        columns = [replace(c, class_name=classes.get(c.name, c.class_name)) for c in report.columns]
        own_notes = notes.about(report.name, *(party.original_name for party in parties))
        own_notes = own_notes or tuple(dict.fromkeys(report.notes))
        yield replace(report, parties=tuple(parties), columns=tuple(columns), notes=own_notes)
