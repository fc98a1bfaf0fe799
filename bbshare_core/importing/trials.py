"""Trying the proposals for a refusal, so that only those that lead to a reading are offered."""

from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import reduce

from bbshare_core.errors import InputError
from bbshare_core.importing.columns.scores import names_features
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.proposals import (
    RIVALS,
    Proposal,
    added,
    by_title,
    proposals_in,
    switches_in,
)
from bbshare_core.importing.report import Doubt, Reading
from bbshare_core.importing.wording import preview

TRIAL_BYTES = 5_000_000  # more than this takes too long to read again for each proposal
_MOST_TRIALS = 16
_MOST_STEPS = 4  # one proposal may uncover the next question


@dataclass(frozen=True)
class Attempt:
    """One reading of the files, and what else their tables could be taken for."""

    reading: Reading
    other_roles: Callable[[], dict[str, list[Proposal]]]  # by file


def with_offers(
    first: Attempt, stated: Corrections, read: Callable[[Corrections], Attempt] | None
) -> Reading:
    """Return the reading, with the proposals that work as the first remedies of its problem.

    `read` reads the files again. Without it, the proposals are offered untried.
    """
    problem, trials = first.reading.problem, 0
    if problem is None:
        return first.reading

    blamed = {file.name for file in first.reading.files if first.reading.refuses(file)}

    def follow(proposal: Proposal) -> Proposal | None:
        nonlocal trials
        if read is None:
            return proposal
        for _ in range(min(_MOST_STEPS, _MOST_TRIALS - trials)):
            trials += 1
            attempt = read(added(stated, proposal.corrections))
            further = _next_step(attempt, proposal, blamed)
            if further is None:
                return None if attempt.reading.problem else _with_outcome(proposal, attempt.reading)
            proposal = further
        return None

    offers: list[Proposal] = []
    candidates = list(_candidates(first))
    for candidate in [*candidates, *switches_in(problem)] if candidates else ():
        is_new = all(not offer.title.startswith(candidate.title) for offer in offers)
        if is_new and (offer := follow(candidate)):
            same = [other for other in offers if other.corrections == offer.corrections]
            offers = [other for other in offers if other not in same]
            offers.append(min([*same, offer], key=lambda each: len(each.title)))
    offers.sort(key=lambda offer: (offer.is_doubtful, offer.keeps))
    for file in first.reading.files:
        if file.problem and file.problem is not problem:
            _offer(file.problem, ())
    _offer(problem, offers)
    return first.reading


def _with_outcome(proposal: Proposal, reading: Reading) -> Proposal:
    """Return the proposal with what it gives, and the first reason to doubt that."""
    doubts = [note for note in reading.notes if isinstance(note, Doubt)]
    return replace(
        proposal, outcome=" ".join([preview(reading), *doubts[:1]]), is_doubtful=bool(doubts)
    )


def _offer(problem: InputError, offers: Sequence[Proposal]) -> None:
    others = (remedy for remedy in problem.remedies if not isinstance(remedy, Proposal))
    problem.remedies = (*offers, *others)


def _candidates(attempt: Attempt) -> Iterator[Proposal]:
    """Yield the problem's own proposals, and other roles for columns if it doubts their roles.

    Roles are first changed in every file that allows it, since parties often use the same tool.
    """
    reading, problem = attempt.reading, attempt.reading.problem
    assert problem is not None
    problems = [file.problem for file in reading.files if file.problem] or [problem]
    yield from by_title(proposal for each in problems for proposal in proposals_in(each))
    blamed = [file.name for file in reading.files if reading.refuses(file)]
    for name in (name for name in blamed if len(name) > 1 and names_features(name)):
        title = f"Leave out '{name}', which is named like features, not predictions"
        yield Proposal(title=title, corrections=Corrections(drop=(name,)))
    if any(remedy.option == "column" for remedy in problem.remedies):
        roles = attempt.other_roles()
        everyone = [] if any(file.problem for file in reading.files) else list(roles)
        for names in (everyone, blamed) if everyone != blamed else (blamed,):
            yield from by_title(proposal for name in names for proposal in roles.get(name, ()))


def _next_step(attempt: Attempt, so_far: Proposal, blamed: Set[str]) -> Proposal | None:
    """Return `so_far` with the likeliest answer to the next question, if it has an answer.

    After a reading that is accepted, that is whatever its warnings suggest for the `blamed` files.
    """
    if problem := attempt.reading.problem:
        steps = [*_candidates(attempt), *switches_in(problem)]
    else:
        if so_far.corrections.label_map:  # it applies to every party's hard labels
            files = attempt.reading.files
            blamed = blamed | {f.name for f in files if f.column_for("prediction")}
        own = [x for x in attempt.reading.proposals if blamed >= x.corrections.files.keys()]
        steps = [reduce(Proposal.then, own)] if own and not so_far.keeps else []
    steps = [step for step in steps if step.title == so_far.title or not step.keeps]
    steps.sort(key=lambda step: step.title != so_far.title)
    further = (so_far.then(step) for step in steps if not _takes_back(step, so_far))
    return next((each for each in further if each.corrections != so_far.corrections), None)


def _takes_back(step: Proposal, so_far: Proposal) -> bool:
    """Return whether `step` treats gaps in another way than `so_far`, or a column's role."""
    earlier, both = so_far.corrections.files, (step.corrections, so_far.corrections)
    return all(any(getattr(each, name) for each in both) for name in RIVALS) or any(
        earlier[name].columns.get(column, role) != role
        for name, own in step.corrections.files.items()
        if name in earlier
        for column, role in own.columns.items()
    )
