"""A simulated collaboration: which rows each party holds, and the predictions that follow."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets.built_in import load_built_in
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.labelled_table import TABLE_FILE, read_stored_table
from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError, damaged
from bbshare_core.progress import Progress, ignore_progress
from bbshare_core.simulation.divergence import divergence_of, divergence_task
from bbshare_core.simulation.manifest import Simulation
from bbshare_core.simulation.setup import Setup
from bbshare_core.simulation.splits import Partition, partition, party_names
from bbshare_core.simulation.tasks import Learner, Outcomes, Task, Trainer
from bbshare_core.storage.simulation_folder import MANIFEST
from bbshare_core.valuation.predictions import Predictions, check_size, make_predictions


@dataclass(frozen=True, eq=False)
class Collaboration:
    """A data set divided between parties, with the network that each of them trains."""

    setup: Setup
    dataset: Dataset
    rows: Partition
    networks: list[Network]
    digest: str  # of the data as it was read, before any scaling

    @cached_property
    def learners(self) -> list[Learner]:
        """The parties, in order."""
        names = party_names(self.setup, self.dataset.classes)
        return [
            Learner(name, party, self.networks[party], self.rows.own[party], self.setup.seed)
            for party, name in enumerate(names)
        ]

    @cached_property
    def solo_tasks(self) -> list[Task]:
        """One task per party, in which it trains on its own rows and predicts the shared cases."""
        test, shared = self.rows.test, self.rows.shared
        return [
            Task(party.network, party.task_seed(0), (party.steps,), party.own, test, shared)
            for party in self.learners
        ]

    def predictions(self, outcomes: Outcomes) -> Predictions:
        """Return the predictions of `solo_tasks`. A case's id is its row in the data set."""
        return make_predictions(
            [outcomes[task].probabilities for task in self.solo_tasks],
            self.dataset.labels[self.rows.shared],
            parties=[learner.name for learner in self.learners],
            classes=self.dataset.classes,
            case_ids=_case_ids(self.rows.shared),
        )


def make_collaboration(
    setup: Setup, files: Mapping[str, bytes], progress: Progress = ignore_progress
) -> Collaboration:
    """Load the data set and split it. If it is a user's table, `files` must hold `TABLE_FILE`."""
    if setup.dataset != TABLE:
        return built_in_collaboration(setup, load_built_in(setup.dataset, progress))
    if TABLE_FILE not in files:
        raise damaged(MANIFEST, f"{TABLE_FILE} is missing")
    table = read_stored_table(files[TABLE_FILE])
    raw = Dataset(table.features, table.labels, table.classes)
    rows = partition(setup, raw, table.owners)
    dataset = table.standardised(np.concatenate([*rows.own, rows.shared]))
    return Collaboration(setup, dataset, rows, setup.networks(table.network), raw.digest)


def built_in_collaboration(setup: Setup, dataset: Dataset) -> Collaboration:
    """Split a built-in data set that is already loaded."""
    networks = setup.networks(CATALOGUE[setup.dataset].network)
    return Collaboration(setup, dataset, partition(setup, dataset), networks, dataset.digest)


def rebuild_collaboration(
    simulation: Simulation, predictions: Predictions, files: Mapping[str, bytes], progress: Progress
) -> Collaboration:
    """Return the collaboration that made `predictions`, after checking that it matches them."""
    rebuilt = make_collaboration(simulation.setup, files, progress)
    if rebuilt.digest != simulation.data:
        raise InputError(
            f"data set '{simulation.setup.dataset}'",
            "the copy here differs from the one that this simulation was made with.",
            "Use the same files, or simulate the collaboration again.",
        )
    if (
        _case_ids(rebuilt.rows.shared) != predictions.case_ids
        or rebuilt.dataset.classes != predictions.classes
        or tuple(learner.name for learner in rebuilt.learners) != predictions.parties
        or tuple(map(len, rebuilt.rows.own)) != simulation.own_rows
    ):
        raise damaged(MANIFEST, "its split does not give the parties and cases of the predictions")
    return rebuilt


def simulate(
    collaboration: Collaboration, files: Mapping[str, bytes], trainer: Trainer
) -> tuple[Predictions, dict[str, bytes]]:
    """Train every party, and return their predictions and the files for `Deal.simulation`."""
    setup, dataset, rows = collaboration.setup, collaboration.dataset, collaboration.rows
    check_size(setup.parties, len(rows.shared), len(dataset.classes), "simulation")
    solos = collaboration.solo_tasks
    comparisons = [divergence_task(party, rows.shared) for party in collaboration.learners]
    outcomes = trainer.train("Training", dataset, solos + comparisons)
    simulation = Simulation(
        setup=replace(setup, cases=len(rows.shared)),
        data=collaboration.digest,
        cases=len(rows.shared),
        test_rows=len(rows.test),
        own_rows=tuple(map(len, rows.own)),
        divergences=tuple(divergence_of(outcomes[task]) for task in comparisons),
        vc_dims=tuple(network.vc_dim for network in collaboration.networks),
        test_accuracies=tuple(float(outcomes[task].tests[-1].right.mean()) for task in solos),
    )
    table = {TABLE_FILE: files[TABLE_FILE]} if setup.dataset == TABLE else {}
    return collaboration.predictions(outcomes), {**table, MANIFEST: simulation.to_bytes()}


def _case_ids(rows: Ints) -> tuple[str, ...]:
    return tuple(map(str, rows.tolist()))
