"""What else a table's columns could be, for when their inferred roles led to a refusal."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import permutations

import numpy as np

from bbshare_core.errors import listing
from bbshare_core.importing.columns.pool import unique_key
from bbshare_core.importing.columns.reshaping import are_flags
from bbshare_core.importing.columns.scores import answered_rows, in_unit_range
from bbshare_core.importing.proposals import Proposal, propose
from bbshare_core.tables.table import RawColumn, RawTable
from bbshare_core.tables.vocabulary import meaning, words
from bbshare_core.valuation.predictions import MAX_PARTIES

_MOST_COLUMNS = 8  # of words or whole numbers, that are tried in each role


def other_roles(table: RawTable, roles: Mapping[str, str], *, predicts: bool) -> Iterator[Proposal]:
    """Yield likely readings of a table. `roles` are those that were inferred, by column."""
    single = [c for c in table.columns if not c.vector and meaning(c.header) != "metadata"]
    scores = [column for column in single if column.is_fractional]
    names = [c for c in single if not c.is_fractional and not c.is_empty and c.distinct > 1]
    free = [c for c in names if roles.get(c.name, "ignore") in ("id", "ignore")][:_MOST_COLUMNS]
    classes = [c for c in names if 2 * c.distinct <= max(4, len(c.cells))][:_MOST_COLUMNS]
    if len(key := unique_key(sorted(free, key=lambda column: -column.distinct))) > 1:
        yield propose(key_title(key), columns={column.name: "id" for column in key})
    if predicts:
        yield from _long_table(free)
        yield from _without_one_column(
            [c for c in single if c in scores or roles.get(c.name) == "class"]
        )
        yield from _one_score(scores)
        yield from _one_model_per_column(scores, classes)
        yield from _one_voter_per_column(classes if not scores else [], roles)
    yield from _predicted_label(scores, classes, roles, predicts)
    for column in names if predicts and scores else ():
        if roles.get(column.name) == "label" and meaning(column.header) is None:
            title = "Leave out the column that only its values made the true label"
            yield propose(title, columns={column.name: "ignore"})


def key_title(key: Sequence[RawColumn]) -> str:
    """Return the title of the proposal to identify the cases by these columns."""
    return f"Match the cases by {listing(column.name for column in key)}"


def _long_table(free: Sequence[RawColumn]) -> Iterator[Proposal]:
    for case, party in permutations(free, 2):
        if party.distinct <= min(case.distinct, MAX_PARTIES) and len(unique_key([case, party])) > 1:
            title = f"Read each value of '{party.name}' as a party"
            yield propose(title, columns={case.name: "id", party.name: "party"})
            return


def _adds_up(scores: Sequence[RawColumn]) -> bool:
    rows = answered_rows(scores)
    sums = sum(np.nan_to_num(column.numbers[rows]).clip(-1e9, 1e9) for column in scores)
    return bool(np.quantile(np.abs(sums - 1), 0.8) < 0.011)


def _without_one_column(scores: Sequence[RawColumn]) -> Iterator[Proposal]:
    for odd in scores if 2 < len(scores) < 50 and not _adds_up(scores) else ():
        if _adds_up([column for column in scores if column is not odd]):
            title = "Leave out the column without which the others sum to 1"
            yield propose(title, columns={odd.name: "ignore"})


def _one_score(scores: Sequence[RawColumn]) -> Iterator[Proposal]:
    """Yield the reading of `risk, risk_low, risk_high` as one score, and remarks on it."""
    main = min(scores, key=lambda column: len(column.header), default=None)
    if main and main.header and len(scores) > 1:
        others = [column for column in scores if column is not main]
        if all(set(words(main.header)) < set(words(column.header)) for column in others):
            ignored = {column.name: "ignore" for column in others}
            yield propose(f"Use only '{main.name}'", columns=ignored)


def _voters(classes: Sequence[RawColumn]) -> list[RawColumn]:
    """Return the columns whose every value is in another of the columns too."""
    known = Counter(name for column in classes for name in column.values.present)
    return [c for c in classes if all(known[name] > 1 for name in c.values.present)]


def _one_voter_per_column(
    classes: Sequence[RawColumn], roles: Mapping[str, str]
) -> Iterator[Proposal]:
    """Yield the readings of several columns of the same classes as the parties' hard labels."""
    alike = _voters(classes)
    if len(alike) < 3 or "label" in roles.values():
        return
    title = "Read each column of classes as a party"
    votes = {column.name: "prediction" for column in alike}
    for target in (alike[0], alike[-1]):
        columns = votes | {target.name: "label"}
        yield propose(f"{title}, with '{target.name}' as the true label", columns=columns)
    yield propose(f"{title}, with no true label", columns=votes)


def _one_model_per_column(
    scores: Sequence[RawColumn], classes: Sequence[RawColumn]
) -> Iterator[Proposal]:
    scores = list(filter(in_unit_range, scores))
    if not 1 < len(scores) <= MAX_PARTIES or _adds_up(scores):
        return
    title = "Read each column of scores as a party with two classes"
    models = {column.name: "prediction" for column in scores}
    targets = [column for column in classes if len(column.values.present) == 2]
    for target in targets[:3]:
        columns = models | {target.name: "label"}
        yield propose(f"{title}, with '{target.name}' as the true label", columns=columns)
    if len(targets) > 1 and are_flags(targets):
        columns = models | {c.name: "prediction" for c in targets} | {targets[0].name: "label"}
        title = f"Read every column but '{targets[0].name}', the true label, as a party"
        yield propose(title, columns=columns)
    elif not targets:
        yield propose(title, columns=models)


def _predicted_label(
    scores: Sequence[RawColumn],
    classes: Sequence[RawColumn],
    roles: Mapping[str, str],
    predicts: bool,
) -> Iterator[Proposal]:
    """Yield the reading of a column of classes as the party's own choice, not as the truth."""
    if not classes or len(scores) > 1 or "prediction" in roles.values():
        return
    classes = [
        column for column in classes if roles.get(column.name) not in ("id", "party")
    ] or classes
    column = min(classes[::-1], key=lambda c: (roles.get(c.name) != "label", c.is_numeric))
    chosen = {column.name: "prediction"}
    if not scores and predicts and len(_voters(classes)) < 3:
        yield propose("Read the column of classes as the party's predictions", columns=chosen)
    elif scores and (scores[0].numbers >= 0.99 / column.distinct).all():
        title = "Read the columns as a predicted label and the confidence in it"
        yield propose(title, columns=chosen | {scores[0].name: "confidence"})
