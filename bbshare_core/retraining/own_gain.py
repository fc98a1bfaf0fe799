"""One party of a real deal measures, on its own machine, what its reward does for its model."""

import io
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.labelled_table import (
    NETWORK_ENCODER,
    TABLE_FILE,
    LabelledTable,
    complete_rows,
    feature_columns,
    feature_matrix,
    guess_label_and_party,
    read_stored_table,
)
from bbshare_core.deal.bound import Bound
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.retraining.trials import Publish, RewardTrial, along_alpha, run_trials
from bbshare_core.simulation.divergence import divergence_of, divergence_task
from bbshare_core.simulation.splits import held_out_rows
from bbshare_core.simulation.tasks import Learner, Trainer
from bbshare_core.storage.npz import open_zip, read_member
from bbshare_core.tables.features import (
    MAX_VALUES,
    UserTable,
    aligned,
    open_user_table,
    read_column,
    require_columns,
    spelled_as,
)
from bbshare_core.valuation.measures import ACCURACY, AUC, Measure, has_rare_class
from bbshare_core.valuation.predictions import MAX_CLASSES

SOFT_LABELS_FILE = "soft-labels.npy"
_ROLES = ("own", "reward", "test")  # stored in the table in place of parties
_REWARD = "reward.csv"


@dataclass(frozen=True)
class OwnInputs:
    """A party's tables, prepared for `own_gain`."""

    files: dict[str, bytes]
    columns: tuple[str, ...]  # those that are features
    notes: list[str]  # on how the tables were read


def open_reward(name: str, content: bytes, encoding: str | None = None) -> UserTable:
    """Read a party's reward from its package, or from the table that was taken out of it.

    `encoding` applies only to a table that is not UTF-8, since bbshare itself writes that.
    """
    if not name.lower().endswith(".zip"):
        with suppress(UnicodeDecodeError):
            if "\0" not in content.decode():
                encoding = None
        return open_user_table(name, content, encoding)
    with open_zip(io.BytesIO(content), name, "a package", 8 * MAX_VALUES) as package:
        if _REWARD not in package.namelist():
            raise InputError(name, f"it holds no {_REWARD}.", "Give your party's own package.")
        reward = read_member(package, _REWARD, 8 * MAX_VALUES, name)
    return replace(open_user_table(_REWARD, reward), name=name)


def unshared_columns(training: UserTable, cases: UserTable) -> list[str]:
    """Return the columns of the training table that the shared cases lack."""
    cases = aligned([training, cases])[1]
    return [column for column in training.frame.columns if column not in cases.frame]


def guess_label(training: UserTable, cases: UserTable) -> str:
    """Guess the label column, preferring the columns that the shared cases lack."""
    candidates = unshared_columns(training, cases) or list(training.frame.columns)
    return guess_label_and_party(candidates)[0]


def own_features(
    training: UserTable, label: str, cases: UserTable, reward: UserTable
) -> tuple[list[str], tuple[str, ...]]:
    """Return the columns that can be features, and those of them that are by default."""
    training, cases = aligned([training, cases])
    taken = {label, _id_column(reward)}
    offered = [c for c in training.frame.columns if c not in taken and c in cases.frame]
    return offered, NETWORK_ENCODER.default_columns([training, cases], taken)[0]


def own_inputs(
    training: UserTable,
    label: str,
    cases: UserTable,
    reward: UserTable,
    test: UserTable | None = None,
    ignored: Collection[str] = (),
    kept: Collection[str] = (),
) -> OwnInputs:
    """Prepare a party's tables for `own_gain`.

    `cases` has the shared cases' ids and features. Without a `test` table, some of the `training`
    rows are held out. `ignored` names columns that are not features, and `kept` columns that are,
    even if they would be left out by default.
    """
    id_column = _id_column(reward)
    classes, soft_labels = _soft_labels(reward, id_column)
    require_columns([training], [label, *ignored, *kept])
    training, cases, *tests = aligned([training, cases, *filter(None, [test])])
    _require_features(training, [cases, *tests], {label, id_column, *ignored})
    own, notes = complete_rows(training, [label], classes)
    if tests:
        require_columns(tests, [label])
        test, test_notes = complete_rows(tests[0], [label], classes)
        notes += [f"Test table: {note}" for note in test_notes]
    else:
        order = np.random.RandomState(0).permutation(len(own.frame))
        test, own = map(own.take, np.split(order, [held_out_rows(len(order))]))
        notes.append(
            f"{len(test.frame):,} of your own rows were held out as the test set. They cannot show "
            "a gain on cases unlike yours; for that, give a test table."
        )
    tables = [own, _rewarded_cases(cases, reward, id_column), test]
    extra = [c for table in tables for c in table.frame.columns if c not in own.frame]
    columns, column_notes = feature_columns(tables, {label, id_column, *extra}, ignored, kept)
    values, cell_notes = feature_matrix(tables, columns)
    unused = np.zeros(len(soft_labels), np.int64)  # reward rows have soft labels instead
    labels = np.concatenate([_labels(own, label, classes), unused, _labels(test, label, classes)])
    roles = np.arange(len(_ROLES), dtype=np.int64).repeat([len(t.frame) for t in tables])
    table, buffer = LabelledTable(values, labels, classes, roles, _ROLES), io.BytesIO()
    np.save(buffer, soft_labels)
    files = {TABLE_FILE: table.to_bytes(), SOFT_LABELS_FILE: buffer.getvalue()}
    return OwnInputs(files, columns, notes + column_notes + cell_notes)


def own_gain(
    files: Mapping[str, bytes], question: Question, trainer: Trainer, publish: Publish | None = None
) -> RunAnswer:
    """Train with and without the reward in `files`, and return the measurements.

    A party has no labels for the shared cases, so its α* takes the ensemble's error to be 0.
    """
    table = read_stored_table(files[TABLE_FILE])
    own, reward, test = (np.flatnonzero(table.owners == role) for role in range(len(_ROLES)))
    dataset = table.standardised(np.concatenate([own, reward]))
    learner = Learner("You", 0, table.network, own, seed=0)
    task = divergence_task(learner, reward)
    outcome = trainer.train("Comparing your rows with the cases", dataset, [task])[task]
    bound = Bound(len(own), len(reward), learner.network.vc_dim, divergence_of(outcome), 0.0)
    soft_labels = np.load(io.BytesIO(files[SOFT_LABELS_FILE]))
    trials = along_alpha(RewardTrial(learner, reward, soft_labels, bound, question.alpha), question)
    return run_trials(dataset, test, trials, question.seeds, trainer, publish)


def own_default_measure(files: Mapping[str, bytes]) -> Measure:
    """Return AUC if one of two classes is rare among the party's labels, and otherwise accuracy."""
    table = read_stored_table(files[TABLE_FILE])
    labels = table.labels[table.owners != _ROLES.index("reward")]
    rates = np.bincount(labels, minlength=len(table.classes)) / len(labels)
    return AUC if has_rare_class(rates) else ACCURACY


def _id_column(reward: UserTable) -> str:
    return "case_id" if "case_id" in reward.frame else "id"


def _require_features(
    training: UserTable, others: Collection[UserTable], taken: Collection[str]
) -> None:
    """Raise an `InputError` if another table lacks a column that the training table would use."""
    shared = [c for c in training.frame.columns if all(c in other.frame for other in others)]
    needed, _ = NETWORK_ENCODER.default_columns([training], {*taken, *shared})
    try:
        require_columns(others, needed)
    except InputError as error:
        fix = f"{error.fix} Add what it lacks, or leave that out of the features."
        raise InputError(error.place, error.cause, fix, Remedy("ignore", "COLUMN")) from error


def _soft_labels(reward: UserTable, id_column: str) -> tuple[tuple[str, ...], Floats]:
    """Return the reward's classes and its probabilities (rows, classes)."""
    require_columns([reward], [id_column])
    if reward.frame.empty:
        raise InputError(reward.name, "it holds no rows.", "There is no gain to measure.")
    classes = tuple(column for column in reward.frame.columns if column != id_column)
    values = np.array([read_column([reward], name).numbers for name in classes], ndmin=2).T
    sums = values.sum(axis=1, keepdims=True)
    if not (
        2 <= len(classes) <= MAX_CLASSES and (values >= 0).all() and np.allclose(sums, 1, 0, 0.01)
    ):
        raise InputError(
            reward.name,
            "its rows are not probabilities that sum to 1.",
            f"Give the {_REWARD} of your package: an id column, and one column per class.",
        )
    return classes, values / sums


def _rewarded_cases(cases: UserTable, reward: UserTable, id_column: str) -> UserTable:
    """Return the rows of `cases` that the reward covers, in the reward's order."""
    (own_id,) = spelled_as([id_column], list(cases.frame.columns))
    require_columns([cases], [own_id])
    known, ids = read_column([cases], own_id).texts, read_column([reward], id_column).texts
    rows = {case: row for row, case in enumerate(known)}
    if len(rows) < len(known):
        raise InputError(cases.name, "an id is repeated.", "Give each case one row.")
    if missing := [case for case in ids if case not in rows]:
        raise InputError(
            cases.name,
            f"it lacks the rewarded cases {listing(missing)}.",
            "Give the features of all shared cases, under the ids that the host used.",
        )
    return cases.take(np.array([rows[case] for case in ids]))


def _labels(table: UserTable, column: str, classes: tuple[str, ...]) -> Ints:
    """Return each row's label as a position in `classes`."""
    texts = read_column([table], column).texts
    positions = {name: position for position, name in enumerate(classes)}
    for position, name in enumerate(classes):
        with suppress(ValueError):  # in a label column, the class "01" or "1.0" reads as 1
            positions.setdefault(f"{float(name):.15g}", position)
    if unknown := sorted(set(texts) - set(positions)):
        raise InputError(
            f"{table.name}, column '{column}'",
            f"the reward has no class {listing(unknown)}.",
            f"Use its names: {listing(classes, most=12)}.",
        )
    return np.array([positions[text] for text in texts], np.int64)
