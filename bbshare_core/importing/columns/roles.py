"""The column-role stage: which column is the id, the label, the party, and what is predicted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.models import (
    Model,
    from_hard_labels,
    from_scores,
    is_top_label,
    with_hard_label,
)
from bbshare_core.importing.columns.outputs import Group, adds_up, follows, score_groups
from bbshare_core.importing.columns.unclaimed import (
    Unclaimed,
    id_columns,
    label_columns,
    party_columns,
)
from bbshare_core.importing.corrections import FileCorrections
from bbshare_core.importing.names import folded
from bbshare_core.tables.cells import Column, Table
from bbshare_core.tables.words import meaning


@dataclass(frozen=True)
class Layout:
    id: Column | None
    label: Column | None
    party: Column | None
    models: tuple[Model, ...]  # none in a file of labels
    notes: tuple[str, ...]

    def roles(self) -> dict[Column, str]:
        """The role of each column that is used."""
        singles = ((self.id, "id"), (self.label, "label"), (self.party, "party"))
        roles = {column: role for column, role in singles if column}
        for model in self.models:
            roles |= dict.fromkeys(model.scores, "confidence" if model.hard else "class")
            roles |= {model.hard: "prediction"} if model.hard else {}
        return roles


def find_layout(table: Table, corrections: FileCorrections) -> Layout:
    columns = Unclaimed.of(table, corrections)
    predicted = columns.said("prediction") or columns.called("prediction")
    groups = _groups(table, columns, predicted[0] if predicted else None)
    taken = {column for group in groups for column in group}
    columns.free = [column for column in columns.free if column not in taken]
    predicted = [column for column in predicted if column not in taken]
    columns.free = [column for column in columns.free if column not in predicted]
    party = columns.one("party") or columns.claim(party_columns(columns))
    case = columns.one("id") or columns.claim(id_columns(columns, party))
    if groups and not predicted:
        predicted = _echoes(columns, groups[0])
        columns.claim(predicted)
    label = columns.one("label") or columns.claim(label_columns(columns, groups))

    if groups:
        models = from_scores(table.place, groups, label, columns.stated, corrections.classes)
        if len(models) == 1 and len(groups[0]) == 1 and not columns.said("class"):
            if not predicted and meaning(groups[0][0].header) == "confidence" and not label:
                predicted = columns.called(None) if len(columns.called(None)) == 1 else []
                columns.claim(predicted)
            guessed = None if columns.said("label") else label
            stated = bool(columns.said("confidence"))
            models = [with_hard_label(table.place, models[0], predicted, guessed, stated)]
            label = None if label is models[0].hard else label
    else:
        if not predicted:
            predicted, label = _hard_labels(columns, label)
        columns.free = [column for column in columns.free if column not in predicted]
        if whole := _whole_scores(columns, predicted):
            models = from_scores(table.place, [whole], label, columns.stated, corrections.classes)
        else:
            models = from_hard_labels(predicted)
    if not models and label is None:
        raise InputError(
            table.place,
            f"no column holds predictions (there are {listing(c.name for c in table.columns)}).",
            "Give one column a class, or name the predicted label (--column NAME=prediction).",
        )
    label = label or columns.claim(_labels_by_value(table, columns, models, bool(predicted)))
    layout = Layout(case, label, party, tuple(models), ())
    return replace(layout, notes=tuple(_notes(table, layout, columns)))


def _groups(table: Table, columns: Unclaimed, hard: Column | None) -> list[Group]:
    """The score columns, where what the user said goes before what is inferred."""
    if confidence := columns.one("confidence"):
        return [(confidence,)]
    said = columns.said("class")
    if columns.said("prediction") and not said:
        return []
    pool = [c for c in table.columns if columns.stated.get(c, "class").startswith("class")]
    groups = score_groups(columns.place, pool, None if said else hard)
    inferred = {column for group in groups for column in group}
    if inferred >= set(said):
        return groups
    joined = tuple(column for column in pool if column in inferred or column in said)
    return [joined if len(said) == 1 < len(inferred) or adds_up(joined) else tuple(said)]


def _echoes(columns: Unclaimed, group: Group) -> list[Column]:
    """Of `Label` and `target`, the one that is the model's own choice."""
    labels = columns.called("truth", "label")
    echoes = [
        column
        for column in columns.called("label")
        if follows(column, group) or (len(group) == 1 and is_top_label(column, group[0]))
    ]
    return echoes[:1] if len(echoes) < len(labels) else []


def _hard_labels(columns: Unclaimed, label: Column | None) -> tuple[list[Column], Column | None]:
    """The predicted labels and the true one, where no header says "prediction"."""
    others = columns.called("label", None)
    if label is not None:
        known = set(map(folded, label.values.present))
        alike = [
            c
            for c in others
            if 2 * len(known & set(map(folded, c.values.present))) >= max(1, len(c.values.present))
        ]
        if alike or meaning(label.header) == "truth" or label in columns.stated:
            return alike, label
        return [label], None  # as Kaggle names it
    return (others if len(others) == 1 else []), None


def _whole_scores(columns: Unclaimed, predicted: Sequence[Column]) -> Group:
    """Counts of votes, or several labels a case: `scale` says what can be done with them."""
    whole = tuple(c for c in columns.free if c.is_whole and meaning(c.header) in (None, "score"))
    return whole if not predicted and len(whole) > 1 else ()


def _labels_by_value(
    table: Table, columns: Unclaimed, models: Sequence[Model], has_prediction: bool
) -> list[Column]:
    """The one column that holds only names of classes, and is not the model's own choice."""
    if not models:
        return []
    model = models[0]
    if model.hard:
        known = model.hard.values.present
    elif len(model.scores) > 1:
        known = list(model.classes or map(str, range(len(model.scores))))
    else:
        known = ["0", "1", *(model.classes or ())]
    classes, found = set(map(folded, known)), []
    used = [table.columns.index(c) for m in models for c in (*m.scores[:1], m.hard) if c]
    for column in columns.called(None):
        names = set(map(folded, column.values.present)) if column.distinct <= 1001 else set()
        beside = table.columns.index(column) + 1 == min(used) or len(columns.free) == 1
        within = names <= classes or (model.hard and not column.is_numeric and names > classes)
        plausible = len(names) > 1 and within and (beside or not column.is_numeric)
        if plausible and (has_prediction or not any(_repeats(column, m) for m in models)):
            found.append(column)
    return found if len(found) == 1 else []


def _repeats(column: Column, model: Model) -> bool:
    if model.hard:
        return False
    return folded(column.header) == folded(model.name) != "" or follows(column, model.scores)


def _notes(table: Table, layout: Layout, columns: Unclaimed) -> Iterator[str]:
    for column, usual, what in (
        (layout.id, "id", "the case's id"),
        (layout.label, "label", "the true label"),
        (layout.party, "party", "the party"),
    ):
        if column and column not in columns.stated and folded(column.header) != usual:
            yield f"Column '{column.name}' was read as {what}."
    used = layout.roles()
    unused = [
        c.vector or c.name for c in table.columns if c not in used and c not in columns.stated
    ]
    if unused:
        yield f"Columns not used: {listing(dict.fromkeys(unused))}."
    if len(layout.models) > 1:
        yield f"Each of its {len(layout.models)} models was read as a party."
