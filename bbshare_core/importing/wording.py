"""Sentences about a reading that the command line and the Parties page share."""

from bbshare_core.errors import counted, listing
from bbshare_core.importing.report import FileReport, Reading
from bbshare_core.valuation.predictions import coverage_text


def summary(reading: Reading) -> str:
    """Return one sentence on the parties, cases, labels and classes of a successful reading."""
    count = len(set(reading.deal_names.values()))
    labelled = {0: "none", reading.cases: "all"}.get(reading.labelled, f"{reading.labelled:,}")
    text = f"{count} parties" if count > 1 else "One party"
    text += f" on {counted(reading.cases, 'case')} ({labelled} labelled)"
    if reading.classes:
        text += f", in {len(reading.classes):,} classes: {listing(reading.classes)}"
    return f"{text}."


def class_mapping(file: FileReport, most: int = 12) -> str:
    """Return a list in words of up to `most` of a file's output columns, and what each is for."""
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


def preview(reading: Reading, most: int = 6) -> str:
    """Return the summary of a reading, with the parties' gaps and accuracies if there are any."""
    parties, text = reading.parties, summary(reading)
    gaps = [
        f"{p.name} {coverage_text(p.coverage)}" for p in parties if p.coverage and p.coverage < 1
    ]
    scores = [f"{p.name} {p.accuracy:.0%}" for p in parties if p.accuracy is not None]
    for title, parts in (("Coverage", gaps), ("Accuracy", scores)):
        more = f" and {len(parts) - most} more" if len(parts) > most else ""
        text += f" {title}: {', '.join(parts[:most])}{more}." if parts else ""
    return text
