import os
import subprocess
import sys
import threading

import pytest

from bbshare_core import parallel
from bbshare_core.parallel import in_parallel
from bbshare_core.progress import parts


@pytest.fixture(autouse=True)
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)


def test_work_overlaps_and_results_keep_their_order():
    second_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_done.wait(30)
        second_done.set()
        return item * 10

    assert in_parallel(work, range(5)) == [0, 10, 20, 30, 40]


def test_progress_is_reported_by_the_caller_who_may_be_drawing_a_page():
    reports = []
    in_parallel(str, range(4), lambda done: reports.append((done, threading.current_thread())))
    assert reports == [(done, threading.current_thread()) for done in (0.25, 0.5, 0.75, 1)]


def test_work_within_work_starts_no_further_threads():
    def inner_threads(_):
        return {*in_parallel(lambda _: threading.get_ident(), range(4)), threading.get_ident()}

    assert [len(threads) for threads in in_parallel(inner_threads, range(3))] == [1, 1, 1]


def test_a_stop_drops_the_work_that_has_not_started():
    started = []

    def work(item):
        started.append(item)
        threading.Event().wait(0.01)

    def stop(done):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        in_parallel(work, range(1_000), stop)
    assert len(started) < 1_000


def test_parts_of_the_work_fill_the_bar_by_their_size():
    seen = []
    first, _, last = parts(lambda done, step="": seen.append(done), [1, 0, 3])
    first(0.5), first(1), last(1 / 3), last(1)
    assert seen == pytest.approx([0.125, 0.25, 0.5, 1])


def test_one_blas_thread_also_holds_for_libraries_that_load_later():
    code = (
        "import numpy, threadpoolctl; from bbshare_core.parallel import use_one_blas_thread;"
        "use_one_blas_thread(); import scipy.linalg;"
        "print({p['num_threads'] for p in threadpoolctl.threadpool_info()"
        " if p['user_api'] == 'blas'} - {1})"
    )
    asked_for_two = os.environ | {"OPENBLAS_NUM_THREADS": "2"}
    printed = subprocess.check_output([sys.executable, "-c", code], env=asked_for_two, text=True)
    assert printed.strip() == "set()"
