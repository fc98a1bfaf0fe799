"""Show progress on standard error."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from bbshare_core.cli.output import say
from bbshare_core.progress import Progress

_QUIET_SECONDS = 1.0


@contextmanager
def progress_bar(title: str = "", *, lines: bool = False) -> Iterator[Progress]:
    """Yield a callback that shows progress, with `title` wherever no step is named.

    A terminal gets a bar. Elsewhere nothing is shown, unless `lines` is set: then each step is
    printed once the work has taken more than a second.
    """
    if not sys.stderr.isatty():
        start = time.monotonic()

        def print_line(done: float, step: str = "") -> None:
            if lines and time.monotonic() - start > _QUIET_SECONDS:
                say(f"{done:4.0%} {step or title}", err=True)

        yield print_line
        return
    from rich import progress
    from rich.console import Console

    text = progress.TextColumn("{task.description}", markup=False)
    columns = progress.SpinnerColumn(), progress.BarColumn(), text
    with progress.Progress(*columns, console=Console(stderr=True), transient=True) as bar:
        task = bar.add_task(title, total=1)

        def show(done: float, step: str = "") -> None:
            description = "".join(filter(str.isprintable, step or title))
            bar.update(task, completed=done, description=description)

        yield show
