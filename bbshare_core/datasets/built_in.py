"""Load a built-in data set from whichever edition of its files is in the data folder."""

from pathlib import Path

import numpy as np

from bbshare_core.datasets import image_files
from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.download import IDX_FILES, SOURCES, data_folder, download
from bbshare_core.datasets.image_files import CIFAR_ARCHIVE, CIFAR_PICKLES, Images
from bbshare_core.progress import Progress, ignore_progress


def load_built_in(name: str, progress: Progress = ignore_progress) -> Dataset:
    """Return the data set called `name` in `CATALOGUE`, downloading it first if necessary."""
    classes = CATALOGUE[name].classes
    if name == "digits":
        from sklearn.datasets import load_digits

        pixels, digits = load_digits(return_X_y=True)
        return Dataset(pixels.astype(np.uint8), digits.astype(np.int64), classes, scale=1 / 16)
    download(name, missing_files(name), progress)
    parts = _parts(name)
    inputs = np.ascontiguousarray(np.concatenate([images for images, _ in parts]))
    scale, shift = (2 / 255, -1.0) if inputs.ndim == 4 else (1 / 255, 0.0)
    labels = np.concatenate([labels for _, labels in parts])
    return Dataset(inputs, labels, classes, scale, shift, test_rows=len(parts[-1][1]))


def missing_files(name: str) -> list[str]:
    """Return the files that must be downloaded before this data set can be used."""
    folder = data_folder(name)
    if name not in SOURCES or (name == "cifar10" and _cifar_batches(folder)):
        return []
    return [file for file in SOURCES[name].files if not _zipped_or_not(folder / file).is_file()]


def _parts(name: str) -> list[Images]:
    """Return the training rows in one or more parts, followed by the test rows."""
    folder = data_folder(name)
    if name == "svhn":
        return [image_files.read_svhn(folder / file) for file in SOURCES[name].files]
    if name != "cifar10":
        files = [_zipped_or_not(folder / file) for file in IDX_FILES]
        return [image_files.read_idx(*files[:2]), image_files.read_idx(*files[2:])]
    if batches := _cifar_batches(folder):
        read = image_files.read_cifar_binary if batches[0].suffix else image_files.read_cifar_pickle
        return [read(path) for path in batches]
    md5 = SOURCES[name].files[CIFAR_ARCHIVE]
    return image_files.read_cifar_archive(folder / CIFAR_ARCHIVE, md5)


def _zipped_or_not(path: Path) -> Path:
    unzipped = path.with_suffix("")
    return unzipped if path.name in IDX_FILES and unzipped.is_file() else path


def _cifar_batches(folder: Path) -> list[Path]:
    """Return the six files of an unpacked edition, in its own folder or loose, if all exist."""
    for edition, suffix in (("cifar-10-batches-bin", ".bin"), ("cifar-10-batches-py", "")):
        for place in (folder / edition, folder):
            batches = [place / f"{batch}{suffix}" for batch in CIFAR_PICKLES]
            if all(path.is_file() for path in batches):
                return batches
    return []
