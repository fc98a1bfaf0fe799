"""simulation.json, which records how predictions were made so that parties can be retrained.

It holds neither weights nor rows. Both are rebuilt from the setup, and checked by digest.
"""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import damaged
from bbshare_core.simulation.setup import SPLITS, Setup
from bbshare_core.storage.file_store import Digest
from bbshare_core.storage.simulation_folder import MANIFEST
from bbshare_core.storage.versioned import Document, parse_document


class Simulation(Document):
    """A simulation's setup and estimates. Each sequence has one entry per party, in order."""

    format: str = "bbshare simulation"
    version: int = 1
    setup: Setup
    data: Digest  # of the data set
    cases: int = Field(ge=1)
    test_rows: int = Field(ge=1)
    own_rows: tuple[Annotated[int, Field(ge=1, le=10**9)], ...]
    divergences: tuple[Annotated[float, Field(ge=0, le=2)], ...]
    vc_dims: tuple[Annotated[float, Field(gt=0, le=1e30)], ...]  # weights × layers
    test_accuracies: tuple[Annotated[float, Field(ge=0, le=1)], ...]

    @property
    def description(self) -> str:
        """The simulation in one line, for a caption."""
        setup = self.setup
        mixed = " with different networks" if setup.mixed_networks else ""
        return (
            f"{title_of(setup)}, split {SPLITS[setup.split]} among {setup.parties} parties{mixed}; "
            f"{self.cases:,} shared cases, {self.test_rows:,} test rows, seed {setup.seed}"
        )


def title_of(setup: Setup) -> str:
    """Return the display name of the setup's data set."""
    return CATALOGUE[setup.dataset].title if setup.dataset in CATALOGUE else "Your table"


def simulation_of(deal: Deal) -> Simulation | None:
    """Return the simulation that made a deal's predictions, or None if they are not simulated."""
    if MANIFEST not in deal.simulation or deal.predictions is None:
        return None
    simulation = read_simulation(deal.simulation)
    lists = (
        simulation.own_rows,
        simulation.divergences,
        simulation.vc_dims,
        simulation.test_accuracies,
        deal.predictions.parties,
    )
    if {*map(len, lists)} != {simulation.setup.parties} or simulation.cases != deal.source.cases:
        raise damaged(MANIFEST, "it describes other parties or cases than the predictions hold")
    return simulation


def read_simulation(files: Mapping[str, bytes]) -> Simulation:
    """Return the manifest among a simulation's `files`."""
    return parse_document(Simulation, files[MANIFEST], MANIFEST)
