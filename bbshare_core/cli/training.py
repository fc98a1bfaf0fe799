"""What the commands that train have in common. They work in the foreground, without the queue."""

import hashlib
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Option

from bbshare_core import paths
from bbshare_core.cli.output import print_columns, print_json, say, warn
from bbshare_core.cli.progress import progress_bar
from bbshare_core.deal.money import Money
from bbshare_core.errors import InputError
from bbshare_core.jobs.runner import Runner
from bbshare_core.retraining import wording
from bbshare_core.retraining.own_gain import Sheet, reward_table
from bbshare_core.retraining.question import Answer, Question
from bbshare_core.tables.frames import read_table_with_notes

Seeds = Annotated[int, Option(help="How often each model is trained afresh.")]
Alpha = Annotated[
    float | None, Option(help="The weight of reward rows in the loss. Default: each party's α*.")
]
Ignore = Annotated[
    list[str] | None, Option(metavar="COLUMN", help="A column that is no feature. Repeat it.")
]


@contextmanager
def runner_in(folder: Path) -> Iterator[Runner]:
    """A runner that keeps finished models in `folder`, with a progress bar in a terminal."""
    with (
        progress_bar("Starting") as show,
        Runner(folder, lambda now: show(now.fraction, now.text)) as runner,
    ):
        yield runner


@contextmanager
def resumable(*identity: object) -> Iterator[Runner]:
    """If the command is interrupted, the same command carries on. Success leaves nothing behind."""
    folder = paths.home() / "unfinished" / hashlib.sha256(repr(identity).encode()).hexdigest()[:32]
    with runner_in(folder) as runner:
        yield runner
    shutil.rmtree(folder, ignore_errors=True)


def read_sheet(path: Path, *, reward: bool = False) -> Sheet:
    """A `reward` may also come inside its package."""
    try:
        named = str(path), path.read_bytes()
    except OSError as error:
        raise InputError(
            str(path), f"it cannot be read ({error.strerror}).", "Check the path."
        ) from error
    frame, notes = read_table_with_notes(*(reward_table(*named) if reward else named))
    warn(notes)
    return Sheet(str(path), frame)


def print_answer(
    answer: Answer, question: Question, money: Money, notes: list[str], *, as_json: bool
) -> None:
    cautions = [*notes, *wording.cautions(answer, question)]
    remarks = [*filter(None, [wording.vacuous_note(answer)]), *answer.notes]
    if as_json:
        print_json(
            {
                "points" if question.sweep else "parties": wording.answer_records(answer, question),
                "test_rows": answer.test_rows,
                "warnings": cautions + remarks,
            }
        )
        return
    warn(cautions)
    say(wording.summary(answer, question, money))
    columns = wording.answer_columns(answer, question, money)
    print_columns(columns, left=2)
    for line in (wording.how_to_read(answer, question), *remarks):
        say(line)
