"""Adding a file of labels to predictions or to a deal, wherever they came from."""

from dataclasses import dataclass, replace
from pathlib import PurePath

import numpy as np

from bbshare_core.deal.changes import Change, ReplaceSource
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError, counted, listing
from bbshare_core.importing.api import label_file
from bbshare_core.importing.changes import SetUpload
from bbshare_core.importing.corrections import Corrections, LabelMapRemedy
from bbshare_core.importing.files.containers import find_in_upload
from bbshare_core.importing.files.names import check_file_name
from bbshare_core.importing.files.sorting import InputFile
from bbshare_core.importing.report import Notes
from bbshare_core.importing.uploads import Sent, read_upload, uploads_of, with_labels_added
from bbshare_core.storage.file_store import FileStore
from bbshare_core.valuation.predictions import Predictions

_NAMED_CHANGES = 3


def with_label_file(predictions: Predictions, name: str, content: bytes) -> Predictions:
    """Return the predictions with the labels and chances in the file called `name` added.

    The file wins where it gives a case another label. A labelled case keeps its chance if the file
    gives none. What was inferred about the file joins the warnings.
    """
    try:
        return _with_labels(predictions, _single_file(name, content))
    except InputError as error:  # no correction applies here, so none is offered
        fix = error.fix
        if any(isinstance(remedy, LabelMapRemedy) for remedy in error.remedies):
            fix = f"Write each label as one of the classes: {listing(predictions.classes, 12)}."
        elif any(remedy.option == "column" for remedy in error.remedies):
            fix = "Give the filled sheet, or a table with the columns 'id' and 'label'."
        raise InputError(error.place, error.cause, fix) from error


def changed_labels(before: Predictions, after: Predictions) -> str | None:
    """Return a sentence on the cases that had one label and now have another, if there are any."""
    if before.case_ids != after.case_ids:
        return None
    changed = np.flatnonzero(before.labelled & (before.labels != after.labels)).tolist()
    parts = [
        f"case '{before.case_ids[case]}' from '{before.classes[before.labels[case]]}' to "
        f"'{after.classes[after.labels[case]]}'"
        for case in changed[:_NAMED_CHANGES]
    ]
    more = ", and others" if len(changed) > len(parts) else ""
    return (
        f"The file changed {counted(len(changed), 'label')}: {', '.join(parts)}{more}."
        if parts
        else None
    )


def _single_file(name: str, content: bytes) -> InputFile:
    found = find_in_upload(PurePath(name).name, content)
    return label_file(name, [replace(file, place=name) for file in found])


def _with_labels(predictions: Predictions, file: InputFile) -> Predictions:
    from bbshare_core.importing.alignment.cases import known_cases
    from bbshare_core.importing.alignment.label_classes import DealClasses
    from bbshare_core.importing.alignment.true_labels import (
        ONE_CLASS,
        TrueLabels,
        add_labels,
        labels_from_file,
        one_class_note,
    )
    from bbshare_core.importing.file_contents import read_file

    contents, notes = read_file(file, Corrections(), 0, ()), Notes()
    if contents.report.problem:
        raise contents.report.problem
    notes.extend(contents.report.notes, file.name)
    cases, names = known_cases(predictions.case_ids), predictions.classes
    sources = [labels_from_file(table, cases, names, notes) for table in contents.labels]
    classes = DealClasses(names, are_named=True, order_agreed=True)
    known = TrueLabels(predictions.labels, predictions.chances)
    found = add_labels(known, sources, predictions.probabilities, cases, classes, {}, notes)
    notes.extend(one_class_note(found.labels, names))
    earlier = (text for text in predictions.warnings if not text.startswith(ONE_CLASS))
    warnings = tuple(dict.fromkeys([*earlier, *notes.without_remarks().warnings({}, ())]))
    return replace(predictions.with_labels(found.labels, found.chances), warnings=warnings)


@dataclass(frozen=True)
class AddLabels(Change):
    """Add the labels in a file to those that the deal has, as `with_label_file` does.

    A deal that is read from files keeps this one among them, so that it outlasts corrections.
    """

    store: FileStore
    sent: Sent

    def apply(self, deal: Deal) -> Deal:
        before, after = self._predictions(deal)
        if (before.labels == after.labels).all():
            fix = "Fill in the label of at least one more case."
            raise InputError(self.sent[0], "it has no label that the deal lacks.", fix)
        uploads = uploads_of(deal)
        if uploads.own is None:
            return ReplaceSource(after, simulation=deal.simulation).apply(deal)
        if not uploads.applied:
            cause = "labels cannot be added while one of the deal's files is refused."
            raise InputError(self.sent[0], cause, "Correct that on the Parties page first.")
        upload = with_labels_added(self.store, uploads.own, _single_file(*self.sent))
        if problem := read_upload(self.store, upload).problem:
            raise InputError(problem.place, problem.cause, problem.fix)
        return SetUpload(self.store, True, upload).apply(deal)

    def describe(self, deal: Deal) -> str:
        before, after = self._predictions(deal)
        added = after.label_count - before.label_count
        changed = int((before.labels != after.labels).sum()) - added
        if changed and not added:
            return f"Change {counted(changed, 'label')}"
        return f"Add {counted(added, 'label')}" + (f" and change {changed:,}" if changed else "")

    def _predictions(self, deal: Deal) -> tuple[Predictions, Predictions]:
        """Return the deal's predictions without the file's labels, and with them."""
        check_file_name(self.sent[0])
        if deal.predictions is None:
            cause = "the deal has typed shares, and no cases to label."
            raise InputError(self.sent[0], cause, "Start a deal from the parties' predictions.")
        return deal.predictions, with_label_file(deal.predictions, *self.sent)
