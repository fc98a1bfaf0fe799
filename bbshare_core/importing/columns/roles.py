"""Deciding which column of a table is the id, the label and the party, and what is predicted."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.columns.confidence import is_top_label, resolve_single_score
from bbshare_core.importing.columns.headers import split_unit
from bbshare_core.importing.columns.models import (
    ModelColumns,
    are_binary_models,
    hard_label_models,
    score_models,
)
from bbshare_core.importing.columns.pool import (
    ColumnPool,
    id_candidates,
    label_candidates,
    party_candidates,
)
from bbshare_core.importing.columns.scores import (
    Group,
    answered_rows,
    find_score_groups,
    follows_scores,
    sums_to_one,
)
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.tables.cells import folded
from bbshare_core.tables.table import RawColumn, RawTable
from bbshare_core.tables.vocabulary import meaning, names_output, word_set

_ANSWERS = word_set("true false yes no y n t f")


@dataclass(frozen=True)
class TableLayout:
    """The columns of a table that are used, by role. A table of labels has no `models`."""

    id: RawColumn | None
    label: RawColumn | None
    party: RawColumn | None = None
    models: tuple[ModelColumns, ...] = ()
    notes: tuple[str, ...] = ()
    id_parts: tuple[RawColumn, ...] = ()  # the columns that were stated to make up the id
    predicted: RawColumn | None = None  # the predicted label beside a model's scores
    spare: tuple[RawColumn, ...] = ()  # unused columns of words or whole numbers
    chance: RawColumn | None = None  # that each case had of being picked for labelling

    def roles(self) -> dict[RawColumn, str]:
        """Return the role of each column that is used."""
        singles = ((self.id, "id"), (self.label, "label"), (self.party, "party"))
        roles = {column: role for column, role in (*singles, (self.chance, "chance")) if column}
        roles |= dict.fromkeys(self.id_parts, "id")
        for model in self.models:
            roles |= dict.fromkeys(model.scores, "confidence" if model.hard else "class")
            if model.hard:
                roles[model.hard] = "prediction"
        return roles


def find_layout(
    table: RawTable, corrections: FileCorrections, *, must_predict: bool = False
) -> TableLayout:
    """Return the layout of a table of predictions, inferring whatever the user did not state.

    With `must_predict`, a lone column of labels is the predicted label, whatever it is called.
    """
    pool = ColumnPool(table, corrections)
    predicted = pool.stated_as("prediction") or pool.named_like("prediction")
    groups = _score_groups(pool, predicted[0] if predicted else None)
    scores = {column for group in groups for column in group}
    predicted = [column for column in predicted if column not in scores]
    pool.claim({*scores, *predicted})
    party = pool.stated_once("party") or pool.claim_first(party_candidates(pool))
    case = pool.stated_id() or pool.claim_first(id_candidates(pool, party))
    first_group = groups[0] if groups else ()
    if groups and not predicted:
        predicted = _predicted_among_labels(pool, first_group)
        pool.claim(predicted)
    label = pool.stated_once("label") or pool.claim_first(label_candidates(pool, first_group))

    if label is None and len(groups) == 1:
        targets = [c for c in pool.named_like(None) if are_binary_models(first_group, c)]
        label = pool.claim_first(targets if len(targets) == 1 else [])
    if groups:
        models = score_models(pool, groups, label, corrections.classes)
        if len(models) == len(first_group) == 1 and not pool.stated_as("class"):
            is_confidence = meaning(first_group[0].header) == "confidence"
            if is_confidence and not predicted and not label and len(pool.named_like(None)) == 1:
                predicted = pool.named_like(None)
                pool.claim(predicted)
            models = [resolve_single_score(pool, models[0], predicted, label)]
            label = None if label is models[0].hard else label
    else:
        if not predicted:
            _refuse_blank_scores(pool, label)
            predicted, label = _split_hard_labels(pool, label)
        if must_predict and not predicted and label and label not in pool.stated:
            predicted, label = [label], None
        pool.claim(predicted)
        # Several columns of whole numbers may be counts of votes, which the scale stage judges.
        counts = tuple(c for c in pool.free if c.is_whole and meaning(c.header) in (None, "score"))
        if not predicted and len(counts) > 1:
            models = score_models(pool, [counts], label, corrections.classes)
        else:
            models = hard_label_models(predicted)
    if not models and label is None:
        cause = f"no column holds predictions (there are {listing(c.name for c in table.columns)})."
        fix = "Give one column per class, or say which column is the predicted label."
        raise InputError(table.place, cause, fix, Remedy("column", "NAME=prediction"))
    label = label or pool.claim_first(_labels_by_value(pool, models, bool(predicted)))
    own_choice = _own_choice(predicted, models, pool)
    return _completed(TableLayout(case, label, party, tuple(models), predicted=own_choice), pool)


def _score_groups(pool: ColumnPool, predicted: RawColumn | None) -> list[Group]:
    """Return the score columns. What the user stated takes precedence over what is inferred."""
    if confidence := pool.stated_once("confidence"):
        return [(confidence,)]
    stated = pool.stated_as("class")
    if any(column.is_fractional for column in pool.stated_as("prediction")):
        return [tuple(column for column in pool.stated_as("prediction") if column.is_numeric)]
    if pool.stated_as("prediction") and not stated:
        return []
    possible = [c for c in pool.table.columns if pool.stated.get(c, "class").startswith("class")]
    groups = find_score_groups(pool.table.place, possible, None if stated else predicted)
    inferred = {column for group in groups for column in group}
    if inferred >= set(stated):
        return groups
    joined = tuple(column for column in possible if column in inferred or column in stated)
    return [joined if len(stated) == 1 < len(inferred) or sums_to_one(joined) else tuple(stated)]


def _predicted_among_labels(pool: ColumnPool, group: Group) -> list[RawColumn]:
    """Of columns such as `Label` and `target`, return the one that is the model's own choice."""
    predicted = [
        column
        for column in pool.named_like("label")
        if follows_scores(column, group) or (len(group) == 1 and is_top_label(column, group[0]))
    ]
    return predicted[:1] if len(predicted) < len(pool.named_like("truth", "label")) else []


def _refuse_blank_scores(pool: ColumnPool, label: RawColumn | None) -> None:
    """Refuse a table whose scores are all missing, before its labels can pass for predictions."""
    blank = [c for c in pool.free if c.is_empty and c.header and meaning(c.header) != "metadata"]
    are_scores = any(names_output(c.header) or split_unit(c.header)[1] > 1 for c in blank)
    are_classes = label and not {c.header for c in blank}.isdisjoint(label.values.present)
    if are_scores or are_classes or (blank and len(pool.table.columns) - len(blank) <= 1):
        cause = f"every value in {listing(column.name for column in blank)} is NaN or blank."
        fix = "If the training diverged, lower its learning rate and save the predictions again."
        raise InputError(pool.table.place, cause, fix)


def _split_hard_labels(
    pool: ColumnPool, label: RawColumn | None
) -> tuple[list[RawColumn], RawColumn | None]:
    """Return the columns of predicted labels and the true one, when no header says "prediction"."""
    others = pool.named_like("label", None)
    if label is None:
        return (others if len(others) == 1 else []), None
    known = set(map(folded, label.values.present))

    def is_alike(column: RawColumn) -> bool:
        names = column.values.present
        return 2 * len(known & set(map(folded, names))) >= max(1, len(names))

    alike = list(filter(is_alike, others))
    if alike or meaning(label.header) == "truth" or label in pool.stated:
        return alike, label
    return [label], None  # Kaggle names the prediction like the true label


def _labels_by_value(
    pool: ColumnPool, models: Sequence[ModelColumns], has_predicted: bool
) -> list[RawColumn]:
    """Return the column that holds only class names and is not a model's choice, if it is alone."""
    model, columns = models[0], pool.table.columns
    if model.hard:
        known = model.hard.values.present
    elif len(model.scores) > 1:
        known = list(model.classes or map(str, range(len(model.scores))))
    else:
        known = ["0", "1", *(model.classes or ())]
    classes, found = set(map(folded, known)), []
    first_output = min(columns.index(c) for m in models for c in (*m.scores[:1], m.hard) if c)
    # A column such as `correct` holds either the true class, or whether the model was right.
    worded = [c for c in pool.named_like("metadata") if folded(c.cell(0)) not in _ANSWERS]
    for column in [*pool.named_like(None), *(c for c in worded if not c.is_numeric)]:
        names = set(map(folded, column.values.present)) if column.distinct <= 1001 else set()
        is_adjacent = columns.index(column) + 1 == first_output or len(pool.free) == 1
        fits = names <= classes or (model.hard and not column.is_numeric and names > classes)
        is_plausible = len(names) > 1 and fits and (is_adjacent or not column.is_numeric)
        if is_plausible and (has_predicted or not any(_is_choice_of(column, m) for m in models)):
            found.append(column)
    return found if len(found) == 1 else []


def _is_choice_of(column: RawColumn, model: ModelColumns) -> bool:
    """Return whether a column repeats the top class of a model's scores."""
    if model.hard:
        return False
    return folded(column.header) == folded(model.name) != "" or follows_scores(column, model.scores)


def _own_choice(
    predicted: Sequence[RawColumn], models: Sequence[ModelColumns], pool: ColumnPool
) -> RawColumn | None:
    """Return a predicted label that says more about the classes than a column's position does."""
    if len(models) != 1 or models[0].hard:
        return None
    scores = models[0].scores
    rows = answered_rows(scores)
    top = np.column_stack([column.numbers[rows] for column in scores]).argmax(axis=1)
    unknown = pool.named_like(None) if len(rows) >= 20 and len(scores) > 1 else []
    following = [
        c for c in unknown if not c.is_numeric and c.distinct > 1 and follows_scores(c, scores)
    ]
    for column in [*sorted(predicted, key=lambda column: column.is_numeric), *following]:
        offsets = column.numbers[rows] - top if column.is_whole else np.array([np.nan])
        is_position = len(scores) > 1 and max((offsets == 0).mean(), (offsets == 1).mean()) > 0.95
        if not is_position:
            return column
    return None


def _completed(layout: TableLayout, pool: ColumnPool) -> TableLayout:
    """Return the layout with its unused columns, and with notes on those and on inferred roles."""
    layout = replace(layout, chance=pool.stated_once("chance"))
    used = layout.roles()
    notes = pool.role_note(layout.id, "id", "the case's id")
    notes += pool.role_note(layout.label, "label", "the true label")
    notes += pool.role_note(layout.party, "party", "the party")
    notes += pool.unused_note(used)
    if len(layout.models) > 1:
        notes.append(f"Each of its {len(layout.models)} models was read as a party.")
    parts = tuple(pool.stated_as("id"))
    return replace(layout, notes=tuple(notes), id_parts=parts, spare=pool.spare(used))
