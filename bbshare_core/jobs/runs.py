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
from functools import cached_property
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from bbshare_core.deal.money import Money
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import RunError
from bbshare_core.jobs.records import RunSpec, RunStatus, StoredState, is_whole, read_record
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.storage.deletion import delete_folder, not_deleted
from bbshare_core.storage.in_use import delete_when_free
from bbshare_core.storage.simulation_folder import is_simulation_folder
from bbshare_core.storage.workspace import Workspace, is_id

SPEC, STATUS, ANSWER, LOG = "spec.json", "status.json", "answer.json", "log.txt"
QUEUED, CANCEL, ALIVE = "queued", "cancel", "alive.lock"
INPUT, TASKS, SIMULATION = "input", "tasks", "simulation"
FEATURES = "features.npz"  # among the inputs

STALE_SECONDS = 60

State = Literal[StoredState, "queued", "cancelling", "lost", "unreadable"]


@dataclass(frozen=True)
class Run:
    """A run as it was when its folder was read."""

    folder: Path
    spec: RunSpec
    state: State
    status: RunStatus
    fault: str = ""  # what is wrong with spec.json or status.json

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

    @property
    def can_restart(self) -> bool:
        """Whether the run stopped before its end."""
        return self.state in ("lost", "cancelled", "failed")

    @property
    def damage(self) -> str:
        """A sentence on each of the run's records that cannot be read, or "" if all can."""
        return " ".join(filter(None, [self.fault, self._answer[1]]))

    def answer(self) -> RunAnswer | None:
        """Return the measurements so far, or None if there are none or they are damaged."""
        return self._answer[0]

    @cached_property
    def _answer(self) -> tuple[RunAnswer | None, str]:
        is_due = self.state == "done" and self.spec.kind != "simulation"
        if self.state == "unreadable" or not (is_due or (self.folder / ANSWER).exists()):
            return None, ""
        answer, fault = read_record(RunAnswer, self.folder / ANSWER)
        if answer and is_whole(answer):
            return answer, ""
        if answer and (is_due or answer.measurements or answer.curves):
            fault = f"{ANSWER}: it is damaged (results are missing)."
        return None, fault


def read_run(folder: Path) -> Run | None:
    """Return the run in `folder`, damaged or not, or None while it is being made or deleted."""
    spec, spec_fault = read_record(RunSpec, folder / SPEC)
    # The worker takes the lock, writes its status, and then clears the flag; and it writes its
    # last status before it releases the lock. Read in this order, a live run never looks lost.
    try:
        queued, alive = (folder / QUEUED).exists(), is_held(folder / ALIVE)
    except OSError:  # no worker can take a lock that cannot be opened
        queued = alive = False
    status, fault = read_record(RunStatus, folder / STATUS)
    if spec is None:
        has_ended = status and status.state in ("done", "failed")
        if not (has_ended or (folder / SPEC).exists()):
            return None
        unknown = RunSpec(
            kind="retraining", title="Unknown run", number=0, deal_id="", owner="", created=0
        )
        return Run(folder, unknown, "unreadable", RunStatus(), spec_fault)
    if status is None:
        status = RunStatus(state="done" if _has_finished(folder) else "running")
        if queued or (status.state == "running" and not (folder / STATUS).exists()):
            fault = ""
    state: State = status.state
    if queued and state != "done":
        state = "queued"
    elif state == "running":
        alive = alive and (bool(fault) or time.time() - status.heartbeat < STALE_SECONDS)
        if (folder / CANCEL).exists():
            state = "cancelling" if alive else "cancelled"
        elif not alive:
            state = "lost"
    return Run(folder, spec, state, status, fault)


def runs_of(workspace: Workspace, deal_id: str) -> list[Run]:
    """Return a deal's runs, the newest first."""
    return _read_all(workspace, f"{deal_id}/*/") if is_id(deal_id) else []


def all_runs(workspace: Workspace) -> list[Run]:
    """Return the runs of all deals, the newest first."""
    return _read_all(workspace, "*/*/")


def waiting_folders(workspace: Workspace) -> list[Path]:
    """Return the folders of the queued runs, in the order in which they will be taken."""
    since = {}
    for flag in workspace.runs_folder.glob(f"*/*/{QUEUED}"):
        with suppress(OSError):
            since[flag.parent] = flag.stat().st_mtime_ns
    return sorted(since, key=since.__getitem__)


def cancel(run: Run) -> None:
    """Take a run out of the queue, or ask the worker to stop it."""
    try:
        with suppress(FileNotFoundError):
            (run.folder / CANCEL).touch()
            delete_when_free(run.folder / QUEUED)
    except OSError as error:
        raise RunError(
            f"The run “{run.spec.title}” could not be cancelled ({error.strerror}). Check the "
            "workspace's permissions and free space, and try again."
        ) from error


def delete(run: Run) -> None:
    """Delete a run, or raise a `RunError`. A worker stops when it finds spec.json gone."""
    what = f"The run “{run.spec.title}”"
    if run.active:
        try:
            delete_when_free(run.folder / SPEC)
        except OSError as error:
            raise not_deleted(what, error) from error
        shutil.rmtree(run.folder, ignore_errors=True)  # the worker deletes what it still holds
    else:
        delete_folder(run.folder, run.folder.parents[2], what)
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
    runs = (read_run(folder) for folder in workspace.runs_folder.glob(pattern))
    return sorted(filter(None, runs), key=lambda run: -run.spec.created)


def _has_finished(folder: Path) -> bool:
    """Tell without its status whether a run is done: it has a result, and its inputs are gone."""
    if is_simulation_folder(folder / SIMULATION):
        return True
    return (folder / ANSWER).exists() and not (folder / INPUT).exists()
