"""The portable `.bbshare` file: a zip of deal.json and the files that it names by digest."""

import io
import os
import zipfile
from pathlib import Path
from typing import IO

from bbshare_core.deal.deal import Deal, reconciled
from bbshare_core.errors import InputError
from bbshare_core.storage.atomic import replacing
from bbshare_core.storage.deal_record import DealRecord, deal_of, record_of
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.npz import (
    MAX_UNPACKED_BYTES,
    open_zip,
    read_features,
    read_member,
    read_npz,
    write_features,
    write_npz,
)
from bbshare_core.storage.versioned import parse_document
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import MAX_CLASSES, Predictions

SUFFIX = ".bbshare"

_MAX_RECORD_BYTES = 20_000_000  # several times what the most parties and scenarios need
_MAX_TABLE_BYTES = 600_000_000  # the most features, or a simulation's table, with their ids


def save_deal(deal: Deal, path: str | Path) -> None:
    """Write `deal` with all its scenarios to one file. A failed write keeps the old file."""
    with replacing(Path(path)) as file:
        _write(deal, file)


def deal_bytes(deal: Deal) -> bytes:
    """Return the content of the deal's `.bbshare` file."""
    buffer = io.BytesIO()
    _write(deal, buffer)
    return buffer.getvalue()


def open_deal(path: str | Path) -> Deal:
    """Read a file that `save_deal` or the dashboard wrote."""
    path = Path(path)
    fix = "Give a .bbshare file. The command 'settle' can save one from files of predictions."
    if os.path.isdir(path):  # noqa: PTH112 (Path's own tests raise on long names)
        raise InputError(str(path), "it is a folder.", fix)
    if not os.path.isfile(path):  # noqa: PTH113
        raise InputError(str(path), "there is no such file.", "Check the path.")
    if path.suffix.lower() != ".bbshare" and not zipfile.is_zipfile(path):
        raise InputError(str(path), "it is not a deal file.", fix)
    return read_deal(path, str(path))


def read_deal(source: IO[bytes] | Path, place: str) -> Deal:
    """Read a `.bbshare` file, which errors refer to as `place`."""
    with open_zip(source, place, "a deal file") as archive:
        text = read_member(archive, "deal.json", _MAX_RECORD_BYTES, place)
        record = parse_document(DealRecord, text, place)

        def predictions(digest: str) -> Predictions:
            # For each case, the most classes of every party, and as much again for its id.
            records = [record, *(agreed.deal for agreed in record.agreed.values())]
            size = max(8 * MAX_CLASSES * (len(x.parties) + 1) * x.cases for x in records)
            most = min(_MAX_RECORD_BYTES + size, MAX_UNPACKED_BYTES)
            content = read_member(archive, f"{digest}.npz", most, place)
            return read_npz(io.BytesIO(content), place, most)

        def file(name: str) -> bytes:
            return read_member(archive, name, _MAX_TABLE_BYTES, place)

        def features(digest: str) -> Features:
            return read_features(io.BytesIO(file(f"{digest}.npz")), place)

        return deal_of(record, place, predictions, features, file)


def _write(deal: Deal, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("deal.json", record_of(reconciled(deal)).to_bytes())
        deals = deal.with_agreed()
        tables = {each.predictions.digest: each.predictions for each in deals if each.predictions}
        for digest, predictions in tables.items():
            with archive.open(f"{digest}.npz", "w", force_zip64=True) as member:
                write_npz(member, predictions)
        if deal.features:
            with archive.open(f"{deal.features.digest}.npz", "w", force_zip64=True) as member:
                write_features(member, deal.features)
        for content in {content for each in deals for content in each.simulation.values()}:
            archive.writestr(sha256(content), content)
