"""A simulated collaboration: deal out a data set, train every party, collect their predictions."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.built_in import load_built_in
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.dataset import Dataset, Partition
from bbshare_core.datasets.download import Watch
from bbshare_core.datasets.networks import Network
from bbshare_core.datasets.table import read_stored_table
from bbshare_core.errors import InputError
from bbshare_core.retraining.trials import Learner
from bbshare_core.simulation.divergence import divergence_of, divergence_task
from bbshare_core.simulation.manifest import TABLE_FILE, Simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.splits import partition, party_names
from bbshare_core.simulation.tasks import Outcome, Task, Trainer
from bbshare_core.storage.simulation_folder import MANIFEST
from bbshare_core.storage.versioned import damaged
from bbshare_core.valuation.predictions import Predictions, check_size, make_predictions


@dataclass(frozen=True, eq=False)
class Collaboration:
    """Who holds which rows, and which network each trains."""

    setup: Setup
    dataset: Dataset
    rows: Partition
    networks: list[Network]
    data: str  # the digest of the data as it was read, before any scaling

    @cached_property
    def learners(self) -> list[Learner]:
        names = party_names(self.setup, self.dataset.classes)
        return [
            Learner(name, party, self.networks[party], self.rows.own[party], self.setup.seed)
            for party, name in enumerate(names)
        ]

    def solo_tasks(self) -> list[Task]:
        """Every party trains on its own rows, and predicts the shared cases."""
        test, shared = self.rows.test, self.rows.shared
        return [
            Task(one.network, one.task_seed(0), (one.steps,), one.own, test, shared)
            for one in self.learners
        ]

    def predictions(self, outcomes: list[Outcome]) -> Predictions:
        """From the outcomes of `solo_tasks`. A case's id is its row in the data set."""
        return make_predictions(
            [outcome.probabilities for outcome in outcomes],
            self.dataset.labels[self.rows.shared],
            parties=[learner.name for learner in self.learners],
            classes=self.dataset.classes,
            case_ids=case_ids(self.rows.shared),
        )


def deal_out(setup: Setup, files: Mapping[str, bytes], watch: Watch) -> Collaboration:
    """`files` holds the user's table, where the setup is of one."""
    if setup.dataset != TABLE:
        return on_built_in(setup, load_built_in(setup.dataset, watch))
    if TABLE_FILE not in files:
        raise damaged(MANIFEST, f"{TABLE_FILE} is missing")
    table = read_stored_table(files[TABLE_FILE])
    raw = table.dataset()
    rows = partition(setup, raw, table.owners)
    dataset = table.dataset(np.concatenate([*rows.own, rows.shared]))
    return Collaboration(setup, dataset, rows, setup.networks(table.network), raw.digest)


def on_built_in(setup: Setup, dataset: Dataset) -> Collaboration:
    networks = setup.networks(CATALOGUE[setup.dataset].network)
    return Collaboration(setup, dataset, partition(setup, dataset), networks, dataset.digest)


def deal_out_again(
    simulation: Simulation, predictions: Predictions, files: Mapping[str, bytes], watch: Watch
) -> Collaboration:
    """The collaboration that made `predictions`, checked against them."""
    found = deal_out(simulation.setup, files, watch)
    if found.data != simulation.data:
        raise InputError(
            f"data set '{simulation.setup.dataset}'",
            "the copy here differs from the one that this simulation was made with.",
            "Use the same files, or simulate the collaboration again.",
        )
    if (
        case_ids(found.rows.shared) != predictions.case_ids
        or found.dataset.classes != predictions.classes
        or tuple(learner.name for learner in found.learners) != predictions.parties
        or tuple(map(len, found.rows.own)) != simulation.own_rows
    ):
        raise damaged(MANIFEST, "its split does not give the parties and cases of the predictions")
    return found


def simulate(
    collaboration: Collaboration, files: Mapping[str, bytes], trainer: Trainer
) -> tuple[Predictions, dict[str, bytes]]:
    """The parties' predictions, and the files that go with them as `Deal.simulation`."""
    setup, dataset, rows = collaboration.setup, collaboration.dataset, collaboration.rows
    check_size(setup.parties, len(rows.shared), len(dataset.classes), "simulation")
    solos = collaboration.solo_tasks()
    critics = [divergence_task(task.network, task.seed, task.own, rows.shared) for task in solos]
    outcomes = trainer.train("Training", dataset, solos + critics)
    simulation = Simulation(
        setup=replace(setup, cases=len(rows.shared)),
        data=collaboration.data,
        cases=len(rows.shared),
        test_rows=len(rows.test),
        own_rows=tuple(map(len, rows.own)),
        divergences=tuple(divergence_of(outcomes[task]) for task in critics),
        vc_dims=tuple(network.vc_dim for network in collaboration.networks),
        test_accuracies=tuple(float(outcomes[task].right.mean()) for task in solos),
    )
    table = {TABLE_FILE: files[TABLE_FILE]} if setup.dataset == TABLE else {}
    predictions = collaboration.predictions([outcomes[task] for task in solos])
    return predictions, {**table, MANIFEST: simulation.to_bytes()}


def case_ids(rows: Ints) -> tuple[str, ...]:
    return tuple(map(str, rows.tolist()))
