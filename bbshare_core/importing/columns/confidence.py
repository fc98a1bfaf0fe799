"""Deciding whether a single score is one class's probability or the confidence in a label."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import permutations

import numpy as np

from bbshare_core.errors import InputError, Remedy
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.columns.headers import split_unit
from bbshare_core.importing.columns.models import ModelColumns
from bbshare_core.importing.columns.pool import ColumnPool
from bbshare_core.importing.columns.scores import follows_scores
from bbshare_core.importing.corrections import column_remedy
from bbshare_core.importing.proposals import propose
from bbshare_core.tables.table import RawColumn
from bbshare_core.tables.vocabulary import meaning, words


def resolve_single_score(
    pool: ColumnPool, model: ModelColumns, predicted: Sequence[RawColumn], label: RawColumn | None
) -> ModelColumns:
    """Return the model with a hard label if its one score is a confidence, or else with its class.

    `predicted` are the columns of predicted labels. `label` is the column that was taken for the
    true label, which may turn out to be the predicted one.
    """
    score, hard = model.scores[0], predicted[0] if predicted else None
    is_stated = bool(pool.stated_as("confidence"))
    label = None if pool.stated_as("label") else label
    if not is_stated and model.classes_stated:
        return model
    labels = column.values.present if (column := hard or label) else []
    if not is_stated and (named := list(match_names(model.classes or (), labels).values())):
        others = [name for name in labels if name not in named]
        return replace(model, classes=(*others, *named)) if hard and len(others) == 1 else model
    if hard is None and label is not None and (is_stated or is_top_label(label, score)):
        hard = label
    place = f"{pool.table.place}, column '{score.name}'"
    as_class = column_remedy(score.name, "class:NAME")
    looks_like_confidence = meaning(score.header) == "confidence" and len(score.cells) >= 20
    if hard is None and (is_stated or (looks_like_confidence and _is_at_least_half(score))):
        cause = "a confidence needs the label that it is the confidence in."
        fix = "Say which column is the predicted label, or which class this column is for."
        keep = propose(
            "Read it as one class's probability", columns={score.name: "class"}, keeps=True
        )
        raise InputError(place, cause, fix, keep, Remedy("column", "NAME=prediction"), as_class)
    if hard is None or (not is_stated and (score.numbers < 0).any()):
        return model
    names = hard.values.take(np.flatnonzero(~np.isnan(score.numbers))).names
    names, is_pycaret = tuple(filter(None, names)), words(score.header) == ["prediction", "score"]
    if is_stated or is_pycaret or len(names) > 2 or _is_at_least_half(score):
        return replace(model, classes=None, hard=hard)
    if not follows_scores(hard, model.scores):
        cause = f"it may be the probability of one class, or the confidence in '{hard.name}'."
        as_confidence = column_remedy(score.name, "confidence")
        title = "Read it as the confidence in the predicted label"
        proposals = [propose(title, columns={score.name: "confidence"})] + [
            propose(f"Read it as the probability of '{pair[1]}'", classes=pair)
            for pair in permutations(names, 2)
        ]
        fix = "Say which of the two it is."
        raise InputError(place, cause, fix, *proposals, as_class, as_confidence)
    if len(names) < 2:
        return model
    top = hard.values.names[hard.values.codes[np.nanargmax(score.numbers)]]
    return replace(model, classes=(*(name for name in names if name != top), top))


def is_top_label(label: RawColumn, score: RawColumn) -> bool:
    """Return whether `label, score` are a predicted label and its confidence.

    Hugging Face pipelines and PyCaret 2 write this. With two classes, no score is under a half.
    """
    if words(label.header) not in (["label"], ["class"], ["category"]):
        return False
    count = len(label.values.present)
    is_named = meaning(score.header) == "confidence" or words(score.header) == ["score"]
    is_varied = len(score.numbers) >= 20 and score.distinct > 2 and (score.numbers > 0.9).any()
    is_plausible = count >= 2 and _is_at_least_half(score) and bool(is_named or is_varied)
    return (count > 2 and is_named) or is_plausible


def _is_at_least_half(score: RawColumn) -> bool:
    values = score.numbers[np.isfinite(score.numbers)]
    whole = max(100, split_unit(score.header)[1])
    return bool(len(values) and values.min() >= (whole / 2 if np.median(values) > 1 else 0.5))
