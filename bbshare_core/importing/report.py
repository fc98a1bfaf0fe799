"""What was understood of the files, for `bbshare inspect` and the Parties page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bbshare_core.errors import InputError, listing
from bbshare_core.importing.files.sorting import Holds
from bbshare_core.valuation.contributions import Source
from bbshare_core.valuation.predictions import Predictions
from bbshare_core.valuation.scores import party_scores


@dataclass
class Notes:
    """What was inferred, and of which parties or files; of the whole deal, if of none."""

    owners: dict[str, list[str]] = field(default_factory=dict)  # by the note's text

    def add(self, text: str, owner: str | None = None) -> None:
        owners = self.owners.setdefault(text, [])
        if owner is not None and owner not in owners:
            owners.append(owner)

    def extend(self, texts: Iterable[str], owner: str | None = None) -> None:
        for text in texts:
            self.add(text, owner)

    def of(self, *names: str) -> tuple[str, ...]:
        return tuple(text for text, owners in self.owners.items() if set(names) & set(owners))

    def general(self) -> tuple[str, ...]:
        return tuple(text for text, owners in self.owners.items() if not owners)

    def warnings(self, shown: Mapping[str, str], parties: Sequence[str] = ()) -> tuple[str, ...]:
        """Each note once, after the names, as they are `shown`, of all that it is about."""

        def subject(owners: list[str]) -> str:
            if len(owners) > 3 and set(owners) == set(parties):
                return "Every party"
            return listing(shown.get(name, name) for name in owners)

        return tuple(
            f"{subject(who)}: {text}" if who else text for text, who in self.owners.items()
        )


@dataclass(frozen=True)
class ColumnReport:
    name: str
    role: str  # one of `corrections.ROLES`
    examples: tuple[str, ...]
    class_name: str | None = None


@dataclass(frozen=True)
class PartyReport:
    original_name: str  # which corrections go by
    name: str
    rows: int
    scale: str  # of its scores; or "hard labels"
    cases: int | None = None  # those of its rows that are in the deal
    accuracy: float | None = None


@dataclass(frozen=True)
class FileReport:
    name: str
    place: str
    holds: Holds
    form: str = ""
    rows: int = 0
    columns: tuple[ColumnReport, ...] = ()
    parties: tuple[PartyReport, ...] = ()
    notes: tuple[str, ...] = ()
    problem: InputError | None = None

    def column_for(self, role: str) -> str | None:
        return next((column.name for column in self.columns if column.role == role), None)


@dataclass(frozen=True)
class Reading:
    """It has `predictions` or a `problem`, unless one party's files were checked alone."""

    files: tuple[FileReport, ...]
    notes: tuple[str, ...] = ()  # on the files together
    warnings: tuple[str, ...] = ()  # every note, with whom it is about
    problem: InputError | None = None
    predictions: Predictions | None = None
    classes: tuple[str, ...] = ()
    cases: int = 0
    labelled: int = 0

    @property
    def parties(self) -> list[PartyReport]:
        return [party for file in self.files for party in file.parties]

    def result(self) -> Predictions:
        if self.problem:
            raise self.problem
        assert self.predictions is not None
        return self.predictions


def reading_of(place: str, source: Source) -> Reading:
    """The report on a deal that bbshare stored itself, where nothing has to be inferred."""
    predictions = source if isinstance(source, Predictions) else None
    scores = party_scores(predictions) if predictions else None
    accuracies = scores.accuracy.tolist() if scores else [None] * len(source.parties)
    scale = "probabilities" if predictions else "typed share"
    parties = tuple(
        PartyReport(name, name, source.cases, scale, source.cases, accuracy)
        for name, accuracy in zip(source.parties, accuracies, strict=True)
    )
    return Reading(
        (FileReport(place, place, "predictions", "saved by bbshare", source.cases, (), parties),),
        source.warnings,
        source.warnings,
        None,
        predictions,
        predictions.classes if predictions else (),
        source.cases,
        predictions.label_count if predictions else 0,
    )
