"""Known predictions, and helpers that write them as files and read them back."""

import io
import re
import zipfile
from dataclasses import dataclass

import numpy as np
import pandas as pd

from bbshare_core.cli.output import error_text
from bbshare_core.importing.corrections import Corrections
from bbshare_core.importing.files.containers import find_in_upload
from bbshare_core.importing.files.sorting import classify_files
from bbshare_core.importing.pipeline import read_files

PARTIES = ("ann", "bob", "cyd")


@dataclass(frozen=True)
class Party:
    p: np.ndarray  # (cases, classes), in thousandths
    y: np.ndarray
    classes: tuple[str, ...]

    @property
    def ids(self):
        return [f"c{number:03}" for number in range(len(self.y))]

    @property
    def truth(self):
        return [self.classes[label] for label in self.y]

    @property
    def top(self):
        return [self.classes[best] for best in self.p.argmax(axis=1)]

    def columns(self, pattern="{}"):
        return {pattern.format(name): self.p[:, i] for i, name in enumerate(self.classes)}

    def frame(self):
        return pd.DataFrame({"id": self.ids, "label": self.truth, **self.columns()})


def parties(classes=("bird", "cat", "dog"), cases=40, seed=0):
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.arange(cases) % len(classes))
    made = {}
    for name in PARTIES:
        weights = np.exp(2 * np.eye(len(classes))[y] + rng.normal(size=(cases, len(classes))))
        p = np.floor(990 * weights / weights.sum(axis=1, keepdims=True)) + 1
        p[np.arange(cases), p.argmax(axis=1)] += 1000 - p.sum(axis=1)
        made[name] = Party(p / 1000, y, tuple(classes))
    return made


THREE = parties()
BINARY = parties(("no", "yes"))
DIGITS = parties(("0", "1", "2"))
BITS = parties(("0", "1"))


def csv(columns, **options):
    return pd.DataFrame(columns).to_csv(**{"index": False, **options})


def saved(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def npy(array):
    return saved(lambda file: np.save(file, array))


def npz(**arrays):
    return saved(lambda file: np.savez(file, **arrays))


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    def write(file):
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)

    return saved(write)


def each(made, write, suffix="csv"):
    return {f"{name}.{suffix}": write(party) for name, party in made.items()}


def clean(made=THREE):
    return each(made, lambda party: csv(party.frame()))


def write_all(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(as_bytes(content))
    return folder


def reading(files, /, **corrections):
    found = [f for name, content in files.items() for f in find_in_upload(name, as_bytes(content))]
    kept, skipped = classify_files(found)
    return read_files(kept, Corrections(**corrections), skipped)


def read(files, /, **corrections):
    return reading(files, **corrections).result()


def refusal(files, /, **corrections):
    """Return the refusal as a terminal shows it. The message that pages show must have no flags."""
    problem = reading(files, **corrections).problem
    assert problem is not None, "the files were accepted"
    assert not re.search(r"--[a-z]|NAME=|=PATH", str(problem))
    return error_text(problem)


def warnings_text(predictions):
    return " ".join(predictions.warnings)


def assert_same(predictions, made, *, labelled=True, hard=False, tolerance=1e-9):
    """Compare the parties' probabilities and labels, matching the classes by name."""
    first = made["ann"]
    assert sorted(predictions.parties) == sorted(made)
    assert sorted(map(str.lower, predictions.classes)) == sorted(map(str.lower, first.classes))
    order = [[c.lower() for c in predictions.classes].index(c.lower()) for c in first.classes]
    for name, party in made.items():
        wanted = np.eye(len(order))[party.p.argmax(axis=1)] if hard else party.p
        found = predictions.probabilities[predictions.parties.index(name)][:, order]
        np.testing.assert_allclose(found, wanted, atol=tolerance, rtol=0)
    labels = np.array(order)[first.y] if labelled else np.full(len(first.y), -1)
    np.testing.assert_array_equal(predictions.labels, labels)
