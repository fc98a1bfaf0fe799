"""A run's folder, and what can be told from it. The worker writes; everyone else leaves flags.

    runs/<deal id>/<run id>/
        spec.json       what to do: written once
        input/          the predictions and files that it starts from: written once
        queued, cancel  flags, which are empty files
        status.json     progress and heartbeat: replaced atomically
        alive.lock      held by the worker while it works on this run
        tasks/          each trained model's outcome, so that a restart repeats none
        answer.json     the measurements so far; or simulation/, a finished simulation
        log.txt

A run is found only through its deal's id, which is what keeps visitors apart.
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
from bbshare_core.jobs.progress import Progress
from bbshare_core.retraining.question import Answer, Question
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.versioned import Document, parse_document
from bbshare_core.storage.workspace import Workspace, is_id

SPEC, STATUS, ANSWER, LOG = "spec.json", "status.json", "answer.json", "log.txt"
QUEUED, CANCEL, ALIVE = "queued", "cancel", "alive.lock"
INPUT, TASKS, SIMULATION = "input", "tasks", "simulation"

STALE_SECONDS = 60

Kind = Literal["simulation", "retraining", "own gain"]
State = Literal["queued", "running", "cancelling", "done", "cancelled", "failed", "lost"]


class Spec(Document):
    format: str = "bbshare run"
    version: int = 1
    kind: Kind
    title: str
    number: int  # among the runs of its deal
    deal_id: str
    owner: str
    created: float  # seconds since 1970
    setup: Setup | None = None  # of a simulation
    question: Question | None = None  # of the other kinds
    terms: Terms | None = None  # of a retraining, as they stood
    scenario: str = ""
    notes: tuple[str, ...] = ()


class Status(Document):
    format: str = "bbshare run status"
    version: int = 1
    state: Literal["running", "done", "cancelled", "failed"] = "running"
    heartbeat: float = 0.0
    progress: Progress = Progress("Starting")
    error: str = ""


@dataclass(frozen=True)
class Run:
    """A run as it stood when it was read."""

    folder: Path
    spec: Spec
    state: State
    status: Status

    @property
    def id(self) -> str:
        return self.folder.name

    @property
    def active(self) -> bool:
        return self.state in ("queued", "running", "cancelling")

    @property
    def question(self) -> Question:
        return self.spec.question or Question()

    @property
    def money(self) -> Money:
        """As amounts were written when the run began."""
        return (self.spec.terms or Terms()).money

    def answer(self) -> Answer | None:
        """The measurements so far; None before the first."""
        with suppress(OSError):
            answer = parse_document(Answer, (self.folder / ANSWER).read_bytes(), "a run's answer")
            return answer if answer.measurements else None
        return None


def read_run(folder: Path) -> Run | None:
    """None where it has been deleted, or is not a run that this version can read."""
    try:
        spec = parse_document(Spec, (folder / SPEC).read_bytes(), SPEC)
        # The worker takes the lock, writes its status, and then clears the flag; and it writes its
        # last status before it lets go. Looking in this order therefore never sees a false loss.
        queued, alive = (folder / QUEUED).exists(), is_held(folder / ALIVE)
        status = Status()
        if (folder / STATUS).exists():
            status = parse_document(Status, (folder / STATUS).read_bytes(), STATUS)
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
    """The newest first."""
    return _read_all(workspace, f"{deal_id}/*/{SPEC}") if is_id(deal_id) else []


def all_runs(workspace: Workspace) -> list[Run]:
    return _read_all(workspace, f"*/*/{SPEC}")


def waiting_folders(workspace: Workspace) -> list[Path]:
    """The queue, from its head."""
    since = {}
    for flag in workspace.runs_folder.glob(f"*/*/{QUEUED}"):
        with suppress(OSError):
            since[flag.parent] = flag.stat().st_mtime_ns
    return sorted(since, key=since.__getitem__)


def cancel(run: Run) -> None:
    with suppress(FileNotFoundError):
        (run.folder / CANCEL).touch()
        (run.folder / QUEUED).unlink()


def delete(run: Run) -> None:
    """A worker that is on the run stops when it finds the spec gone."""
    (run.folder / SPEC).unlink(missing_ok=True)
    shutil.rmtree(run.folder, ignore_errors=True)
    with suppress(OSError):
        run.folder.parent.rmdir()


def delete_runs_of(workspace: Workspace, deal_id: str) -> None:
    """Stop and delete all that was run for a deal."""
    if is_id(deal_id):
        for run in runs_of(workspace, deal_id):
            delete(run)
        shutil.rmtree(workspace.runs_folder / deal_id, ignore_errors=True)


def is_held(lock: Path) -> bool:
    """The system frees a lock when its holder dies, so a killed worker is seen at once."""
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
