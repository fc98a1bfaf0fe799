"""The task of training an add-on: a small network that corrects a party's own predictions.

It takes a case's features and the party's log-probabilities, and its output is added to those.
Its last layer starts at 0, so that it begins as the party's own model.
"""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bbshare_core.arrays import Bools
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.datasets.networks import Network
from bbshare_core.simulation.tasks import Task

SMALLEST_PROBABILITY = 1e-6  # a party's 0 counts as this, so that an add-on can overrule it


@dataclass(frozen=True, eq=False, kw_only=True)
class SharedCases(Dataset):
    """The shared cases' scaled features, of which there may be none, and the parties' outputs.

    It holds no label, so none can reach an add-on except through its reward rows.
    """

    log_probabilities: Singles  # (parties, cases, classes); NaN where a party gave no answer

    def answered(self, party: int) -> Bools:
        """Return which cases a party answered: (cases,)."""
        return ~np.isnan(self.log_probabilities[party, :, 0])

    @cached_property
    def digest(self) -> str:
        """The SHA-256 of the features and the log-probabilities."""
        sha = hashlib.sha256(self.inputs.tobytes())
        sha.update(np.ascontiguousarray(self.log_probabilities).data)
        return sha.hexdigest()


@dataclass(frozen=True)
class AddOnNetwork(Network):
    """An add-on's layers and training settings. `inputs` counts the features and the classes."""

    hidden: tuple[int, ...] = (64,)
    rate: float = 0.01
    decay: float = 0.001  # Adam's weight decay


@dataclass(frozen=True, eq=False)
class AddOnTask(Task):
    """One add-on to train on `reward`, and to run on `predicted`. `seed` includes the party."""

    network: AddOnNetwork
    party: int = 0
