"""The JSON records in a run's folder, and how to read them when they may be damaged."""

from pathlib import Path
from typing import Literal

from pydantic import Field

from bbshare_core.deal.terms import Terms
from bbshare_core.errors import InputError
from bbshare_core.jobs.progress import ProgressSnapshot
from bbshare_core.retraining.curves import AGREEMENT
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.in_use import read_when_free
from bbshare_core.storage.versioned import AnyDocument, Document, parse_document
from bbshare_core.valuation.measures import ACCURACY

Kind = Literal["simulation", "retraining", "own gain", "add-ons"]
StoredState = Literal["running", "done", "cancelled", "failed"]


class RunSpec(Document):
    """spec.json: what a run is to do.

    Version 2 adds add-ons, curves, the free part and the fee, and version 3 the currency's digits.
    Version 4 adds agreed shares.
    """

    format: str = "bbshare run"
    version: int = 4
    kind: Kind
    title: str
    number: int  # among the runs of its deal
    deal_id: str
    owner: str
    created: float = Field(ge=0, le=1e10)  # seconds since 1970
    setup: Setup | None = None  # of a simulation
    question: Question | None = None  # of the other kinds
    terms: Terms | None = None  # of a retraining, when it was submitted
    scenario: str = ""
    notes: tuple[str, ...] = ()
    with_curves: bool = False  # whether the finished answer has curves
    rewards: tuple[int, ...] = ()  # of add-ons: each party's rows under `terms`


class RunStatus(Document):
    """status.json: the worker's latest report on a run."""

    format: str = "bbshare run status"
    version: int = 1
    state: StoredState = "running"
    heartbeat: float = 0.0
    progress: ProgressSnapshot = ProgressSnapshot()
    error: str = ""


def read_record(model: type[AnyDocument], path: Path) -> tuple[AnyDocument | None, str]:
    """Return the document at `path`, or None and a sentence on why it cannot be read."""
    try:
        return parse_document(model, read_when_free(path), path.name), ""
    except OSError as error:
        return None, f"{path.name}: it cannot be read ({error.strerror})."
    except InputError as error:
        return None, f"{path.name}: {error.cause}"


def is_whole(answer: RunAnswer) -> bool:
    """Return whether an answer has results, and has them in every measure that it names."""
    if any(len(same) != len(answer.measurements) for same in answer.other_measures.values()):
        return False
    if answer.curves is None:
        return bool(answer.measurements)
    curves = answer.curves.by_measure
    has_points = all(some and all(curve.points for curve in some) for some in curves.values())
    return has_points and (ACCURACY.name in curves or AGREEMENT.name in curves)
