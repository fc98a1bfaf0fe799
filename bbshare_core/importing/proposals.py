"""Other ways to read the files, each as the exact corrections that would bring it about."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.corrections import EVERY_FILE, Corrections, FileCorrections

SWITCHES = {
    "renormalize": "Renormalise rows whose sum is far from 1",
    "common_cases": "Keep only the cases that every party has",
    "partial": "Let each party answer only some of the cases",
    "hard_labels": "Use the top label, without its confidence",
}
RIVALS = {"common_cases": "partial", "partial": "common_cases"}  # only one of them can be on
_FEW_GAPS = 0.1  # as a part of the cases; to lose more of them is the second choice


@dataclass(frozen=True)
class Proposal(Remedy):
    """A remedy that leaves nothing to fill in. A command prints it, and a page makes it a button.

    Proposals with the same `title` do the same to different files, and are offered as one.
    """

    option: str = "proposal"
    title: str = ""
    corrections: Corrections = Corrections()  # noqa: RUF009
    keeps: bool = False  # whether it only confirms the reading that is in doubt
    outcome: str = ""  # what was read when it was tried
    is_doubtful: bool = False  # whether that contradicts the other evidence

    def for_file(self, name: str) -> "Proposal":
        """Return the proposal with its corrections to no particular file applied to this one."""
        files = {name if k == EVERY_FILE else k: own for k, own in self.corrections.files.items()}
        return replace(self, corrections=replace(self.corrections, files=files))

    def then(self, other: "Proposal") -> "Proposal":
        """Return one proposal that carries out this one and the `other`."""
        lowered = other.title[0].lower() + other.title[1:]
        is_said = other.title in self.title or lowered in self.title
        title = self.title if is_said else f"{self.title}, and {lowered}"
        return replace(self, title=title, corrections=added(self.corrections, other.corrections))

    def details(self) -> Iterator[str]:
        """Yield what exactly it states, in words."""
        for name, own in self.corrections.files.items():
            parts = [f"'{column}' as {role}" for column, role in own.columns.items()]
            parts += [f"classes {listing(own.classes)}"] if own.classes else []
            yield f"{name or 'Every file'}: {', '.join([*parts, *filter(None, [own.scale])])}."
        if pairs := [f"{a} → {b or 'none'}" for a, b in self.corrections.label_map.items()]:
            yield f"Labels: {', '.join(pairs)}."


def propose(title: str, file: str = EVERY_FILE, *, keeps: bool = False, **stated: Any) -> Proposal:
    """Return the proposal to set fields of `FileCorrections`, by default of the file being read."""
    own = {file: FileCorrections(**stated)}
    return Proposal(title=title, corrections=Corrections(files=own), keeps=keeps)


def propose_map(title: str, pairs: Mapping[str, str], *, keeps: bool = False) -> Proposal:
    """Return the proposal to read each label in `pairs` as the class beside it."""
    return Proposal(title=title, corrections=Corrections(label_map=dict(pairs)), keeps=keeps)


def propose_for_gaps(unanswered: float) -> list[Proposal]:
    """Return both ways to treat unanswered cases. `unanswered` is their part of all the cases."""
    both = [switch_on("common_cases"), switch_on("partial")]
    return both if unanswered <= _FEW_GAPS else both[::-1]


def propose_no_answer(labels: Sequence[str], unanswered: float) -> list[Proposal]:
    """Return the proposals to read a prediction of one of `labels` as no answer."""
    mapping = propose_map(f"Read {listing(labels)} as no answer", dict.fromkeys(labels, ""))
    return [mapping.then(each) for each in propose_for_gaps(unanswered)]


def proposals_in(error: InputError | None) -> list[Proposal]:
    """Return the proposals among an error's remedies."""
    return [remedy for remedy in (error.remedies if error else ()) if isinstance(remedy, Proposal)]


def switches_in(error: InputError) -> list[Proposal]:
    """Return a proposal for each of an error's remedies that only has to be switched on."""
    return [switch_on(remedy.option) for remedy in error.remedies if remedy.option in SWITCHES]


def switched(name: str, on: bool = True) -> dict[str, Any]:
    """Return the fields of `Corrections` that change when the switch called `name` is set."""
    return {name: on} | ({RIVALS[name]: False} if on and name in RIVALS else {})


def switch_on(name: str) -> Proposal:
    """Return the proposal to switch on one of the `SWITCHES`."""
    return Proposal(title=SWITCHES[name], corrections=Corrections(**switched(name)))


def by_title(proposals: Iterable[Proposal]) -> list[Proposal]:
    """Return the proposals, with those of one title joined."""
    joined: dict[str, Proposal] = {}
    for each in proposals:
        joined[each.title] = joined[each.title].then(each) if each.title in joined else each
    return list(joined.values())


def added(first: Corrections, second: Corrections) -> Corrections:
    """Return the `first` corrections with what a proposal can state in the `second` on top."""
    files = dict(first.files)
    for name, own in second.files.items():
        files[name] = own.over(files.get(name, FileCorrections()))
    on = (switched(name) for name in SWITCHES if getattr(second, name))
    switches = {name: value for fields in on for name, value in fields.items()}
    label_map = {**first.label_map, **second.label_map}
    drop = tuple(dict.fromkeys([*first.drop, *second.drop]))
    return replace(first, files=files, label_map=label_map, drop=drop, **switches)
