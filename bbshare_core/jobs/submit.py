"""Put runs in the queue, and make sure that a worker is there to take them."""

import io
import os
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from threading import RLock, Thread
from typing import Any

from bbshare_core.datasets.labelled_table import TABLE_FILE
from bbshare_core.deal.deal import Deal
from bbshare_core.deal.settlement import settle
from bbshare_core.errors import InputError, RunError
from bbshare_core.jobs import runs
from bbshare_core.jobs.availability import check_training
from bbshare_core.jobs.records import RunSpec, RunStatus
from bbshare_core.jobs.runs import Run
from bbshare_core.paths import APP_ROOT
from bbshare_core.retraining.add_on import check_add_ons
from bbshare_core.retraining.own_gain import SOFT_LABELS_FILE
from bbshare_core.retraining.question import Question, RunAnswer
from bbshare_core.retraining.simulated_deal import check_question
from bbshare_core.simulation.manifest import title_of
from bbshare_core.simulation.setup import Setup
from bbshare_core.storage.allowance import VISITOR_QUEUED_RUNS, is_shared
from bbshare_core.storage.atomic import write_atomically
from bbshare_core.storage.drafts import Draft, deal_size
from bbshare_core.storage.npz import write_features
from bbshare_core.storage.simulation_folder import MANIFEST, write_simulation_folder
from bbshare_core.storage.workspace import Workspace, new_id
from bbshare_core.valuation.predictions import Predictions

WORKER_LOCK = "worker.lock"
# On a shared server:
VISITOR_KEPT_RUNS = 10  # older ones are deleted
VISITOR_RUN_MB = 20  # of one run's input, and of its output
SERVER_QUEUED_RUNS = 100
RUN_COST = 4e12  # in units of `Network.step_cost`: about twice the usual MNIST retraining

_INPUT_NAMES = (MANIFEST, TABLE_FILE, SOFT_LABELS_FILE, runs.FEATURES)
_lock = RLock()  # each visitor of the dashboard runs in a thread
_started: dict[Workspace, subprocess.Popen[bytes]] = {}


def submit_simulation(
    workspace: Workspace,
    draft: Draft,
    setup: Setup,
    files: Mapping[str, bytes] | None = None,
    title: str = "",
) -> str:
    """Queue a simulation, and return its run's id. `title` becomes the new deal's name."""
    title = title or f"{title_of(setup)}, {setup.parties} parties"
    return _submit(workspace, draft, files or {}, None, kind="simulation", title=title, setup=setup)


def submit_retraining(workspace: Workspace, draft: Draft, question: Question) -> str:
    """Queue a retraining under the deal's current terms, and return its run's id."""
    deal = draft.deal
    _, predictions = check_question(deal, question)
    check_run_size(deal_size(deal))
    fields = _retraining_fields(deal, question)
    return _submit(workspace, draft, deal.simulation, predictions, **fields)


def add_finished_retraining(
    workspace: Workspace, draft: Draft, answer: RunAnswer, note: str
) -> None:
    """Store the `answer` of the usual retraining under the deal's current terms as a done run."""
    folder = workspace.runs_folder / draft.id / new_id()
    spec = _next_spec(workspace, draft, notes=[note], **_retraining_fields(draft.deal, Question()))
    write_atomically(folder / runs.ANSWER, answer.to_bytes())
    write_atomically(folder / runs.STATUS, RunStatus(state="done").to_bytes())
    write_atomically(folder / runs.SPEC, spec.to_bytes())


def submit_add_ons(workspace: Workspace, draft: Draft) -> str:
    """Queue the training of every party's add-ons, and return its run's id."""
    deal = draft.deal
    predictions, files = check_add_ons(deal), dict(deal.simulation)
    check_run_size(deal_size(deal))
    if deal.features:
        buffer = io.BytesIO()
        write_features(buffer, deal.features)
        files[runs.FEATURES] = buffer.getvalue()
    return _submit(
        workspace,
        draft,
        files,
        predictions,
        kind="add-ons",
        title="Add-ons" if files else "Add-ons without features",
        terms=deal.terms,
        scenario=deal.active,
        with_curves=True,
        rewards=settle(predictions, deal.terms).reward_rows.tolist(),
    )


def submit_own_gain(
    workspace: Workspace,
    draft: Draft,
    question: Question,
    files: Mapping[str, bytes],
    notes: Sequence[str],
) -> str:
    """Queue a measurement of one party's gain from `own_inputs`, and return its run's id."""
    title = "Your own gain" + (", over α" if question.sweep else "")
    fields = {"kind": "own gain", "title": title, "question": question, "notes": notes}
    return _submit(workspace, draft, files, None, **fields)


def restart(workspace: Workspace, run: Run) -> None:
    """Queue a lost, cancelled or failed run again. It keeps the models that it had finished."""
    check_training()
    with _lock:
        _check_queue(runs.all_runs(workspace) if is_shared() else [], run.spec.owner)
        if (run.folder / runs.SPEC).exists():
            (run.folder / runs.CANCEL).unlink(missing_ok=True)
            write_atomically(run.folder / runs.QUEUED, b"")
    ensure_worker(workspace)


def revive_worker(workspace: Workspace) -> None:
    """Start a new worker if the last one was killed. If it crashed, raise a `RunError` instead."""
    if workspace in _started and (_started[workspace].poll() or 0) > 0:
        raise RunError(
            "The worker stopped with an error; runs/worker.log in the workspace has the details. "
            "Cancel the run and restart it to try again."
        )
    ensure_worker(workspace)


def ensure_worker(workspace: Workspace) -> None:
    """Start the workspace's one worker, unless it is running. It outlives this process."""
    with _lock:
        if workspace in _started and _started[workspace].poll() is None:
            return
        if runs.is_held(workspace.runs_folder / WORKER_LOCK):
            return
        detached: dict[str, Any] = {"start_new_session": True}
        if sys.platform == "win32":
            flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
            detached = {"creationflags": flags | subprocess.BELOW_NORMAL_PRIORITY_CLASS}
        try:
            with (workspace.runs_folder / "worker.log").open("wb") as log:
                _started[workspace] = worker = subprocess.Popen(
                    [sys.executable, "-P", "-m", "bbshare_core.jobs.worker", workspace.root],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    env=worker_environment(),
                    **detached,
                )
        except OSError as error:
            raise RunError(f"The worker could not be started ({error.strerror}).") from error
        Thread(target=worker.wait, daemon=True).start()  # so that it leaves no zombie


def worker_environment() -> dict[str, str]:
    """Return the variables of a process that loads PyTorch.

    PYTHONPATH lets an uninstalled checkout work. Each task is limited to one core.
    """
    path = os.pathsep.join(filter(None, [str(APP_ROOT), os.environ.get("PYTHONPATH")]))
    return {**os.environ, "PYTHONPATH": path, "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def _submit(
    workspace: Workspace,
    draft: Draft,
    files: Mapping[str, bytes],
    predictions: Predictions | None,
    **fields: Any,
) -> str:
    check_training()
    check_run_size(sum(map(len, files.values())))
    folder = workspace.runs_folder / draft.id / new_id()
    with _lock:
        spec = _next_spec(workspace, draft, **fields)
        if is_shared():
            existing = runs.all_runs(workspace)
            _check_queue(existing, draft.owner)
            own = [run for run in existing if run.spec.owner == draft.owner and not run.active]
            for old in own[VISITOR_KEPT_RUNS - 1 :]:
                with suppress(RunError):  # it stays listed, and is tried again next time
                    runs.delete(old)
        # The names come from deal files, so only known names may become paths.
        files = {name: content for name, content in files.items() if name in _INPUT_NAMES}
        if predictions:
            write_simulation_folder(folder / runs.INPUT, predictions, files)
        else:
            for name, content in files.items():
                write_atomically(folder / runs.INPUT / name, content)
        write_atomically(folder / runs.SPEC, spec.to_bytes())
        write_atomically(folder / runs.QUEUED, b"")
    ensure_worker(workspace)
    return folder.name


def _next_spec(workspace: Workspace, draft: Draft, **fields: Any) -> RunSpec:
    last = max((run.spec.number for run in runs.runs_of(workspace, draft.id)), default=0)
    return RunSpec(
        number=last + 1, deal_id=draft.id, owner=draft.owner, created=time.time(), **fields
    )


def _retraining_fields(deal: Deal, question: Question) -> dict[str, Any]:
    return {
        "kind": "retraining",
        "title": question.title,
        "question": question,
        "terms": deal.terms,
        "scenario": deal.active,
        "with_curves": not question.sweep,
    }


def check_run_size(size: int) -> None:
    """Raise an `InputError` if a shared server does not allow `size` bytes of input or output."""
    if is_shared() and size > VISITOR_RUN_MB * 10**6:
        raise InputError(
            "run",
            f"its data is larger than the {VISITOR_RUN_MB} MB that this shared server allows.",
            "Use less data, or run bbshare on your own computer.",
        )


def _check_queue(existing: Sequence[Run], owner: str) -> None:
    active = [run for run in existing if run.active]
    if sum(run.spec.owner == owner for run in active) >= VISITOR_QUEUED_RUNS:
        raise InputError(
            "run",
            f"each visitor of this server may have {VISITOR_QUEUED_RUNS} unfinished runs.",
            "Wait for one, or cancel it.",
        )
    if len(active) >= SERVER_QUEUED_RUNS:
        raise InputError("run", "this server's queue is full.", "Try again in a few minutes.")
