"""Where the image data sets are kept, and how they are downloaded on first use."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from bbshare_core import paths
from bbshare_core.datasets.image_files import CIFAR_ARCHIVE
from bbshare_core.errors import InputError
from bbshare_core.progress import Progress
from bbshare_core.storage.allowance import is_shared

IDX_FILES = (
    "train-images-idx3-ubyte.gz",
    "train-labels-idx1-ubyte.gz",
    "t10k-images-idx3-ubyte.gz",
    "t10k-labels-idx1-ubyte.gz",
)


@dataclass(frozen=True)
class DownloadSource:
    address: str
    files: Mapping[str, str]  # name: MD5


def _idx(*sums: str) -> dict[str, str]:
    return dict(zip(IDX_FILES, sums, strict=True))


SOURCES = {
    "mnist": DownloadSource(
        "https://ossci-datasets.s3.amazonaws.com/mnist/",
        _idx(
            "f68b3c2dcbeaaa9fbdd348bbdeb94873",
            "d53e105ee54ea40749a09fcbcd1e9432",
            "9fb629c4189551a2d022fa330f9573f3",
            "ec29112dd5afa0611ce80d1b7f02629c",
        ),
    ),
    "fashion-mnist": DownloadSource(
        "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com/",
        _idx(
            "8d4fb7e6c68d591d4c3dfef9ec88bf0d",
            "25c81989df183df01b3e8a0aad5dffbe",
            "bef4ecab320f06d8554ea6380940ec79",
            "bb300cfdad3c16e7a12a480ee83cd310",
        ),
    ),
    "cifar10": DownloadSource(
        "https://www.cs.toronto.edu/~kriz/", {CIFAR_ARCHIVE: "c58f30108f718f92721af3b95e74349a"}
    ),
    "svhn": DownloadSource(
        "http://ufldl.stanford.edu/housenumbers/",
        {
            "train_32x32.mat": "e26dedcc434d2e4c54c9b2d4a06d8373",
            "test_32x32.mat": "eb5a983be6a315427106f1b164d9cef3",
        },
    ),
}


def data_folder(name: str) -> Path:
    """Return the folder that holds the files of the data set `name`."""
    chosen = os.environ.get("BBSHARE_DATA_DIR")
    return (Path(chosen).expanduser().resolve() if chosen else paths.home() / "data") / name


def download(name: str, missing: list[str], progress: Progress) -> None:
    """Fetch a data set's `missing` files. Each is kept only if its checksum matches."""
    source = SOURCES[name]
    if missing and os.environ.get("BBSHARE_OFFLINE") == "1":
        raise _unavailable(name, missing, "BBSHARE_OFFLINE forbids a download")
    for position, file in enumerate(missing):
        from bbshare_core.datasets.fetching import FetchError, fetch

        try:
            fetch(source.address + file, source.files[file], data_folder(name) / file, progress)
        except FetchError as error:
            cause = f"the download failed: {error}"
            raise _unavailable(name, missing[position:], cause) from error


def _unavailable(name: str, files: list[str], cause: str) -> InputError:
    folder = f"the server's BBSHARE_DATA_DIR/{name}" if is_shared() else data_folder(name)
    return InputError(
        f"data set '{name}'",
        f"it is not on this machine, and {cause}.",
        f"Get {', '.join(files)} from {SOURCES[name].address} and put "
        f"{'it' if len(files) == 1 else 'them'} in {folder}. BBSHARE_DATA_DIR moves that folder.",
    )
