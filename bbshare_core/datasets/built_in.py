"""Loading a built-in data set from whichever edition of it is at hand."""

from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from bbshare_core.arrays import Ints
from bbshare_core.datasets import image_files
from bbshare_core.datasets.catalogue import CATALOGUE
from bbshare_core.datasets.dataset import Dataset
from bbshare_core.datasets.download import IDX_FILES, SOURCES, Watch, data_folder, download
from bbshare_core.datasets.image_files import CIFAR_ARCHIVE, CIFAR_PICKLES, Images


def load_built_in(name: str, watch: Watch = lambda stage, fraction: None) -> Dataset:
    classes = CATALOGUE[name].classes
    if name == "digits":
        rows = _digit_rows()
        return Dataset(rows[:, :-1].astype(np.uint8), rows[:, -1], classes, scale=1 / 16)
    download(name, missing_files(name), watch)
    parts = _parts(name)
    inputs = np.ascontiguousarray(np.concatenate([images for images, _ in parts]))
    scale, shift = (2 / 255, -1.0) if inputs.ndim == 4 else (1 / 255, 0.0)
    labels = np.concatenate([labels for _, labels in parts])
    return Dataset(inputs, labels, classes, scale, shift, test_rows=len(parts[-1][1]))


def missing_files(name: str) -> list[str]:
    """What would have to be downloaded before this data set can be used."""
    folder = data_folder(name)
    if name not in SOURCES or (name == "cifar10" and _cifar_batches(folder)):
        return []
    return [file for file in SOURCES[name].files if not _zipped_or_not(folder / file).is_file()]


def _digit_rows() -> Ints:
    """Pixels, then the label. Importing scikit-learn takes longer than training on them."""
    package = find_spec("sklearn")
    if package and package.origin:
        with suppress(OSError):
            path = Path(package.origin).with_name("datasets") / "data" / "digits.csv.gz"
            return np.loadtxt(path, np.float64, delimiter=",").astype(np.int64)
    from sklearn.datasets import load_digits

    return np.column_stack(load_digits(return_X_y=True)).astype(np.int64)


def _parts(name: str) -> list[Images]:
    """The training rows in one or more parts, then the test rows."""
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
    """The six files of an unpacked edition, in its own folder or loose; none without one."""
    for edition, suffix in (("cifar-10-batches-bin", ".bin"), ("cifar-10-batches-py", "")):
        for place in (folder / edition, folder):
            batches = [place / f"{batch}{suffix}" for batch in CIFAR_PICKLES]
            if all(path.is_file() for path in batches):
                return batches
    return []
