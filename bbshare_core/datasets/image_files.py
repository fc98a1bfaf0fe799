"""Readers for the file formats of the image data sets. Each returns (images, labels)."""

import gzip
import hashlib
import pickle
import tarfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from io import BytesIO
from math import prod
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from bbshare_core.arrays import Ints
from bbshare_core.errors import InputError

Bytes = NDArray[np.uint8]
Images = tuple[Bytes, Ints]

CIFAR_ARCHIVE = "cifar-10-python.tar.gz"
# MD5 sums of the Python edition. A pickle can run code, so only these files are unpickled.
CIFAR_PICKLES = {
    "data_batch_1": "c99cafc152244af753f735de768cd75f",
    "data_batch_2": "d4bba439e000b95fd0a9bffe97cbabec",
    "data_batch_3": "54ebc095f3ab1f0389bbae665268c751",
    "data_batch_4": "634d18415352ddfa80567beed471001a",
    "data_batch_5": "482c414d41f54cd18b22e5b47cb7c3cb",
    "test_batch": "40351d587109b95175f43aff81a1287e",
}


def read_idx(images: Path, labels: Path) -> Images:
    """Read MNIST's format, gzipped or not. The images are flattened to (rows, 784)."""
    pixels, numbers = _idx_array(images, (28, 28)), _idx_array(labels, ())
    with _reading(labels):
        return _checked(pixels.reshape(-1, 784), numbers)


def read_cifar_binary(path: Path) -> Images:
    """Read one batch of CIFAR-10's binary edition."""
    with _reading(path):
        records = np.frombuffer(path.read_bytes(), np.uint8).reshape(-1, 1 + 3072)
        return _checked(_colour(records[:, 1:]), records[:, 0])


def read_cifar_pickle(path: Path) -> Images:
    """Read one batch of CIFAR-10's Python edition, if its checksum matches."""
    with _reading(path):
        return _unpickled(_verified(path, CIFAR_PICKLES[path.name]))


def read_cifar_archive(path: Path, md5: str) -> list[Images]:
    """Read the six batches of CIFAR-10's Python edition without unpacking the archive."""
    with _reading(path), tarfile.open(fileobj=BytesIO(_verified(path, md5))) as archive:
        batches = {}
        for member in archive:
            name = member.name.rpartition("/")[2]
            if name in CIFAR_PICKLES and (file := archive.extractfile(member)):
                batches[name] = _unpickled(file.read())
        return [batches[name] for name in CIFAR_PICKLES]


def read_svhn(path: Path) -> Images:
    """Read a MATLAB file whose `X` is (height, width, channel, rows) and whose `y` has 10 for 0."""
    from scipy.io import loadmat
    from scipy.io.matlab import MatReadError

    with _reading(path, MatReadError, NotImplementedError):
        content = loadmat(path, variable_names=["X", "y"])
        images, labels = content["X"], content["y"].ravel()
        if images.shape[:-1] != (32, 32, 3) or images.dtype != np.uint8:
            raise ValueError("its images are not 32×32 colour bytes")
        return _checked(np.moveaxis(images, -1, 0), np.where(labels == 10, 0, labels))


def _idx_array(path: Path, item: Sequence[int]) -> Bytes:
    with _reading(path):
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            content = gzip.decompress(content)
        magic, rows, *shape = np.frombuffer(content, ">u4", 2 + len(item)).tolist()
        if magic != 0x801 + len(item) or shape != list(item):
            raise ValueError("its header is not that of this IDX file")
        return np.frombuffer(content, np.uint8, rows * prod(item), 8 + 4 * len(item))


def _verified(path: Path, md5: str) -> bytes:
    content = path.read_bytes()
    if hashlib.md5(content, usedforsecurity=False).hexdigest() != md5:
        raise ValueError(f"its MD5 checksum is not {md5}, so it was not unpickled")
    return content


def _unpickled(content: bytes) -> Images:
    batch = pickle.loads(content, encoding="latin1")
    return _checked(_colour(batch["data"]), np.array(batch["labels"]))


def _colour(planes: Bytes) -> Bytes:
    return planes.reshape(-1, 3, 32, 32).transpose(0, 2, 3, 1)


def _checked(images: Bytes, labels: NDArray[np.integer]) -> Images:
    if len(images) != len(labels) or not len(labels):
        raise ValueError(f"{len(labels):,} labels for {len(images):,} images")
    if labels.min() < 0 or labels.max() > 9:
        raise ValueError("a label is not from 0 to 9")
    return images, labels.astype(np.int64)


@contextmanager
def _reading(path: Path, *also: type[Exception]) -> Iterator[None]:
    faults: tuple[type[Exception], ...] = (OSError, EOFError, ValueError, LookupError, zlib.error)
    try:
        yield
    except faults + also as error:
        finding = getattr(error, "strerror", None) or error
        raise InputError(
            f"{path.name} in the data folder",
            f"it cannot be read ({finding}).",
            "Delete it to have it downloaded again, or put a good copy there.",
        ) from error
