"""The portable `.bbshare` file: a zip of deal.json and the files that it names by digest."""

import io
import zipfile
from pathlib import Path
from typing import IO

from bbshare_core.deal.deal import Deal, reconciled
from bbshare_core.errors import InputError
from bbshare_core.storage.atomic import replacing
from bbshare_core.storage.deal_record import DealRecord, deal_of, record_of
from bbshare_core.storage.file_store import sha256
from bbshare_core.storage.npz import open_zip, read_features, read_npz, write_features, write_npz
from bbshare_core.storage.versioned import parse_document
from bbshare_core.valuation.features import Features
from bbshare_core.valuation.predictions import Predictions

SUFFIX = ".bbshare"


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
    if not path.is_file():
        raise InputError(str(path), "there is no such file.", "Check the path.")
    return read_deal(path, str(path))


def read_deal(file: IO[bytes] | Path, place: str) -> Deal:
    """Read a `.bbshare` file, which errors refer to as `place`."""
    with open_zip(file, place, "a deal file") as archive:

        def predictions(digest: str) -> Predictions:
            return read_npz(io.BytesIO(archive.read(f"{digest}.npz")), place)

        def features(digest: str) -> Features:
            return read_features(io.BytesIO(archive.read(f"{digest}.npz")), place)

        record = parse_document(DealRecord, archive.read("deal.json"), place)
        return deal_of(record, place, predictions, features, archive.read)


def _write(deal: Deal, file: IO[bytes]) -> None:
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("deal.json", record_of(reconciled(deal)).to_bytes())
        if deal.predictions:
            with archive.open(f"{deal.predictions.digest}.npz", "w", force_zip64=True) as member:
                write_npz(member, deal.predictions)
        if deal.features:
            with archive.open(f"{deal.features.digest}.npz", "w", force_zip64=True) as member:
                write_features(member, deal.features)
        for content in set(deal.simulation.values()):
            archive.writestr(sha256(content), content)
