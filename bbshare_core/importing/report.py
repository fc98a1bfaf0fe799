"""The report on how files were understood, for `bbshare inspect` and the Parties page."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal, Self

import numpy as np

from bbshare_core.arrays import Bools, Floats, Ints
from bbshare_core.errors import InputError, listing
from bbshare_core.importing.files.sorting import Holds
from bbshare_core.importing.proposals import Proposal
from bbshare_core.tables.remarks import Remark
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.label_weights import label_weights
from bbshare_core.valuation.measures import ACCURACY, AUC, has_rare_class
from bbshare_core.valuation.predictions import UNLABELLED, Predictions

if TYPE_CHECKING:
    from bbshare_core.tables.table import FileKind

# What the reports on files must hold. Short of "all", they lack the parties' scores and matched
# classes, and the digest of a large file that is past a limit. With "none", they lack every digest.
Details = Literal["all", "digests", "none"]


class Doubt(str):
    """A note that says that the predictions, as they were read, contradict the other evidence."""


@dataclass
class Notes:
    """Sentences on what was inferred, each about certain parties or files, or the whole deal."""

    subjects: dict[str, list[str]] = field(default_factory=dict)  # by the note's text
    proposals: list[Proposal] = field(default_factory=list)  # that some of the notes suggest

    def add(self, text: str, subject: str | None = None) -> None:
        """Record a note about the party or file called `subject`, or else about the whole deal."""
        subjects = self.subjects.setdefault(text, [])
        if subject is not None and subject not in subjects:
            subjects.append(subject)

    def extend(self, texts: Iterable[str], subject: str | None = None) -> None:
        """Record several notes about the same subject."""
        for text in texts:
            self.add(text, subject)

    def without_remarks(self) -> "Notes":
        """Return only the notes that the user should check."""
        return Notes({x: names for x, names in self.subjects.items() if not isinstance(x, Remark)})

    def about(self, *names: str) -> tuple[str, ...]:
        """Return the notes about any of these parties or files."""
        return tuple(text for text, subjects in self.subjects.items() if set(names) & set(subjects))

    def general(self) -> tuple[str, ...]:
        """Return the notes about the whole deal."""
        return tuple(text for text, subjects in self.subjects.items() if not subjects)

    def warnings(self, rename: Mapping[str, str], parties: Sequence[str]) -> tuple[str, ...]:
        """Return each note once, after the new names of its subjects. `parties` are all of them."""

        def prefix(subjects: list[str]) -> str:
            if len(subjects) > 3 and set(subjects) == set(parties):
                return "Every party: "
            return f"{listing(rename.get(name, name) for name in subjects)}: " if subjects else ""

        return tuple(prefix(subjects) + text for text, subjects in self.subjects.items())


@dataclass(frozen=True)
class ColumnReport:
    """How one column was read."""

    name: str
    role: str  # one of `corrections.ROLES`
    examples: tuple[str, ...]
    class_name: str | None = None


@dataclass(frozen=True)
class PartyReport:
    """One party as its file has it, before any merging."""

    original_name: str  # the name that corrections use
    name: str  # after renaming
    rows: int
    scale: str  # of its scores, or "hard labels"
    cases: int | None = None  # how many of the deal's cases it answered
    accuracy: float | None = None
    auc: float | None = None  # only where one of two classes is rare, and accuracy says little
    coverage: float | None = None  # the part of the deal's cases that it answered

    def scored(self, table: Floats, answered: Bools, labels: Ints, weights: Floats | None) -> Self:
        """Return this report with the party's cases, and the scores of its `table` on them."""
        report = replace(self, cases=int(answered.sum()), coverage=float(answered.mean()))
        known = answered & (labels != UNLABELLED)
        if not known.any():
            return report
        table, labels = table[known], labels[known]
        weights = None if weights is None else weights[known] / weights[known].mean()
        rates = np.bincount(labels, weights, table.shape[1]) / len(labels)
        auc = AUC.score(table, labels, weights) if has_rare_class(rates) and rates.min() else None
        return replace(report, accuracy=ACCURACY.score(table, labels, weights), auc=auc)


def chosen_weights(predictions: Predictions | None) -> Floats | None:
    """Return how much each case's label counts in a score, or None if all count alike."""
    return label_weights(predictions) if predictions and predictions.chosen_count else None


@dataclass(frozen=True)
class FileReport:
    """How one file was read. After a `problem`, it has as much as was understood until then."""

    name: str
    place: str
    holds: Holds
    form: str = ""  # the format in words
    rows: int = 0
    columns: tuple[ColumnReport, ...] = ()
    parties: tuple[PartyReport, ...] = ()
    notes: tuple[str, ...] = ()
    problem: InputError | None = None
    kind: "FileKind | None" = None  # None if no table could be read
    digest: str | None = None  # the SHA-256 of its bytes; None if they were not read

    @property
    def takes_header(self) -> bool:
        """Whether the user can state if the first row is a header."""
        return self.kind in ("delimited", "workbook", None)

    @property
    def takes_encoding(self) -> bool:
        """Whether the user can state a text encoding."""
        return self.kind in ("delimited", "json", None)

    @property
    def id_text(self) -> str:
        """The name of the id column, or of each of several. It is blank if there is none."""
        return " + ".join(column.name for column in self.columns if column.role == "id")

    def column_for(self, role: str) -> str | None:
        """Return the name of the first column that has this role, if any does."""
        return next((column.name for column in self.columns if column.role == role), None)


@dataclass(frozen=True)
class Reading:
    """The outcome of reading files: `predictions` or a `problem`, and a report on each file.

    It has neither if one party's files were checked alone. `deal_names` maps each party's original
    name to the name of the party that it is in the deal, after renaming and merging. It is empty
    if there is a problem.
    """

    files: tuple[FileReport, ...]
    notes: tuple[str, ...] = ()  # about the files together
    warnings: tuple[str, ...] = ()  # every note, with the names of those it is about
    problem: InputError | None = None
    predictions: Predictions | None = None
    classes: tuple[str, ...] = ()
    cases: int = 0
    labelled: int = 0
    deal_names: Mapping[str, str] = field(default_factory=dict)
    proposals: tuple[Proposal, ...] = ()  # other readings that its warnings suggest

    @property
    def parties(self) -> list[PartyReport]:
        """The parties of all the files, before any merging."""
        return [party for file in self.files for party in file.parties]

    @property
    def sent_files(self) -> dict[str, tuple[str, ...]]:
        """The digests of the files that each party of the deal was read from, by its name there."""
        found: dict[str, set[str]] = {}
        for file in self.files:
            for party in file.parties:
                if file.digest and (name := self.deal_names.get(party.original_name)):
                    found.setdefault(name, set()).add(file.digest)
        return {name: tuple(sorted(digests)) for name, digests in found.items()}

    @property
    def is_partial(self) -> bool:
        """Whether some party answered only some of the cases."""
        return any(party.coverage not in (None, 1) for party in self.parties)

    def refuses(self, file: FileReport) -> bool:
        """Return whether `file` has a problem, on its own or beside the others."""
        place = self.problem.place if self.problem else ""
        return bool(file.problem or re.match(rf"{re.escape(file.place)}($|[,\s])", place))

    def result(self) -> Predictions:
        """Return the predictions, or raise the problem."""
        if self.problem:
            raise self.problem
        assert self.predictions is not None
        return self.predictions


def report_on_stored(place: str, source: Source) -> Reading:
    """Return the report on a deal that bbshare stored itself, where nothing has to be inferred."""
    predictions = source if isinstance(source, Predictions) else None
    scale = "probabilities" if predictions else "typed share"
    parties = tuple(
        PartyReport(name, name, source.cases, scale, source.cases) for name in source.parties
    )
    if predictions:
        sent = zip(parties, predictions.probabilities, predictions.answered, strict=True)
        labels, weights = predictions.labels, chosen_weights(predictions)
        parties = tuple(party.scored(table, own, labels, weights) for party, table, own in sent)
    return Reading(
        (FileReport(place, place, "predictions", "saved by bbshare", source.cases, (), parties),),
        notes=source.warnings,
        warnings=source.warnings,
        predictions=predictions,
        classes=predictions.classes if predictions else (),
        cases=source.cases,
        labelled=predictions.label_count if predictions else 0,
        deal_names={name: name for name in source.parties},
    )
