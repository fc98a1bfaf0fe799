"""The built-in data sets, as far as they can be described without loading them."""

from dataclasses import dataclass

from bbshare_core.datasets.networks import Network

TABLE = "table"  # the data set name that stands for a user's own table
DIGIT_NAMES = tuple("0123456789")
DIGITS_TEST_ROWS = 400

_GREY = Network((784,), 10)
_COLOUR = Network((32, 32, 3), 10, (120, 84), convolutional=True, rate=0.0001)


@dataclass(frozen=True)
class DatasetInfo:
    """A built-in data set's description and defaults."""

    title: str
    summary: str
    network: Network
    rows: int  # how many are divided between the parties and the shared cases
    cases: int = 5_000  # the default number of shared cases, T
    classes: tuple[str, ...] = DIGIT_NAMES


CATALOGUE = {
    "digits": DatasetInfo(
        "Digits",
        "1,797 small pictures of digits. Included, and trained in seconds.",
        Network((64,), 10, epochs=60, batch=32),
        rows=1_797 - DIGITS_TEST_ROWS,
        cases=500,
    ),
    "mnist": DatasetInfo("MNIST", "70,000 handwritten digits, as in the paper.", _GREY, 60_000),
    "fashion-mnist": DatasetInfo(
        "Fashion-MNIST",
        "70,000 pictures of clothes: the size of MNIST, but harder.",
        _GREY,
        60_000,
        classes=(
            "T-shirt", "trouser", "pullover", "dress", "coat",
            "sandal", "shirt", "sneaker", "bag", "ankle boot",
        ),
    ),
    "cifar10": DatasetInfo(
        "CIFAR-10",
        "60,000 colour photographs. Takes minutes without a GPU.",
        _COLOUR,
        50_000,
        classes=(
            "airplane", "automobile", "bird", "cat", "deer",
            "dog", "frog", "horse", "ship", "truck",
        ),
    ),
    "svhn": DatasetInfo(
        "SVHN", "99,289 house numbers in colour. Takes minutes without a GPU.", _COLOUR, 73_257
    ),
}  # fmt: skip
