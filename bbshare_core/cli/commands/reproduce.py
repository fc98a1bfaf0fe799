"""`bbshare reproduce`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core import paths
from bbshare_core.cli.output import say
from bbshare_core.cli.training import runner_in
from bbshare_core.retraining.paper import reproduce
from bbshare_core.retraining.paper_page import page_with
from bbshare_core.storage.atomic import write_atomically


def command(
    out: Annotated[
        Path, Option(metavar="FILE.md", help="The page to write. Only its tables are replaced.")
    ] = Path("docs/paper.md"),
    repeats: Annotated[int, Option(min=2, max=100, help="Repeats of each correlation.")] = 10,
) -> None:
    """Run the paper's experiments on MNIST and CIFAR-10, and compare its figures with ours.

    Finished models are kept in the workspace, so an interrupted run can resume.
    """
    earlier = out.read_text("utf-8") if out.is_file() else ""
    with runner_in(paths.home() / "reproduce") as runner:
        results = reproduce(repeats, runner)
    write_atomically(out, page_with(results, earlier).encode())
    say(f"Wrote {out}.")
