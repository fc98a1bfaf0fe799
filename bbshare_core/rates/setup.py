"""Everything that a user chooses about data rates, in the form in which it is stored."""

from typing import Annotated, Literal, Self

from pydantic import Field

from bbshare_core.rates.bayes.online import Schedule
from bbshare_core.rates.bayes.samples import Estimator, Model
from bbshare_core.storage.versioned import Document, Record

Origin = Literal["preset", "generator", "tables"]


class Choice(Record):
    def edited(self, **changes: object) -> Self:
        return self.model_validate({**dict(self), **changes})


class GeneratedParty(Choice):
    name: str
    rows: int
    noise: float  # a standard deviation
    design: tuple[float, ...]  # each feature's spread; for a mean, each measurement's sharpness


class Generator(Choice):
    model: Model
    parameters: tuple[str, ...]
    parties: tuple[GeneratedParty, ...]
    noise_declared: bool = False
    seed: int = 0


class StoredTable(Choice):
    name: str
    digest: Annotated[str, Field(pattern=r"^[0-9a-f]{64}$")]


class Columns(Choice):
    """How tables become a model. None leaves the choice to the tables."""

    model: Model | None = None
    target: str | None = None
    features: tuple[str, ...] | None = None
    party: str | None = None
    intercept: bool = True


class EditedPrior(Choice):
    parameters: tuple[str, ...]  # it applies only while the model has just these
    mean: tuple[float, ...]
    covariance: tuple[tuple[float, ...], ...]


class Inputs(Choice):
    """All that a study follows from. The origins not in use are kept, to come back to."""

    origin: Origin = "preset"
    preset: str = "laboratories"
    generator: Generator | None = None
    tables: tuple[StoredTable, ...] = ()
    columns: Columns = Columns()
    noise: tuple[tuple[str, float], ...] = ()  # (party, declared standard deviation)
    prior: EditedPrior | None = None
    estimator: Estimator = "model"


class Setup(Document, Choice):
    format: str = "bbshare data rates"
    version: int = 1
    inputs: Inputs = Inputs()
    targets: tuple[tuple[str, float], ...] = ()  # (party, share); none means equal shares
    total: int | None = None  # the horizon in rows; None means the smallest top-up
    schedule: Schedule = Schedule()
    seed: int = 0  # of the simulations

    def targets_for(self, parties: tuple[str, ...]) -> dict[str, float] | None:
        """The chosen targets, unless they were chosen for other parties."""
        targets = dict(self.targets)
        return targets if set(targets) == set(parties) else None
