"""Progress on standard error."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from bbshare_core.cli.output import say

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(title: str = "", *, lines: bool = False) -> Iterator[Callable[..., None]]:
    """Gives a function of the part that is done and, optionally, the step in hand.

    A terminal gets a bar. Elsewhere `lines` prints each step, once the work has proved slow.
    """
    if not sys.stderr.isatty():
        start = time.monotonic()

        def tell(done: float, step: str = title) -> None:
            if lines and time.monotonic() - start > _QUIET_SECONDS:
                say(f"{done:4.0%} {step}", err=True)

        yield tell
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, SpinnerColumn, TextColumn

    columns = SpinnerColumn(), BarColumn(), TextColumn("{task.description}", markup=False)
    with Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)

        def show(done: float, step: str = title) -> None:
            bar.update(task, completed=done, description="".join(filter(str.isprintable, step)))

        yield show
