"""What is chosen about a simulation. It comes from files too, so all of it is checked."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bbshare_core.datasets.catalogue import CATALOGUE, TABLE
from bbshare_core.datasets.networks import MIXED_HIDDEN, Network
from bbshare_core.errors import InputError, listing
from bbshare_core.seeds import check_seed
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
    """None stands for the default, which depends on the data set."""

    dataset: str = "digits"  # a built-in one, or "table"
    split: str = "classes"
    parties: int = 5
    cases: int | None = None  # T
    seed: int = 0
    concentration: float = 0.1  # τ of the Dirichlet split
    ownership: tuple[tuple[int, ...], ...] | None = None  # each party's classes, by position
    names: tuple[str, ...] | None = None
    mixed_networks: bool = False  # the paper's heterogeneous models
    epochs: int | None = None

    def __post_init__(self) -> None:
        splits = [split for split in SPLITS if split != "column" or self.dataset == TABLE]
        for place, value, known in (
            ("data set", self.dataset, [*CATALOGUE, TABLE]),
            ("split", self.split, splits),
        ):
            if value not in known:
                choices = listing(name for name in known if name != TABLE)
                raise InputError(
                    place, f"there is none called '{value}'.", f"Choose from {choices}."
                )
        for place, number, least, most in (
            ("parties", self.parties, 2, MAX_PARTIES),
            ("cases", self.cases, 1, MAX_CASES),
            ("concentration", self.concentration, 0.001, 1_000),
            ("epochs", self.epochs, 1, MAX_EPOCHS),
        ):
            if number is not None and not least <= number <= most:
                raise InputError(place, f"it is {number:,}.", f"Give {least:,} to {most:,}.")
        check_seed(self.seed)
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
        """Each party's network, given the data set's usual one."""
        if self.mixed_networks and len(usual.inputs) == 1 and self.dataset not in ("digits", TABLE):
            usual = replace(usual, rate=0.0001, epochs=5)
        usual = replace(usual, epochs=self.epochs or usual.epochs)
        if not self.mixed_networks:
            return [usual] * self.parties
        hidden = [MIXED_HIDDEN[party % len(MIXED_HIDDEN)] for party in range(self.parties)]
        return [replace(usual, hidden=layers) for layers in hidden]
