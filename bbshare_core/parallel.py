"""Sharing NumPy's work among the processor's cores, and keeping BLAS from oversubscribing them."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from threadpoolctl import threadpool_limits

from bbshare_core.progress import Progress, ignore_progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_MOST_THREADS = 4  # more would mostly wait for Python's global lock, and each needs memory
_THREAD_NAME = "bbshare-parallel"


def cores() -> int:
    """Return how many cores this process may use."""
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return count or 1


def in_parallel(
    work: Callable[[_Item], _Result], items: Sequence[_Item], progress: Progress = ignore_progress
) -> list[_Result]:
    """Return `work(item)` for each item, in order, computed by several threads.

    Only the caller's thread reports progress. If that or the work raises, the items that have not
    started are dropped. A call from within `work` starts no further threads.
    """
    results = []
    if len(items) < 2 or threading.current_thread().name.startswith(_THREAD_NAME):
        for item in items:
            results.append(work(item))
            progress(len(results) / len(items))
        return results
    pool = ThreadPoolExecutor(min(cores(), _MOST_THREADS), _THREAD_NAME)
    # Threads that each use every core for their linear algebra take more than twice as long.
    with threadpool_limits(1, "blas"):
        try:
            for result in pool.map(work, items):
                results.append(result)
                progress(len(results) / len(items))
        finally:
            pool.shutdown(cancel_futures=True)
    return results


def use_one_blas_thread() -> None:
    """Keep this process's linear algebra on the calling thread from now on.

    BLAS threads spin while they wait for each other, which on a busy machine makes many small
    matrix products very slow.
    """
    # SciPy brings a BLAS of its own, which may not be loaded yet and then reads the environment.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    threadpool_limits(1, "blas")
