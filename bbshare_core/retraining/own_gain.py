"""One party of a real deal measures, on its own machine, what its reward does for its model."""

import io
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import replace

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.labelled_table import (
    NETWORK_ENCODER,
    TABLE_FILE,
    LabelledTable,
    complete_rows,
    feature_matrix,
    guess_label_and_party,
    read_stored_table,
)
from bbshare_core.deal.bound import Bound
from bbshare_core.errors import InputError, listing
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.retraining.trials import Publish, RewardTrial, along_alpha, run_trials
from bbshare_core.simulation.divergence import divergence_of, divergence_task
from bbshare_core.simulation.splits import held_out_rows
from bbshare_core.simulation.tasks import Learner, Trainer
from bbshare_core.storage.npz import open_zip, read_member
from bbshare_core.tables.features import MAX_VALUES, UserTable, open_user_table, require_columns
from bbshare_core.valuation.measures import ACCURACY, AUC, Measure, has_rare_class
from bbshare_core.valuation.predictions import MAX_CLASSES

SOFT_LABELS_FILE = "soft-labels.npy"
_ROLES = ("own", "reward", "test")  # stored in the table in place of parties
_REWARD = "reward.csv"


def open_reward(name: str, content: bytes) -> UserTable:
    """Read a party's reward from its package, or from the table that was taken out of it."""
    if not name.lower().endswith(".zip"):
        return open_user_table(name, content)
    with open_zip(io.BytesIO(content), name, "a package", 8 * MAX_VALUES) as package:
        if _REWARD not in package.namelist():
            raise InputError(name, f"it holds no {_REWARD}.", "Give your party's own package.")
        reward = read_member(package, _REWARD, 8 * MAX_VALUES, name)
    return replace(open_user_table(_REWARD, reward), name=name)


def unshared_columns(training: UserTable, cases: UserTable) -> list[str]:
    """Return the columns of the training table that the shared cases lack."""
    return [column for column in training.frame.columns if column not in cases.frame]


def guess_label(training: UserTable, cases: UserTable) -> str:
    """Guess the label column, preferring the columns that the shared cases lack."""
    candidates = unshared_columns(training, cases) or list(training.frame.columns)
    return guess_label_and_party(candidates)[0]


def own_gain_files(
    training: UserTable,
    label: str,
    cases: UserTable,
    reward: UserTable,
    test: UserTable | None = None,
    ignored: Collection[str] = (),
) -> tuple[dict[str, bytes], list[str]]:
    """Return the files that `own_gain` takes, and notes on how the tables were read.

    `cases` has the shared cases' ids and features. Without a `test` table, some of the `training`
    rows are held out. `ignored` names columns that are not features.
    """
    id_column = "case_id" if "case_id" in reward.frame else "id"
    classes, soft_labels = _soft_labels(reward, id_column)
    require_columns([training], [label, *ignored])
    features = [c for c in training.frame.columns if c not in {label, id_column, *ignored}]
    require_columns([cases], [*features, id_column])
    own, notes = complete_rows(training, [label])
    if test is None:
        order = np.random.RandomState(0).permutation(len(own.frame))
        parts = np.split(order, [held_out_rows(len(order))])
        test, own = (replace(own, frame=own.frame.iloc[rows]) for rows in parts)
        notes.append(
            f"{len(test.frame):,} of your own rows were held out as the test set. They cannot show "
            "a gain on cases unlike yours; for that, give a test table."
        )
    else:
        require_columns([test], [label, *features])
        test, test_notes = complete_rows(test, [label])
        notes += test_notes
    tables = [own, _rewarded_cases(cases, reward, id_column), test]
    values, feature_notes = feature_matrix([replace(t, frame=t.frame[features]) for t in tables])
    unused = np.zeros(len(soft_labels), np.int64)  # reward rows have soft labels instead
    labels = np.concatenate([_labels(own, label, classes), unused, _labels(test, label, classes)])
    roles = np.arange(len(_ROLES), dtype=np.int64).repeat([len(t.frame) for t in tables])
    table, buffer = LabelledTable(values, labels, classes, roles, _ROLES), io.BytesIO()
    np.save(buffer, soft_labels)
    files = {TABLE_FILE: table.to_bytes(), SOFT_LABELS_FILE: buffer.getvalue()}
    return files, notes + feature_notes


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


def _soft_labels(reward: UserTable, id_column: str) -> tuple[tuple[str, ...], Floats]:
    """Return the reward's classes and its probabilities (rows, classes)."""
    require_columns([reward], [id_column])
    if reward.frame.empty:
        raise InputError(reward.name, "it holds no rows.", "There is no gain to measure.")
    table = reward.frame.drop(columns=id_column)
    try:
        values = table.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        values = np.full(table.shape, np.nan)
    sums = values.sum(axis=1, keepdims=True)
    if not (
        2 <= table.shape[1] <= MAX_CLASSES and (values >= 0).all() and np.allclose(sums, 1, 0, 0.01)
    ):
        raise InputError(
            reward.name,
            "its rows are not probabilities that sum to 1.",
            f"Give the {_REWARD} of your package: an id column, and one column per class.",
        )
    return tuple(table.columns), values / sums


def _rewarded_cases(cases: UserTable, reward: UserTable, id_column: str) -> UserTable:
    """Return the rows of `cases` that the reward covers, in the reward's order."""
    known, ids = (NETWORK_ENCODER.texts([table], id_column) for table in (cases, reward))
    rows = {case: row for row, case in enumerate(known)}
    if len(rows) < len(known):
        raise InputError(cases.name, "an id is repeated.", "Give each case one row.")
    if missing := [case for case in ids if case not in rows]:
        raise InputError(
            cases.name,
            f"it lacks the rewarded cases {listing(missing)}.",
            "Give the features of all shared cases, under the ids that the host used.",
        )
    return replace(cases, frame=cases.frame.iloc[[rows[case] for case in ids]])


def _labels(table: UserTable, column: str, classes: tuple[str, ...]) -> Ints:
    """Return each row's label as a position in `classes`."""
    texts = NETWORK_ENCODER.texts([table], column)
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
