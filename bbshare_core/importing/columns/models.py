"""What one model's columns say: which class each is for, or how sure a predicted label is."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.columns.outputs import Group, adds_up, follows, move_together, stem_of
from bbshare_core.importing.names import match_names
from bbshare_core.tables.cells import Column
from bbshare_core.tables.words import (
    class_names,
    meaning,
    model_name,
    names_values,
    shared_affixes,
    short_names,
    split_name,
    words,
)


@dataclass(frozen=True)
class Model:
    """Scores alone: one a class, or one for two classes. With `hard`: the confidence in it."""

    name: str  # blank for a table's only model
    scores: Group = ()
    classes: tuple[str, ...] | None = None  # of the scores; None where they are not named
    hard: Column | None = None
    stated: bool = False  # the user named the classes


def from_scores(
    place: str,
    groups: Sequence[Group],
    label: Column | None,
    roles: Mapping[Column, str],
    classes: tuple[str, ...] | None,
) -> list[Model]:
    """`roles` and `classes` are what the user said."""
    first = groups[0]
    corrected = classes or not set(roles).isdisjoint(first)
    if len(groups) == 1 and not corrected and _are_binary_models(first, label):
        return [Model(model_name(column.header), (column,)) for column in first]
    models = []
    for group in groups:
        name, found = _names(group, len(groups) > 1, label)
        if classes and len(classes) != len(group) and (len(group), len(classes)) != (1, 2):
            raise InputError(
                place,
                f"{len(classes)} classes were named for its {len(group)} class columns.",
                "Name one class a column, in the columns' order.",
            )
        found = classes or found
        given = [roles.get(column, "").partition(":")[2].strip() for column in group]
        if any(given):
            defaults = (found or tuple(map(str, range(len(group)))))[-len(group) :]
            found = tuple(new or old for new, old in zip(given, defaults, strict=True))
        if repeated := [text for text, times in Counter(found or ()).items() if times > 1]:
            raise InputError(
                place, f"class {listing(repeated)} has several columns.", "Give each class one."
            )
        models.append(Model(name, group, found, stated=bool(classes) or any(given)))
    return models


def from_hard_labels(columns: Sequence[Column]) -> list[Model]:
    """One model a column, unless they are one prediction as a number and as a name."""
    if not columns:
        return []
    first = columns[0].values
    spellings = {frozenset(column.values.names) for column in columns}
    if len(spellings) == len(columns) and all(
        np.array_equal(column.values.codes, first.codes) for column in columns
    ):
        return [Model("", hard=min(columns, key=lambda column: column.is_numeric))]
    return [Model(model_name(column.name), hard=column) for column in columns]


def with_hard_label(
    place: str, model: Model, predicted: Sequence[Column], label: Column | None, stated: bool
) -> Model:
    """Tell one column of P(class) from the confidence in a predicted label beside it."""
    score = model.scores[0]
    labels = predicted[0].values.present if predicted else label.values.present if label else []
    if not stated and model.stated:
        return model
    if not stated and (named := list(match_names(model.classes or (), labels).values())):
        others = [name for name in labels if name not in named]
        return (
            replace(model, classes=(*others, *named)) if predicted and len(others) == 1 else model
        )
    hard = predicted[0] if predicted else None
    if hard is None and label is not None and (stated or is_top_label(label, score)):
        hard = label
    bare = meaning(score.header) == "confidence" and len(score.cells) >= 20 and _over_half(score)
    if hard is None and (stated or bare):
        raise InputError(
            f"{place}, column '{score.name}'",
            "a confidence needs the label that it is the confidence in.",
            "Name that column (--column NAME=prediction), or this one's class (class:NAME).",
        )
    if hard is None or (not stated and (score.numbers < 0).any()):
        return model
    names = hard.values.names
    if (
        stated
        or _over_half(score)
        or len(names) > 2
        or words(score.header) == ["prediction", "score"]
    ):
        return replace(model, classes=None, hard=hard)
    if not follows(hard, model.scores):
        raise InputError(
            f"{place}, column '{score.name}'",
            f"it may be the probability of one class, or the confidence in '{hard.name}'.",
            f"Say which: --column '{score.name}=class:NAME' or --column '{score.name}=confidence'.",
        )
    if len(names) < 2:
        return model
    top = names[hard.values.codes[np.nanargmax(score.numbers)]]
    return replace(model, classes=(*(name for name in names if name != top), top))


def weka_name(value: str) -> str:
    """Weka writes a label after its position: 2:versicolor."""
    return re.sub(r"^\d+:", "", value)


def is_weka(column: Column) -> bool:
    return column.header in ("actual", "predicted") and all(
        re.match(r"\d+:.", name) for name in column.values.present
    )


def with_weka_classes(model: Model, columns: Sequence[Column]) -> Model:
    """Name the columns of Weka's distribution from the positions in its labels."""
    labels = [name for column in columns if is_weka(column) for name in column.values.present]
    names = {name.partition(":")[0]: weka_name(name) for name in labels if weka_name(name) != "?"}
    if model.classes or len(model.scores) < 2 or not names:
        return model
    numbers = map(str, range(1, len(model.scores) + 1))
    return replace(model, classes=tuple(names.get(n, f"class {n}") for n in numbers))


def is_top_label(label: Column, score: Column) -> bool:
    """`label, score` from a Hugging Face pipeline or PyCaret 2, where no score is under a half."""
    if words(label.header) not in (["label"], ["class"], ["category"]):
        return False
    count = len(label.values.present)
    said = meaning(score.header) == "confidence" or words(score.header) == ["score"]
    spread = len(score.numbers) >= 20 and score.distinct > 2 and (score.numbers > 0.9).any()
    return (count > 2 and said) or (count >= 2 and _over_half(score) and bool(said or spread))


def _over_half(score: Column) -> bool:
    values = score.numbers[np.isfinite(score.numbers)]
    return bool(len(values) and values.min() >= (50 if np.median(values) > 1 else 0.5))


def _are_binary_models(group: Group, label: Column | None) -> bool:
    """`y, forest, boosting`: each column is one model's P(1)."""
    if len(group) < 2 or label is None or len(label.values.present) != 2 or adds_up(group):
        return False
    names = class_names([column.header for column in group])
    if group[0].vector or names is None or match_names(label.values.present, names):
        return False
    return move_together(group) and all(column.header for column in group)


def _names(group: Group, several: bool, label: Column | None) -> tuple[str, tuple[str, ...] | None]:
    """The model's name among `several`, and its classes."""
    headers, stem = [column.header for column in group], stem_of(group[0])
    if group[0].vector:
        keys = tuple(column.entry for column in group if column.entry is not None)
        return model_name(stem) if several else "", keys if len(keys) == len(group) else None
    if several:
        splits = [split for header in headers if (split := split_name(header))]
        if len(splits) == len(group):
            return model_name(stem), tuple(name for _, name in splits)
        return model_name("".join(shared_affixes(headers))), short_names(headers)
    if label is not None and label.values.present and set(label.values.present) <= set(headers):
        return "", class_names(headers) and tuple(headers)
    if len(group) == 1:
        return "", _single_class(group[0])
    return "", class_names(headers)


def _single_class(column: Column) -> tuple[str] | None:
    """The class that a lone column is named after. pandas calls any lone column `0`."""
    split = split_name(column.header)
    if split and names_values(split[0]):
        return None if meaning(split[1]) else (split[1],)
    counted = column.header == "0" and column.is_fractional
    unnamed = counted or meaning(column.header) or not class_names([column.header])
    return None if unnamed else (column.header,)
