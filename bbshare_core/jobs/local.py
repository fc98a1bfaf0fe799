"""Train on this machine, with one thread for each CPU core or GPU.

PyTorch releases the interpreter's lock while it computes, so threads do as well as processes here.
They share one copy of the data, and a killed worker leaves no child processes behind.
"""

from collections.abc import Generator, Sequence
from concurrent.futures import ThreadPoolExecutor
from queue import Empty, SimpleQueue
from threading import Event

from bbshare_core.datasets.dataset import Dataset
from bbshare_core.errors import RunError
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.jobs.stacks import stacks_of, whole_setting
from bbshare_core.parallel import cores
from bbshare_core.simulation.tasks import Outcome, Outcomes, Task
from bbshare_core.training.availability import INSTALL_PAGE, why_no_pytorch
from bbshare_core.training.hardware import Hardware, place_of

# Sent a few times per second: the cost of the steps so far, and the tasks that have just ended.
Update = tuple[float, Outcomes]
Updates = Generator[Update, None, None]

POLL_SECONDS = 0.1
_MAX_THREADS = 8  # more would wait on the interpreter's lock


def find_hardware() -> Hardware:
    """Load PyTorch, and return what it can train on here."""
    if cause := why_no_pytorch():
        raise RunError(cause)
    try:
        from bbshare_core.training.probe import probe
    except (ImportError, OSError) as error:
        raise RunError(
            f"PyTorch is installed, but cannot be loaded ({error}). If memory is short, close "
            f"other programs; otherwise install it again from {INSTALL_PAGE}"
        ) from error
    return probe()


class LocalMachine:
    """This computer's CPU and GPUs.

    `place` names those in use in progress reports, and `notes` says why any GPU is left idle.
    """

    def __init__(self) -> None:
        self._hardware = find_hardware()
        self.place, self.notes = place_of(self._hardware.gpus), self._hardware.notes

    def work(self, dataset: Dataset, tasks: Sequence[Task]) -> Updates:
        """Train `tasks`, and yield updates until all have ended. Closing it stops the training."""
        from bbshare_core.training.engine import train

        hardware = self._hardware
        stacks = stacks_of(tasks, lambda network: len(hardware.gpus_for(network)))
        used = [hardware.gpus_for(stack[0].network) for stack in stacks]
        self.place = " and ".join(sorted(set(map(place_of, used)), reverse=True))
        costs, stop = [0.0] * len(stacks), Event()
        ended: SimpleQueue[tuple[Task, Outcome] | BaseException] = SimpleQueue()
        free_gpus: SimpleQueue[str] = SimpleQueue()
        for gpu in hardware.gpus:
            free_gpus.put(gpu.device)

        def work_on(number: int) -> None:
            cost = sum(task.cost for task in stacks[number])

            def report(done: float, step: str = "") -> None:
                costs[number] = done * cost
                if stop.is_set():
                    raise CancelledError

            device = free_gpus.get() if used[number] else "cpu"
            try:
                for position, outcome in train(dataset, stacks[number], device, report):
                    ended.put((stacks[number][position], outcome))
            except BaseException as error:
                ended.put(error)
            finally:
                if used[number]:
                    free_gpus.put(device)

        cpu_pool, gpu_pool = map(ThreadPoolExecutor, (_threads(), len(hardware.gpus) or 1))
        try:
            for number, gpus in enumerate(used):
                (gpu_pool if gpus else cpu_pool).submit(work_on, number)
            left = len(tasks)
            while left:
                try:
                    result = ended.get(timeout=POLL_SECONDS)
                except Empty:
                    yield sum(costs), {}
                    continue
                if isinstance(result, BaseException):
                    raise result
                left -= 1
                yield sum(costs), dict([result])
        finally:
            stop.set()
            gpu_pool.shutdown(wait=False, cancel_futures=True)
            cpu_pool.shutdown(cancel_futures=True)
            gpu_pool.shutdown()


def _threads() -> int:
    return whole_setting("BBSHARE_THREADS") or min(cores(), _MAX_THREADS)
