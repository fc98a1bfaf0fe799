"""Checking what was inferred about each party against its own predicted labels and the true ones.

Evidence against a guess of bbshare's is a question. Evidence against what a file itself says is a
warning, since a model can really be that bad. The labels alone never change a reading.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from bbshare_core.arrays import Floats, Ints
from bbshare_core.errors import InputError, Remedy, listing
from bbshare_core.importing.alignment.fit import better_order, labelled_sample
from bbshare_core.importing.class_names import counts_from_zero, match_names
from bbshare_core.importing.corrections import IGNORE_COLUMN, NAME_CLASSES
from bbshare_core.importing.proposals import Proposal, by_title, propose, propose_map
from bbshare_core.importing.report import Doubt, Notes
from bbshare_core.importing.submissions import Submission
from bbshare_core.tables.vocabulary import natural_key
from bbshare_core.valuation.predictions import UNLABELLED

_FEWEST_CASES = 20
_FEWEST_TO_PLACE = 3  # labels of a class, to tell which column is its own
_FAR_OFF = 20  # a mean probability that is this many times too large or small has another unit
_REORDER, _KEEP = "Take the classes that fit the labels", "Keep the classes as they were read"


@dataclass(frozen=True, eq=False)
class ReadParty:
    """A party as it was read: its file's content, and what that became in the deal."""

    sent: Submission
    cases: Ints | slice  # those of the deal that it answered
    rows: Ints  # the position of each of them among its own rows
    table: Floats  # (answered cases, classes)
    columns: tuple[str, ...]  # the class of each of its score columns
    classes: tuple[str, ...]  # the deal's

    @property
    def is_guessed(self) -> bool:
        """Whether bbshare chose the classes of its columns. pandas numbers any columns from 0."""
        named = self.sent.classes or ()
        is_named = match_names(named[-1:], self.classes) and not counts_from_zero(named)
        if self.sent.width > 1:
            is_named = not counts_from_zero(named)
        return bool(self.columns) and not is_named and not self.sent.classes_stated

    def reordered(self, order: Sequence[int]) -> tuple[str, ...]:
        """Return its columns' classes under `order`, in the form in which they are stated."""
        if (votes := self.sent.votes) and not self.columns:
            codes, top = votes.codes[self.rows], self.table.argmax(axis=1)
            own = map(votes.names.index, sorted(votes.present, key=natural_key))
            return tuple(self.classes[order[top[(codes == code).argmax()]]] for code in own)
        meant = {name: self.classes[new] for name, new in zip(self.classes, order, strict=True)}
        names = tuple(meant[name] for name in self.columns)
        return names if self.sent.width else (*(n for n in self.classes if n not in names), *names)

    def naming(self, title: str, order: Sequence[int] | None = None) -> Proposal:
        """Return the proposal to name its columns under `order`, or else as they are."""
        names = self.reordered(order or range(len(self.classes)))
        return propose(title, self.sent.file, keeps=order is None, classes=names)

    def meaning(self, order: Sequence[int]) -> str:
        """Return in words what its columns, or its predicted labels, are under `order`."""
        if len(self.columns) == 1:
            return f"'{self.sent.columns[0]}' were the probability of '{self.reordered(order)[-1]}'"
        if self.columns:
            return f"its columns were {listing(self.reordered(order))}"
        moves = [(self.classes[i], self.classes[k]) for i, k in enumerate(order) if i != k]
        return ", and ".join(f"its '{old}' meant '{new}'" for old, new in moves[:4])


def check_own_file(party: ReadParty) -> None:
    """Raise `InputError` if a column that was not used contradicts the reading of the scores."""
    sent = party.sent
    if sent.classes_stated or not party.columns:
        return
    _check_unused_classes(party)
    _check_confidence(party)
    if sent.predicted is None:
        return
    values, name = sent.predicted.values, sent.predicted.name
    found = match_names(values.present, party.classes)
    indices = [party.classes.index(found[n]) if n in found else UNLABELLED for n in values.names]
    said = np.array(indices)[values.codes[party.rows]]
    table, chosen = labelled_sample(party.table, said)
    if len(found) < len(values.present) or not len(chosen):
        return
    agreement, order = (table.argmax(axis=1) == chosen).mean(), better_order(party.table, said)
    lift = (table[np.arange(len(table)), chosen] - table.mean(axis=0)[chosen]).mean()
    is_unrelated = lift < 0.2 * table.std(axis=0).mean() and agreement < 0.7
    if order or (is_unrelated and len(chosen) >= _FEWEST_CASES and len(found) > 1):
        cause = f"its predicted label, '{name}', is its top class in only {agreement:.0%} of rows."
        cause += f" They would agree if {party.meaning(order)}." if order else ""
        renamed = [party.naming("Follow the predicted labels", order)] if order else []
        title, ignored = "Use the scores, and not the predicted labels", {name: "ignore"}
        keep = propose(title, sent.file, keeps=True, columns=ignored)
        raise InputError(sent.place, cause, "Say which is right.", *renamed, keep, NAME_CLASSES)


def _check_unused_classes(party: ReadParty) -> None:
    """Ask about an unused column of numbers that is named after a class that the party lacks."""
    sent, own = party.sent, set(party.columns)
    lacking = [name for name in party.classes if name not in own]
    numeric = {column.header: column.name for column in sent.spare if column.is_numeric}
    names = [numeric[header] for header in match_names(list(numeric), lacking)]
    if names and sent.classes:
        scores = dict.fromkeys([*sent.columns, *names], "class")
        ignored = dict.fromkeys(names, "ignore")
        raise InputError(
            sent.place,
            f"column {listing(names)} is named after a class, but does not look like its scores.",
            "Say whether it holds them.",
            propose("Read it as that class's scores", sent.file, columns=scores),
            propose("Leave it out", sent.file, keeps=True, columns=ignored),
            IGNORE_COLUMN,
        )


def _check_confidence(party: ReadParty) -> None:
    """Ask about a score that is never under a half, beside a column of the two classes."""
    sent = party.sent
    if sent.scores is None or sent.width or not party.is_guessed or len(sent.rows) < _FEWEST_CASES:
        return
    for column in (
        sent.spare[::-1] if np.nanmin(sent.scores) >= 0.5 else ()
    ):  # the truth comes first
        names = column.values.present if column.distinct == 2 else []
        if names and (len(match_names(names, party.classes)) == 2 or not column.header):
            score, ignored = sent.columns[0], {column.name: "ignore"}
            roles = {column.name: "prediction", score: "confidence"}
            raise InputError(
                sent.place,
                f"'{score}' is never under a half, so it may be the confidence in the class that "
                f"'{column.name}' names, and not the probability of '{party.columns[0]}'.",
                "Say which of the two it is.",
                propose("Read it as the confidence in a predicted label", sent.file, columns=roles),
                propose(
                    "Read it as one class's probability", sent.file, keeps=True, columns=ignored
                ),
                Remedy("column", "NAME=prediction"),
            )


def check_against_labels(
    parties: Sequence[ReadParty],
    labels: Ints,
    indexed: Mapping[str, str],
    notes: Notes,
    *,
    asks: bool = True,
) -> None:
    """Ask about, or warn of, each party that other classes would lift from far below chance.

    `indexed` has the class of each label that was only taken for the position of a column. Without
    `asks`, there are only warnings.
    """
    orders = {p: order for p in parties if (order := better_order(p.table, labels[p.cases]))}
    if not orders:
        return
    first, order = next(iter(orders.items()))
    if indexed and 2 * list(orders.values()).count(order) > len(parties):
        raise _index_error(first, order, labels, indexed)
    in_file = Counter(party.sent.file for party in parties)
    alike = Counter((party.sent.file, *party.reordered(order)) for party, order in orders.items())
    # Classes are stated for a whole file, so all of its parties must need the same ones.
    mendable = {
        party: order
        for party, order in orders.items()
        if (party.columns or party.sent.votes)
        and alike[party.sent.file, *party.reordered(order)] == in_file[party.sent.file]
    }
    if asked := {party: order for party, order in mendable.items() if asks and party.is_guessed}:
        first, order = next(iter(asked.items()))
        cause = _finding(first, order, labels)
        if len(asked) > 1:
            cause += f" It is the same with {listing(p.sent.party for p in list(asked)[1:])}."
        fix = "Say which class each column is for, or name the columns after their classes."
        proposals = [p.naming(_REORDER, own) for p, own in asked.items()]
        proposals += [party.naming(_KEEP) for party in asked]
        raise InputError(first.sent.place, cause, fix, *by_title(proposals), NAME_CLASSES)
    for party, order in orders.items():
        notes.add(Doubt(f"{_finding(party, order, labels)} Check its classes, and the labels."))
        if party in mendable:
            notes.proposals.append(party.naming(_REORDER, order))


def _finding(party: ReadParty, order: Sequence[int], labels: Ints) -> str:
    labels = labels[party.cases]
    known = labels != UNLABELLED
    top, truth = party.table[known].argmax(axis=1), labels[known]
    now, then = (top == truth).mean(), (np.array(order)[top] == truth).mean()
    scores = f"is right on {now:.0%} of the labelled cases, and would be on {then:.0%}"
    if then < now + 0.05:  # as where one class is rare, and hardly ever the top one
        scores = "ranks the labelled cases worse than chance, and would rank them well"
    finding = f"'{party.sent.party}' {scores} if {party.meaning(order)}."
    thin = (np.bincount(truth, minlength=len(order)) < _FEWEST_TO_PLACE).sum()
    if thin > 1 and len(order) > 2:
        finding += (
            f" With {thin:,} classes that have fewer than {_FEWEST_TO_PLACE} labels, that order is "
            "partly a guess, and may misstate the shares: ask the party for its own."
        )
    return finding


def _index_error(
    party: ReadParty, order: Sequence[int], labels: Ints, indexed: Mapping[str, str]
) -> InputError:
    classes = party.classes
    better = {n: classes[order.index(classes.index(name))] for n, name in indexed.items()}
    return InputError(
        "labels",
        "they are numbers, and do not seem to count the class columns in order: "
        + _finding(party, order, labels),
        "Say which class each label means.",
        propose_map("Take the classes that fit the predictions", better),
        propose_map("Count the class columns in order", indexed, keeps=True),
        Remedy("label_map", "LABEL=CLASS"),
    )


def check_units(parties: Sequence[ReadParty], labels: Ints, notes: Notes) -> None:
    """Ask about, or warn of, a single column that is about 100 times off all other evidence."""
    singles = [party for party in parties if len(party.columns) == 1 and not party.sent.width]
    if not singles or len(labels) < _FEWEST_CASES:
        return
    means = {party: party.table.mean(axis=0) for party in parties}
    for party in singles:
        sent, index = party.sent, party.classes.index(party.columns[0])
        known = labels[party.cases][labels[party.cases] != UNLABELLED]
        others = [float(own[index]) for other, own in means.items() if other is not party]
        typical = [float(np.median(others))] if others else []
        rate = [float(((known == index).sum() + 0.1) / len(known))] if len(known) else []
        mean, expected = float(means[party][index]), [*rate, *typical]
        # Parties that use one tool share its unit, so the labels alone may contradict a header.
        by_header = sent.scale == "percent" and not sent.scale_stated and sent.scores is not None
        if by_header and expected and party.table[:, index].max() <= 0.01:
            if mean * _FAR_OFF < expected[0] and (not rate or (known == index).sum() > 2):
                raise _unit_error(party, mean, expected[0])
        elif typical and not sent.scale_stated and mean > _FAR_OFF * max(typical[0], *rate, 0) / 2:
            notes.add(
                f"'{sent.party}' gives '{party.columns[0]}' a mean probability of {mean:.2%}, and "
                f"the other parties {typical[0]:.2%}. Check whether its scores are percentages."
            )
            title = f"Read the scores of '{sent.party}' as percentages"
            notes.proposals.append(propose(title, sent.party, scale="percent"))


def _unit_error(party: ReadParty, mean: float, expected: float) -> InputError:
    sent = party.sent
    return InputError(
        f"{sent.place}, column '{sent.columns[0]}'",
        f"its header says percent, but then '{party.columns[0]}' has a mean probability of "
        f"{mean:.2%}, where the other evidence says {expected:.0%}.",
        "Say which scale the scores are on.",
        propose("Read the scores as fractions of 1", sent.party, scale="probabilities"),
        propose("Read the scores as percentages", sent.party, keeps=True, scale="percent"),
        Remedy("scale", "SCALE"),
    )
