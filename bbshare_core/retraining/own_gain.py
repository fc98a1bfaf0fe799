"""One party of a real deal measures, on its own machine, what its reward does for it."""

import io
import zipfile
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.datasets.encoding import (
    check_columns,
    complete_rows,
    encode_features,
    likely_columns,
    texts_of,
)
from bbshare_core.datasets.table import MAX_VALUES, Table, read_stored_table
from bbshare_core.deal.bound import Bound
from bbshare_core.errors import InputError, listing
from bbshare_core.retraining.question import Answer, Question
from bbshare_core.retraining.retraining import along_alpha
from bbshare_core.retraining.trials import Learner, Publish, Trial, measure
from bbshare_core.simulation.divergence import divergence_of, divergence_task
from bbshare_core.simulation.manifest import TABLE_FILE
from bbshare_core.simulation.splits import held_out
from bbshare_core.simulation.tasks import Trainer
from bbshare_core.storage.npz import ZIP_FAULTS
from bbshare_core.storage.versioned import damaged
from bbshare_core.valuation.predictions import MAX_CLASSES

if TYPE_CHECKING:
    import pandas as pd

SOFT_LABELS_FILE = "soft-labels.npy"
_ROLES = ("own", "reward", "test")  # kept where a simulation's table keeps its parties
_REWARD = "reward.csv"


@dataclass(frozen=True, eq=False)
class Sheet:
    """A table, and the name by which a message calls it."""

    place: str
    frame: "pd.DataFrame"


def reward_table(name: str, content: bytes) -> tuple[str, bytes]:
    """The name and content of the reward's table: the file itself, or the one in a package."""
    if not name.lower().endswith(".zip"):
        return name, content
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as package:
            if package.getinfo(_REWARD).file_size > 8 * MAX_VALUES:
                raise InputError(name, f"its {_REWARD} is too large.", "Ask for it again.")
            return _REWARD, package.read(_REWARD)
    except KeyError:
        raise InputError(
            name, f"it holds no {_REWARD}.", "Give the package that the host made for your party."
        ) from None
    except ZIP_FAULTS as error:
        raise damaged(name, "it is not a whole zip file") from error


def unshared_columns(training: Sheet, cases: Sheet) -> list[str]:
    return [column for column in training.frame.columns if column not in cases.frame.columns]


def likely_label(training: Sheet, cases: Sheet) -> str:
    return likely_columns(unshared_columns(training, cases) or list(training.frame.columns))[0]


def own_files(
    training: Sheet,
    label: str,
    cases: Sheet,
    reward: Sheet,
    test: Sheet | None = None,
    ignored: Collection[str] = (),
) -> tuple[dict[str, bytes], list[str]]:
    """What `own_gain` needs, and notes on how the tables were read."""
    import pandas as pd

    id_column, classes, ids, soft_labels = _read_reward(reward)
    check_columns(training.frame, training.place, [label, *ignored])
    features = [c for c in training.frame.columns if c not in {label, id_column, *ignored}]
    check_columns(cases.frame, cases.place, features)
    own, notes = complete_rows(training.frame, training.place, [label])
    if test is None:
        order = np.random.RandomState(0).permutation(len(own))
        tested, own = (own.iloc[rows] for rows in np.split(order, [held_out(len(own))]))
        notes.append(
            f"{len(tested):,} of your own rows were held out as the test set. They cannot show a "
            "gain on cases unlike yours; for that, give a test table."
        )
    else:
        check_columns(test.frame, test.place, [label, *features])
        tested, more = complete_rows(test.frame, test.place, [label])
        notes += more
    parts = [own, cases.frame.iloc[_case_rows(cases, id_column, ids)], tested]
    values, guesses = encode_features(pd.concat([p[features] for p in parts]), training.place)
    labels = [
        _labels(own[label], classes, training.place),
        np.zeros(len(ids), np.int64),
        _labels(tested[label], classes, (test or training).place),
    ]
    roles = np.arange(3, dtype=np.int64).repeat([len(part) for part in parts])
    table, buffer = Table(values, np.concatenate(labels), classes, roles, _ROLES), io.BytesIO()
    np.save(buffer, soft_labels)
    return {TABLE_FILE: table.to_bytes(), SOFT_LABELS_FILE: buffer.getvalue()}, notes + guesses


def own_gain(
    files: Mapping[str, bytes],
    question: Question,
    trainer: Trainer,
    publish: Publish = lambda answer: None,
) -> Answer:
    """A party has no labels for the shared cases, so α* takes the ensemble's error to be 0."""
    table = read_stored_table(files[TABLE_FILE])
    own, reward, test = (np.flatnonzero(table.owners == role) for role in range(len(_ROLES)))
    dataset = table.dataset(np.concatenate([own, reward]))
    learner = Learner("You", 0, table.network, own, seed=0)
    critic = divergence_task(learner.network, learner.task_seed(0), own, reward)
    outcome = trainer.train("Comparing your rows with the cases", dataset, [critic])[critic]
    bound = Bound(len(own), len(reward), learner.network.vc_dim, divergence_of(outcome), 0.0)
    trial = Trial(
        learner, reward, np.load(io.BytesIO(files[SOFT_LABELS_FILE])), bound, question.alpha
    )
    return measure(dataset, test, along_alpha(trial, question), question.seeds, trainer, publish)


def _read_reward(reward: Sheet) -> tuple[str, tuple[str, ...], list[str], Floats]:
    """Its id column's name, its classes, its ids and its probabilities (rows, classes)."""
    frame = reward.frame
    id_column = "case_id" if "case_id" in frame.columns else "id"
    check_columns(frame, reward.place, [id_column])
    if frame.empty:
        raise InputError(reward.place, "it holds no rows.", "There is no gain to measure.")
    table = frame.drop(columns=id_column)
    try:
        values = table.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        values = np.full(table.shape, np.nan)
    sums = values.sum(axis=1, keepdims=True)
    if not (
        2 <= table.shape[1] <= MAX_CLASSES and (values >= 0).all() and np.allclose(sums, 1, 0, 0.01)
    ):
        raise InputError(
            reward.place,
            "its rows are not probabilities that sum to 1.",
            f"Give the {_REWARD} of your package: an id column, and one column a class.",
        )
    return id_column, tuple(table.columns), list(texts_of(frame[id_column])), values / sums


def _case_rows(cases: Sheet, id_column: str, ids: list[str]) -> list[int]:
    check_columns(cases.frame, cases.place, [id_column])
    known = texts_of(cases.frame[id_column])
    rows = {case: row for row, case in enumerate(known)}
    if len(rows) < len(known):
        raise InputError(cases.place, "an id is repeated.", "Give each case one row.")
    if missing := [case for case in ids if case not in rows]:
        raise InputError(
            cases.place,
            f"it lacks the rewarded cases {listing(missing)}.",
            "Give the features of all shared cases, under the ids that the host used.",
        )
    return [rows[case] for case in ids]


def _labels(column: "pd.Series", classes: tuple[str, ...], place: str) -> Ints:
    texts, positions = texts_of(column), {name: position for position, name in enumerate(classes)}
    for position, name in enumerate(classes):
        with suppress(ValueError):  # a class headed "01" or "1.0" is read as 1 from a column
            positions.setdefault(f"{float(name):.15g}", position)
    if unknown := sorted(set(texts) - set(positions)):
        raise InputError(
            f"{place}, column '{column.name}'",
            f"the reward has no class {listing(unknown)}.",
            f"Use its names: {listing(classes, most=12)}.",
        )
    return np.array([positions[text] for text in texts], np.int64)
