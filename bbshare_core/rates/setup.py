"""Everything that a user chooses about data rates, in the form in which it is stored."""

from typing import Literal

from bbshare_core.rates.bayes.online import Schedule
from bbshare_core.rates.bayes.samples import Estimator, Model
from bbshare_core.storage.file_store import Digest
from bbshare_core.storage.versioned import Document, Record

Origin = Literal["preset", "generator", "tables"]


class GeneratedParty(Record):
    """One party's settings in a `DataGenerator`."""

    name: str
    rows: int
    noise: float  # a standard deviation
    design: tuple[float, ...]  # each feature's spread; for a mean, each measurement's sharpness


class DataGenerator(Record):
    """The settings from which synthetic rows are drawn."""

    model: Model
    parameters: tuple[str, ...]
    parties: tuple[GeneratedParty, ...]
    noise_declared: bool = False
    seed: int = 0


class StoredTable(Record):
    """An uploaded table: its file name, and the SHA-256 under which its content is stored."""

    name: str
    digest: Digest
    encoding: str | None = None  # None if it is detected


class ColumnChoice(Record):
    """The model, and the role of the tables' columns in it. None leaves a choice to the default."""

    model: Model | None = None
    target: str | None = None
    features: tuple[str, ...] | None = None
    party: str | None = None
    intercept: bool = True


class EditedPrior(Record):
    """A prior that the user entered."""

    parameters: tuple[str, ...]  # the prior applies only while the model has exactly these
    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]


class RatesInputs(Record):
    """Everything that defines a study. Settings of the other origins are kept for later."""

    origin: Origin = "preset"
    preset: str = "laboratories"
    generator: DataGenerator | None = None
    tables: tuple[StoredTable, ...] = ()
    columns: ColumnChoice = ColumnChoice()
    noise: tuple[tuple[str, float], ...] = ()  # (party, declared standard deviation)
    prior: EditedPrior | None = None
    estimator: Estimator = "model"


class RatesSetup(Document):
    """The inputs of the Data rates page. Version 2 added a table's `encoding`."""

    format: str = "bbshare data rates"
    version: int = 2
    inputs: RatesInputs = RatesInputs()
    targets: tuple[tuple[str, float], ...] = ()  # (party, share); empty for equal shares
    total: int | None = None  # the rows to plan for in all; None for as few as possible
    schedule: Schedule = Schedule()
    seed: int = 0  # of the simulations

    def targets_for(self, parties: tuple[str, ...]) -> dict[str, float] | None:
        """Return the target shares, or None if none were chosen for exactly these parties."""
        targets = dict(self.targets)
        return targets if set(targets) == set(parties) else None
