"""Dividing a table's output columns among its models, and naming the class of each column."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.class_names import match_names
from bbshare_core.importing.columns import headers
from bbshare_core.importing.columns.pool import ColumnPool
from bbshare_core.importing.columns.scores import (
    Group,
    header_stem,
    predict_one_target,
    sums_to_one,
)
from bbshare_core.tables.table import CodedValues, RawColumn
from bbshare_core.tables.vocabulary import meaning, names_output


@dataclass(frozen=True)
class ModelColumns:
    """The columns of one model: `scores`, a `hard` (predicted) label, or both.

    Scores alone are one column per class, or a single column for two classes. Beside a hard label,
    the single score is the confidence in that label.
    """

    name: str  # blank for a table's only model
    scores: Group = ()
    classes: tuple[str, ...] | None = None  # of the scores; None if they are not named
    hard: RawColumn | None = None
    classes_stated: bool = False  # whether the user named the classes


def score_models(
    pool: ColumnPool,
    groups: Sequence[Group],
    label: RawColumn | None,
    classes: tuple[str, ...] | None,
) -> list[ModelColumns]:
    """Return the models that these groups of scores belong to. `classes` are the user's names."""
    first, place = groups[0], pool.table.place
    if set(first) <= set(pool.stated_as("prediction")) or (
        len(groups) == 1 and set(pool.stated).isdisjoint(first) and are_binary_models(first, label)
    ):
        if classes and len(classes) > 2:
            cause = f"{len(classes)} classes were named, but each of its models has one column."
            raise InputError(place, cause, "Name two classes, with that of the columns last.")
        names = [headers.model_name(column.name) for column in first]
        pairs = zip(names, first, strict=True)
        return [
            ModelColumns(name, (c,), classes, classes_stated=bool(classes)) for name, c in pairs
        ]
    models = []
    for group in groups:
        name, found = _model_and_classes(group, len(groups) > 1, label)
        if classes and len(classes) != len(group) and (len(group), len(classes)) != (1, 2):
            cause = f"{len(classes)} classes were named for its {len(group)} class columns."
            raise InputError(place, cause, "Name one class per column, in the columns' order.")
        found = classes or found
        given = [pool.stated.get(column, "").partition(":")[2].strip() for column in group]
        if any(given):
            defaults = (found or tuple(map(str, range(len(group)))))[-len(group) :]
            found = tuple(new or old for new, old in zip(given, defaults, strict=True))
        if repeated := [text for text, times in Counter(found or ()).items() if times > 1]:
            cause = f"class {listing(repeated)} has several columns."
            raise InputError(place, cause, "Give each class one column.")
        models.append(ModelColumns(name, group, found, classes_stated=bool(classes) or any(given)))
    return models


def hard_label_models(columns: Sequence[RawColumn]) -> list[ModelColumns]:
    """Return one model per column, unless they are one prediction as a number and as a name."""
    spellings = {frozenset(column.values.names) for column in columns}
    agree = all(np.array_equal(c.values.codes, columns[0].values.codes) for c in columns)
    if columns and agree and len(spellings) == len(columns):
        return [ModelColumns("", hard=min(columns, key=lambda column: column.is_numeric))]
    return [ModelColumns(headers.model_name(column.name), hard=column) for column in columns]


def label_values(column: RawColumn) -> CodedValues:
    """Return a column's labels, without the positions that Weka writes before them."""
    values = column.values
    return values.renamed(map(_weka_name, values.names)) if _is_weka(column) else values


def with_weka_classes(model: ModelColumns, columns: Sequence[RawColumn]) -> ModelColumns:
    """Return the model with the columns of Weka's distribution named after Weka's labels."""
    labels = [name for column in columns if _is_weka(column) for name in column.values.present]
    names = {name.partition(":")[0]: _weka_name(name) for name in labels if _weka_name(name) != "?"}
    if model.classes or len(model.scores) < 2 or not names:
        return model
    numbers = map(str, range(1, len(model.scores) + 1))
    return replace(model, classes=tuple(names.get(n, f"class {n}") for n in numbers))


def _weka_name(value: str) -> str:
    return re.sub(r"^\d+:", "", value)


def _is_weka(column: RawColumn) -> bool:
    """Return whether a column holds labels as Weka writes them: `2:versicolor`."""
    has_weka_header = column.header in ("actual", "predicted")
    return has_weka_header and all(re.match(r"\d+:.", name) for name in column.values.present)


def are_binary_models(group: Group, label: RawColumn | None) -> bool:
    """Return whether each column is one model's P(class 1), as in `y, forest, boosting`."""
    if len(group) < 2 or label is None or len(label.values.present) != 2 or sums_to_one(group):
        return False
    names = headers.classes_in_headers([column.header for column in group])
    if group[0].vector or names is None or match_names(label.values.present, names):
        return False
    return predict_one_target(group, label)


def _model_and_classes(
    group: Group, is_one_of_several: bool, label: RawColumn | None
) -> tuple[str, tuple[str, ...] | None]:
    """Return the model's name, which is blank for a table's only model, and its classes."""
    names = [column.header for column in group]
    model = headers.model_name(header_stem(group[0])) if is_one_of_several else ""
    if group[0].vector:
        keys = tuple(column.entry for column in group if column.entry is not None)
        return model, keys if len(keys) == len(group) else None
    if is_one_of_several:
        splits = [split for name in names if (split := headers.split_header(name))]
        if len(splits) == len(group):
            return model, tuple(name for _, name in splits)
        affixes = "".join(headers.shared_affixes(names))
        return headers.model_name(affixes), headers.short_names(names)
    classes = headers.classes_in_headers(names)
    if label is not None and label.values.present and set(label.values.present) <= set(names):
        return "", tuple(names) if classes else None
    return "", _single_class(group[0]) if len(group) == 1 else classes


def _single_class(column: RawColumn) -> tuple[str] | None:
    """Return the class that a single column is named after. pandas calls any single column `0`."""
    column = replace(column, header=headers.split_unit(column.header)[0])
    split = headers.split_header(column.header)
    if split and names_output(split[0]):
        return None if meaning(split[1]) else (split[1],)
    is_default = column.header == "0" and column.is_fractional
    if is_default or meaning(column.header) or not headers.classes_in_headers([column.header]):
        return None
    return (column.header,)
