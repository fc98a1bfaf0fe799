"""The retraining that comes with the lesson, so that a class does not queue for one worker.

`python -m benchmarks.make_lesson` measures it again.
"""

from typing import TYPE_CHECKING

from bbshare_core.paths import SAMPLE_DATA
from bbshare_core.storage.drafts import Draft
from bbshare_core.storage.versioned import parse_document
from bbshare_core.storage.workspace import Workspace

if TYPE_CHECKING:
    from bbshare_core.jobs.runs import Run
    from bbshare_core.retraining.question import RunAnswer

PATH = SAMPLE_DATA / "lesson" / "answer.json"

_NOTE = "This result comes with the lesson: it was measured beforehand, on this same deal."


def answer() -> "RunAnswer":
    """Return what retraining every party of the step's deal measured."""
    from bbshare_core.retraining.question import RunAnswer

    return parse_document(RunAnswer, PATH.read_bytes(), "the lesson's retraining")


def add_run(workspace: Workspace, draft: Draft) -> None:
    """Give a fresh copy of the step's deal that retraining as a finished run."""
    from bbshare_core.jobs.submit import add_finished_retraining

    add_finished_retraining(workspace, draft, answer(), _NOTE)


def is_shipped(run: "Run") -> bool:
    """Return whether `add_run` made this run."""
    return _NOTE in run.spec.notes
