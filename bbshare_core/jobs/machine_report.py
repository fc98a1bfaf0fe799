"""Tell the web server where runs will train. A child process looks, since that loads PyTorch."""

import json
import os
import subprocess
import sys
from concurrent.futures import Future
from dataclasses import dataclass
from functools import lru_cache
from threading import Lock, Thread

from bbshare_core.jobs.availability import scheduler_address, why_no_training
from bbshare_core.jobs.submit import worker_environment
from bbshare_core.storage.allowance import is_shared

_PATIENCE_SECONDS = 300
_lock = Lock()


@dataclass(frozen=True)
class MachineReport:
    """Sentences for a page."""

    summary: str = ""  # where training runs; empty if it cannot
    warnings: tuple[str, ...] = ()


def machine_report() -> MachineReport | None:
    """Return the report at once, or None while the first look at the hardware is under way."""
    if cause := why_no_training():
        return MachineReport(warnings=(cause,))
    if address := scheduler_address():
        where = "" if is_shared() else f" at {address}"
        return MachineReport(f"Training runs on the Dask cluster{where}.")
    with _lock:
        look = _look(os.environ.get("BBSHARE_DEVICE"))
    return look.result() if look.done() else None


@lru_cache
def _look(device: str | None) -> Future[MachineReport]:
    """Start one look for each setting of `BBSHARE_DEVICE`."""
    look: Future[MachineReport] = Future()
    environment = worker_environment()
    Thread(target=lambda: look.set_result(_ask_child(environment)), daemon=True).start()
    return look


def _ask_child(environment: dict[str, str]) -> MachineReport:
    command = [sys.executable, "-P", "-m", "bbshare_core.jobs.describe_machine"]
    try:
        output = subprocess.check_output(
            command, stdin=subprocess.DEVNULL, env=environment, timeout=_PATIENCE_SECONDS
        )
        summary, warnings = json.loads(output.splitlines()[-1])
    except (OSError, subprocess.SubprocessError, ValueError, IndexError):
        warning = (
            "PyTorch crashed or hung while it looked for a GPU, so runs may do the same. Set "
            "BBSHARE_DEVICE=cpu and start bbshare again, or install PyTorch anew."
        )
        return MachineReport(warnings=(warning,))
    return MachineReport(summary, tuple(warnings))
