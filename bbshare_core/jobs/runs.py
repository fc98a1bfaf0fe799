"""A run's folder, and its state. The worker writes the results; other processes only set flags.

    runs/<deal id>/<run id>/
        spec.json       what to do: written once
        input/          the predictions and files that it starts from: written once
        queued, cancel  flags, which are empty files
        status.json     progress and heartbeat: replaced atomically
        alive.lock      held by the worker while it works on this run
        tasks/          each trained model's outcome, so that a restart repeats none
        answer.json     the measurements so far; or simulation/, a finished simulation
        log.txt

A page finds runs only through their deal's id, so visitors cannot see each other's runs.
"""

import shutil
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from bbshare_core.deal.money import Money
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError
from bbshare_core.jobs.progress import ProgressSnapshot
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.versioned import Document, parse_document
from bbshare_core.storage.workspace import Workspace, is_id

SPEC, STATUS, ANSWER, LOG = "spec.json", "status.json", "answer.json", "log.txt"
QUEUED, CANCEL, ALIVE = "queued", "cancel", "alive.lock"
INPUT, TASKS, SIMULATION = "input", "tasks", "simulation"
FEATURES = "features.npz"  # among the inputs

STALE_SECONDS = 60

Kind = Literal["simulation", "retraining", "own gain", "add-ons"]
StoredState = Literal["running", "done", "cancelled", "failed"]
State = Literal[StoredState, "queued", "cancelling", "lost"]


class RunSpec(Document):
    """spec.json: what a run is to do. Version 2 adds add-ons, curves, and two terms."""

    format: str = "bbshare run"
    version: int = 2
    kind: Kind
    title: str
    number: int  # among the runs of its deal
    deal_id: str
    owner: str
    created: float  # seconds since 1970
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


@dataclass(frozen=True)
class Run:
    """A run as it was when its folder was read."""

    folder: Path
    spec: RunSpec
    state: State
    status: RunStatus

    @property
    def id(self) -> str:
        """The run's id, which is its folder's name."""
        return self.folder.name

    @property
    def active(self) -> bool:
        """Whether the run is still waiting or being worked on."""
        return self.state in ("queued", "running", "cancelling")

    @property
    def question(self) -> Question:
        """What the run measures. A simulation gives the default question."""
        return self.spec.question or Question()

    @property
    def money(self) -> Money:
        """The formatter for amounts, under the terms with which the run began."""
        return (self.spec.terms or Terms()).money

    def answer(self) -> RunAnswer | None:
        """Return the measurements so far, or None if there are none yet."""
        with suppress(OSError):
            answer = parse_document(
                RunAnswer, (self.folder / ANSWER).read_bytes(), "a run's answer"
            )
            return answer if answer.measurements or answer.curves else None
        return None


def read_run(folder: Path) -> Run | None:
    """Return the run in `folder`, or None if it was deleted or cannot be read."""
    try:
        spec = parse_document(RunSpec, (folder / SPEC).read_bytes(), SPEC)
        # The worker takes the lock, writes its status, and then clears the flag; and it writes its
        # last status before it releases the lock. Read in this order, a live run never looks lost.
        queued, alive = (folder / QUEUED).exists(), is_held(folder / ALIVE)
        status = RunStatus()
        if (folder / STATUS).exists():
            status = parse_document(RunStatus, (folder / STATUS).read_bytes(), STATUS)
    except (OSError, BBShareError):
        return None
    state: State = status.state
    if queued and state != "done":
        state = "queued"
    elif state == "running":
        alive = alive and time.time() - status.heartbeat < STALE_SECONDS
        if (folder / CANCEL).exists():
            state = "cancelling" if alive else "cancelled"
        elif not alive:
            state = "lost"
    return Run(folder, spec, state, status)


def runs_of(workspace: Workspace, deal_id: str) -> list[Run]:
    """Return a deal's runs, the newest first."""
    return _read_all(workspace, f"{deal_id}/*/{SPEC}") if is_id(deal_id) else []


def all_runs(workspace: Workspace) -> list[Run]:
    """Return the runs of all deals, the newest first."""
    return _read_all(workspace, f"*/*/{SPEC}")


def waiting_folders(workspace: Workspace) -> list[Path]:
    """Return the folders of the queued runs, in the order in which they will be taken."""
    since = {}
    for flag in workspace.runs_folder.glob(f"*/*/{QUEUED}"):
        with suppress(OSError):
            since[flag.parent] = flag.stat().st_mtime_ns
    return sorted(since, key=since.__getitem__)


def cancel(run: Run) -> None:
    """Take a run out of the queue, or ask the worker to stop it."""
    with suppress(FileNotFoundError):
        (run.folder / CANCEL).touch()
        (run.folder / QUEUED).unlink()


def delete(run: Run) -> None:
    """Delete a run. If the worker is on it, the worker stops when it finds spec.json gone."""
    (run.folder / SPEC).unlink(missing_ok=True)
    shutil.rmtree(run.folder, ignore_errors=True)
    with suppress(OSError):
        run.folder.parent.rmdir()


def delete_runs_of(workspace: Workspace, deal_id: str) -> None:
    """Stop and delete all runs of a deal."""
    if is_id(deal_id):
        for run in runs_of(workspace, deal_id):
            delete(run)
        shutil.rmtree(workspace.runs_folder / deal_id, ignore_errors=True)


def is_held(lock: Path) -> bool:
    """Return whether a process holds `lock`. The system frees it as soon as the holder dies."""
    if not lock.exists():
        return False
    try:
        with FileLock(lock, timeout=0):
            return False
    except Timeout:
        return True


def _read_all(workspace: Workspace, pattern: str) -> list[Run]:
    runs = (read_run(spec.parent) for spec in workspace.runs_folder.glob(pattern))
    return sorted(filter(None, runs), key=lambda run: -run.spec.created)
