"""The background worker: `python -m bbshare_core.jobs.worker WORKSPACE`.

A workspace has one worker at a time. It takes the queued runs in order, and exits when none is
left.
"""

import os
import shutil
import sys
import time
import traceback
from contextlib import suppress
from math import inf
from pathlib import Path
from threading import Event, Thread

from filelock import FileLock, Timeout

from bbshare_core.deal.deal import Deal
from bbshare_core.deal.terms import Terms
from bbshare_core.errors import BBShareError, InputError, RunError
from bbshare_core.jobs import runs
from bbshare_core.jobs.progress import CancelledError, ProgressTimer
from bbshare_core.jobs.records import RunSpec, RunStatus, StoredState
from bbshare_core.jobs.runner import Runner
from bbshare_core.jobs.submit import RUN_COST, WORKER_LOCK, check_run_size
from bbshare_core.retraining.add_on import train_add_ons
from bbshare_core.retraining.own_gain import own_gain
from bbshare_core.retraining.question import RunAnswer
from bbshare_core.retraining.simulated_deal import retrain
from bbshare_core.simulation.collaboration import make_collaboration, simulate
from bbshare_core.storage.allowance import is_shared
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.in_use import delete_when_free
from bbshare_core.storage.npz import read_features
from bbshare_core.storage.simulation_folder import read_folder, write_simulation_folder
from bbshare_core.storage.workspace import Workspace

_HEARTBEAT_SECONDS = 0.5
_NICENESS = 19  # the lowest priority


def drain(workspace: Workspace) -> None:
    """Carry out queued runs until none is left.

    The queue is checked again after the lock is released, so that a run submitted at that moment is
    not left waiting.
    """
    while runs.waiting_folders(workspace):
        try:
            # Wait briefly, because a page takes the lock for a moment to test it.
            with FileLock(workspace.runs_folder / WORKER_LOCK, timeout=2):
                while waiting := runs.waiting_folders(workspace):
                    _RunAttempt(waiting[0]).do()
        except Timeout:
            return


def _deal_in(inputs: Path, spec: RunSpec) -> Deal:
    """Return the deal as it was submitted. Its terms fitted then, so nothing is valued again."""
    stored = inputs / runs.FEATURES
    try:
        predictions, files = read_folder(inputs)
        features = read_features(stored, runs.FEATURES) if stored.exists() else None
    except (InputError, OSError) as error:
        raise RunError("Its stored input is damaged. Discard it, and start a new run.") from error
    scenarios = {spec.scenario: spec.terms or Terms()}
    return Deal(spec.title, predictions, scenarios, spec.scenario, files, features=features)


class _RunAttempt:
    def __init__(self, folder: Path) -> None:
        self._folder, self._timer, self._ended = folder, ProgressTimer(), Event()

    def do(self) -> None:
        folder, run = self._folder, runs.read_run(self._folder)
        if run is None or run.state != "queued":
            delete_when_free(folder / runs.QUEUED)
            return
        with FileLock(folder / runs.ALIVE):
            self._write("running")
            delete_when_free(folder / runs.QUEUED)
            heart = Thread(target=self._beat, daemon=True)
            heart.start()
            state, error = self._attempt(run.spec)
            self._ended.set()
            heart.join()
            self._log(f"{state} {error}")
            if fault := self._write(state, error):
                self._log(fault)
        if not (folder / runs.SPEC).exists():
            with suppress(BBShareError):
                runs.delete(run)  # it was deleted meanwhile: remove what has been written since
        elif state == "done" and not fault:  # otherwise it shows as lost, and must restart
            for spent in (runs.TASKS, runs.INPUT):
                shutil.rmtree(folder / spent, ignore_errors=True)

    def _attempt(self, spec: RunSpec) -> tuple[StoredState, str]:
        self._log(f"started by process {os.getpid()}")
        try:
            self._carry_out(spec)
        except CancelledError:
            return "cancelled", ""
        except BBShareError as error:
            return "failed", str(error)
        except Exception as error:
            self._log(traceback.format_exc())
            kind = type(error).__name__
            return "failed", f"The run met an unexpected error ({kind}). Its log has the details."
        return "done", ""

    def _carry_out(self, spec: RunSpec) -> None:
        folder, inputs = self._folder, self._folder / runs.INPUT
        max_cost = RUN_COST if is_shared() else inf
        with Runner(folder / runs.TASKS, self._report, max_cost, self._log) as runner:
            if spec.kind == "add-ons":
                self._publish(train_add_ons(_deal_in(inputs, spec), spec.rewards, runner))
                return
            if spec.question and spec.terms:
                deal = _deal_in(inputs, spec)
                retrain(deal, spec.question, runner, self._publish, with_curves=spec.with_curves)
                return
            files = {path.name: path.read_bytes() for path in inputs.glob("*")}
            if spec.question:
                own_gain(files, spec.question, runner, self._publish)
            elif spec.setup:
                collaboration = make_collaboration(spec.setup, files, runner.progress)
                cases, classes = len(collaboration.rows.shared), len(collaboration.dataset.classes)
                check_run_size(8 * spec.setup.parties * cases * classes)
                made = simulate(collaboration, files, runner)
                write_simulation_folder(folder / runs.SIMULATION, *made)

    def _report(self, done: float, step: str = "") -> None:
        self._timer.record(done, step)
        if (self._folder / runs.CANCEL).exists() or not (self._folder / runs.SPEC).exists():
            raise CancelledError

    def _publish(self, answer: RunAnswer) -> None:
        write_atomically(self._folder / runs.ANSWER, answer.to_bytes())

    def _beat(self) -> None:
        while not self._ended.wait(_HEARTBEAT_SECONDS):
            self._write("running")

    def _write(self, state: StoredState, error: str = "") -> str:
        """Store the status, and return "", or else why that failed, as on a full disk."""
        progress = self._timer.latest
        status = RunStatus(state=state, heartbeat=time.time(), progress=progress, error=error)
        try:
            write_atomically(self._folder / runs.STATUS, status.to_bytes())
        except BBShareError as fault:
            return str(fault)
        return ""

    def _log(self, line: str) -> None:
        with suppress(OSError), (self._folder / runs.LOG).open("a", encoding="utf-8") as log:
            print(time.strftime("%Y-%m-%d %H:%M:%S"), line.strip(), file=log)


def _give_way() -> None:
    """Lower this process's priority, so that a run does not slow the dashboard down."""
    if sys.platform == "win32":  # there, it is started with a low one
        return
    os.nice(_NICENESS)
    # Linux may share the cores equally between sessions, whatever their processes' niceness.
    if os.getsid(0) == os.getpid():
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(_NICENESS), "ascii")


if __name__ == "__main__":
    _give_way()
    drain(Workspace(Path(sys.argv[1])))
