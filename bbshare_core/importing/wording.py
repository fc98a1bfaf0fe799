"""The report in words, the same on the command line and on the Parties page."""

from collections.abc import Iterator

from bbshare_core.errors import listing
from bbshare_core.importing.report import FileReport, PartyReport, Reading


def summary(reading: Reading) -> str:
    count = len(reading.parties)
    labelled = {0: "none", reading.cases: "all"}.get(reading.labelled, f"{reading.labelled:,}")
    text = f"{count} parties" if count > 1 else "One party"
    text += f" on {reading.cases:,} cases ({labelled} labelled)"
    if reading.classes:
        text += f", in {len(reading.classes):,} classes: {listing(reading.classes)}"
    return f"{text}."


def facts(file: FileReport) -> Iterator[tuple[str, str]]:
    """(heading, text) for each thing that was understood of the file."""
    if file.form:
        yield "format", f"{file.form}, {file.rows:,} rows"
    for party in file.parties:
        accuracy = "" if party.accuracy is None else f"; accuracy {party.accuracy:.2%}"
        yield "party", f"{party.name}: {party.scale}; {matched(party)}{accuracy}"
    if file.holds != "predictions":
        yield "holds", "true labels" if file.holds == "labels" else "the names of the classes"
    if any(column.role != "ignore" for column in file.columns):
        yield "id", file.column_for("id") or "none"
        yield "label", file.column_for("label") or "none"
    if mapping := class_mapping(file):
        yield "classes", mapping


def matched(party: PartyReport) -> str:
    if party.cases is None:
        return f"{party.rows:,} cases"
    return f"{party.cases:,} of {party.rows:,} cases matched"


def class_mapping(file: FileReport, most: int = 12) -> str:
    pairs = []
    for column in file.columns:
        if column.role == "class":
            same = column.class_name in (None, column.name)
            pairs.append(column.name if same else f"{column.name} → {column.class_name}")
        elif column.role == "prediction":
            pairs.append(f"{column.name} (the predicted label)")
        elif column.role == "confidence":
            pairs.append(f"{column.name} (its confidence)")
    more = f" and {len(pairs) - most:,} more" if len(pairs) > most else ""
    return ", ".join(pairs[:most]) + more
