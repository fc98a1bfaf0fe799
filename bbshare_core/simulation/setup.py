"""The settings of a simulation. They can come from a file, so all of them are checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bbshare_core.arrays import MAX_SEED
from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.networks import MIXED_HIDDEN, Network
from bbshare_core.errors import InputError, check_choice, check_range, listing
from bbshare_core.valuation.predictions import MAX_CASES, MAX_PARTIES, checked_names

SPLITS = {
    "classes": "by class",
    "iid": "at random",
    "dirichlet": "unevenly (Dirichlet)",
    "column": "by its party column",
}
MAX_EPOCHS = 500


@dataclass(frozen=True)
class Setup:
    """The settings of a simulation. None stands for a default that depends on the data set.

    Its `repr` names the folder in which an interrupted command keeps its finished models, so the
    class and its fields keep their names.
    """

    dataset: str = "digits"  # a built-in one, or "table"
    split: str = "classes"
    parties: int = 5
    cases: int | None = None  # the number of shared cases, T
    seed: int = 0
    concentration: float = 0.1  # τ of the Dirichlet split
    ownership: tuple[tuple[int, ...], ...] | None = None  # each party's classes, by position
    names: tuple[str, ...] | None = None
    mixed_networks: bool = False  # the paper's heterogeneous models
    epochs: int | None = None

    def __post_init__(self) -> None:
        if self.dataset != TABLE:
            check_choice("data set", self.dataset, CATALOGUE)
        splits = [split for split in SPLITS if split != "column" or self.dataset == TABLE]
        check_choice("split", self.split, splits)
        check_range("parties", self.parties, 2, MAX_PARTIES)
        check_range("cases", self.cases, 1, MAX_CASES)
        check_range("concentration", self.concentration, 0.001, 1_000)
        check_range("epochs", self.epochs, 1, MAX_EPOCHS)
        check_range("seed", self.seed, 0, MAX_SEED)
        if self.names is not None:
            checked_names(self.names, self.parties, "party names")
        if self.ownership is not None:
            self._check_ownership(self.ownership)

    def _check_ownership(self, ownership: Sequence[Sequence[int]]) -> None:
        if self.split != "classes":
            raise InputError(
                "class ownership", f"the split is '{self.split}'.", "Choose the split 'classes'."
            )
        if len(ownership) != self.parties:
            raise InputError(
                "class ownership",
                f"it lists {len(ownership)} parties, not {self.parties}.",
                "Give the classes of each party.",
            )
        if empty := [number for number, owned in enumerate(ownership, 1) if not owned]:
            raise InputError(
                f"party {listing(empty)}", "it owns no class.", "Give every party at least one."
            )

    def networks(self, usual: Network) -> list[Network]:
        """Return each party's network, given the data set's `usual` one."""
        if self.mixed_networks and len(usual.inputs) == 1 and self.dataset not in ("digits", TABLE):
            usual = replace(usual, rate=0.0001, epochs=5)
        usual = replace(usual, epochs=self.epochs or usual.epochs)
        if not self.mixed_networks:
            return [usual] * self.parties
        hidden = [MIXED_HIDDEN[party % len(MIXED_HIDDEN)] for party in range(self.parties)]
        return [replace(usual, hidden=layers) for layers in hidden]
