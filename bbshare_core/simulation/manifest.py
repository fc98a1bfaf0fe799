"""simulation.json: how a deal's predictions were made, so that its parties can be retrained.

No weights and no rows are stored. Both follow from the setup, and digests show that they do.
"""

from collections.abc import Mapping
from typing import Annotated

from pydantic import Field

from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.deal.deal import Deal
from bbshare_core.errors import InputError
from bbshare_core.simulation.setup import SPLITS, Setup
from bbshare_core.storage.file_store import Digest
from bbshare_core.storage.simulation_folder import MANIFEST
from bbshare_core.storage.versioned import Document, damaged, parse_document

TABLE_FILE = "simulation-table.npz"


class Simulation(Document):
    """Sequences follow the order of the parties."""

    format: str = "bbshare simulation"
    version: int = 1
    setup: Setup
    data: Digest  # of the data set
    cases: int = Field(ge=1)
    test_rows: int = Field(ge=1)
    own_rows: tuple[Annotated[int, Field(ge=1, le=10**9)], ...]
    divergences: tuple[Annotated[float, Field(ge=0, le=2)], ...]
    vc_dims: tuple[Annotated[float, Field(gt=0, le=1e30)], ...]  # weights × layers: c = 1
    test_accuracies: tuple[Annotated[float, Field(ge=0, le=1)], ...]

    @property
    def description(self) -> str:
        setup = self.setup
        mixed = " with different networks" if setup.mixed_networks else ""
        return (
            f"{title_of(setup)}, split {SPLITS[setup.split]} among {setup.parties} parties{mixed}; "
            f"{self.cases:,} shared cases, {self.test_rows:,} test rows, seed {setup.seed}"
        )


def title_of(setup: Setup) -> str:
    return CATALOGUE[setup.dataset].title if setup.dataset in CATALOGUE else "Your table"


def simulation_of(deal: Deal) -> Simulation | None:
    """The simulation behind a deal's predictions; None where they came from elsewhere."""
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
    try:
        return parse_document(Simulation, files[MANIFEST], MANIFEST)
    except InputError as error:
        if error.place == MANIFEST:
            raise
        raise damaged(MANIFEST, f"{error.place}: {error.cause.rstrip('.')}") from error
