import gzip
import hashlib
import json
import pickle
import shutil
import tarfile
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import numpy as np
import pytest
from scipy.io import savemat

from bbshare_core.datasets.built_in import load_built_in, missing_files
from bbshare_core.datasets.download import IDX_FILES, SOURCES, DownloadSource
from bbshare_core.datasets.image_files import CIFAR_ARCHIVE, CIFAR_PICKLES
from bbshare_core.errors import InputError
from bbshare_core.jobs.progress import CancelledError
from bbshare_core.paths import SAMPLE_DATA

RANDOM = np.random.default_rng(0)
GREY = RANDOM.integers(0, 256, (300, 28, 28), np.uint8)
COLOUR = RANDOM.integers(0, 256, (12, 32, 32, 3), np.uint8)
LABELS = np.arange(300) % 10


def md5(path):
    return hashlib.md5(path.read_bytes()).hexdigest()


def write_idx(folder, *, zipped=True):
    folder.mkdir(parents=True)
    arrays = GREY[:290], LABELS[:290], GREY[290:], LABELS[290:]
    for name, array in zip(IDX_FILES, arrays, strict=True):
        header = np.array([0x800 + array.ndim, *array.shape], ">u4").tobytes()
        content = header + array.astype(np.uint8).tobytes()
        path = folder / (name if zipped else name.removesuffix(".gz"))
        path.write_bytes(gzip.compress(content) if zipped else content)


def write_cifar(folder, *, binary):
    folder.mkdir(parents=True)
    for number, name in enumerate(CIFAR_PICKLES):
        rows = slice(2 * number, 2 * number + 2)
        planes, labels = COLOUR[rows].transpose(0, 3, 1, 2).reshape(2, -1), LABELS[rows]
        if binary:
            (folder / f"{name}.bin").write_bytes(np.c_[labels, planes].astype(np.uint8).tobytes())
        else:
            (folder / name).write_bytes(
                pickle.dumps({"data": planes, "labels": labels.tolist()}, 2)
            )


def assert_is_colour(dataset):
    assert np.array_equal(dataset.inputs, COLOUR)
    assert np.array_equal(dataset.labels, LABELS[:12])
    assert dataset.test_rows == 2


def test_the_digits_are_those_that_the_sample_was_made_with():
    digits = load_built_in("digits")
    manifest = json.loads((SAMPLE_DATA / "digits" / "simulation.json").read_bytes())
    assert digits.inputs.shape == (1797, 64)
    assert digits.digest == manifest["data"]


@pytest.mark.parametrize("zipped", [True, False])
def test_idx(data, zipped):
    write_idx(data / "fashion-mnist", zipped=zipped)
    dataset = load_built_in("fashion-mnist")
    assert np.array_equal(dataset.inputs, GREY.reshape(-1, 784))
    assert np.array_equal(dataset.labels, LABELS)
    assert dataset.test_rows == 10


@pytest.mark.parametrize("damage", [lambda b: b[:-9], lambda b: b"", lambda b: b"<html>" * 99])
@pytest.mark.parametrize("zipped", [True, False])
def test_the_error_names_a_damaged_file(data, damage, zipped):
    write_idx(data / "mnist", zipped=zipped)
    path = next((data / "mnist").glob("t10k-images*"))
    path.write_bytes(damage(path.read_bytes()))
    with pytest.raises(InputError, match=r"t10k-images.*cannot be read"):
        load_built_in("mnist")


def test_cifar_binary_edition(data):
    write_cifar(data / "cifar10" / "cifar-10-batches-bin", binary=True)
    assert_is_colour(load_built_in("cifar10"))


@pytest.mark.parametrize("packed", [True, False])
def test_cifar_is_unpickled_only_after_its_checksum_matches(data, monkeypatch, packed):
    folder = data / "cifar10" / "cifar-10-batches-py"
    write_cifar(folder, binary=False)
    sums = CIFAR_PICKLES
    if packed:
        with tarfile.open(folder.with_name(CIFAR_ARCHIVE), "w:gz") as archive:
            archive.add(folder, folder.name)
        shutil.rmtree(folder)
        folder, sums = folder.parent, SOURCES["cifar10"].files
    with monkeypatch.context() as patch:
        patch.setattr(pickle, "loads", lambda *_, **__: pytest.fail("it was unpickled"))
        with pytest.raises(InputError, match="checksum"):
            load_built_in("cifar10")
    for name in sums:
        monkeypatch.setitem(sums, name, md5(folder / name))
    assert_is_colour(load_built_in("cifar10"))


def test_svhn_stores_the_digit_zero_as_ten(data):
    (data / "svhn").mkdir(parents=True)
    for name, rows in (("train", slice(10)), ("test", slice(10, 12))):
        labels = np.where(LABELS[rows] == 0, 10, LABELS[rows])[:, None]
        content = {"X": np.moveaxis(COLOUR[rows], 0, -1), "y": labels}
        savemat(data / "svhn" / f"{name}_32x32.mat", content)
    assert_is_colour(load_built_in("svhn"))
    (data / "svhn" / "test_32x32.mat").write_bytes(b"not MATLAB")
    with pytest.raises(InputError, match=r"test_32x32\.mat"):
        load_built_in("svhn")


def test_the_offline_error_says_which_files_go_where(data, monkeypatch):
    write_idx(data / "mnist")
    (data / "mnist" / IDX_FILES[1]).unlink()
    with pytest.raises(InputError) as refusal:
        load_built_in("mnist")
    assert f"Get {IDX_FILES[1]} from {SOURCES['mnist'].address}" in refusal.value.fix
    assert str(data / "mnist") in refusal.value.fix
    monkeypatch.setenv("BBSHARE_SHARED", "1")
    with pytest.raises(InputError) as refusal:
        load_built_in("mnist")
    assert str(data) not in str(refusal.value)


@pytest.fixture
def host(data, tmp_path, monkeypatch):
    """A loopback server that stands in for MNIST's."""
    folder = tmp_path / "host"
    write_idx(folder)
    server = ThreadingHTTPServer(
        ("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=folder)
    )
    Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    sums = {name: md5(folder / name) for name in IDX_FILES}
    monkeypatch.setitem(
        SOURCES, "mnist", DownloadSource(f"http://127.0.0.1:{server.server_port}/", sums)
    )
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BBSHARE_OFFLINE")
    yield folder
    server.shutdown()
    server.server_close()


def test_it_downloads_once_with_progress(host):
    seen = []
    assert np.array_equal(load_built_in("mnist", lambda *now: seen.append(now)).labels, LABELS)
    fractions = [fraction for fraction, step in seen if IDX_FILES[0] in step]
    assert 0 < fractions[0] < fractions[-1] == 1
    shutil.rmtree(host)
    assert load_built_in("mnist").test_rows == 10


def test_a_wrong_checksum_leaves_no_file(host, data):
    (host / IDX_FILES[0]).write_bytes(b"something else")
    with pytest.raises(InputError, match="did not match its checksum"):
        load_built_in("mnist")
    assert not list((data / "mnist").iterdir())


def test_a_cancelled_download_leaves_no_file(host, data):
    def cancel(*_):
        raise CancelledError

    with pytest.raises(CancelledError):
        load_built_in("mnist", cancel)
    assert not list((data / "mnist").iterdir())


def test_files_downloaded_before_a_failure_are_kept(host):
    (host / IDX_FILES[2]).unlink()
    with pytest.raises(InputError, match=f"download failed.*Get {IDX_FILES[2]}, {IDX_FILES[3]} "):
        load_built_in("mnist")
    assert missing_files("mnist") == list(IDX_FILES[2:])
