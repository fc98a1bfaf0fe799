"""Reading large CSV files two at a time. Arrow and NumPy do that work outside Python's lock."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from bbshare_core.importing.file_contents import FileContents
from bbshare_core.importing.files.sorting import InputFile

_THREADS = 2  # each holds about four times its file's size while it reads
SIZES = range(1_000_000, 100_000_000)  # in bytes: worth a thread, and small enough to hold two


@contextmanager
def read_ahead(
    files: Sequence[InputFile], read: Callable[[InputFile], FileContents]
) -> Iterator[dict[str, Future[FileContents]]]:
    """Start to read the files that gain from it, and yield their future contents by name.

    On leaving, a file that has not been started is never read.
    """
    pool = ThreadPoolExecutor(_THREADS)
    try:
        yield {file.name: pool.submit(read, file) for file in files if _gains(file)}
    finally:
        pool.shutdown(cancel_futures=True)


def _gains(file: InputFile) -> bool:
    """Other formats are read by Python itself, or may unpack to far more than their size."""
    is_text = file.place.lower().endswith((".csv", ".tsv"))
    return file.holds == "predictions" and is_text and file.size in SIZES
