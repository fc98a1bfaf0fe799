"""The built-in data sets: what can be said of each without loading it."""

from dataclasses import dataclass

from bbshare_core.datasets.networks import Network

TABLE = "table"  # stands for the user's own table where a data set is named
DIGIT_NAMES = tuple("0123456789")
DIGITS_TEST_ROWS = 400

_GREY = Network((784,), 10)
_COLOUR = Network((32, 32, 3), 10, (120, 84), convolutional=True, rate=0.0001)


@dataclass(frozen=True)
class Entry:
    title: str
    summary: str
    network: Network
    rows: int  # that are divided between the parties and the shared cases
    cases: int = 5_000  # the default T
    classes: tuple[str, ...] = DIGIT_NAMES


CATALOGUE = {
    "digits": Entry(
        "Digits",
        "1,797 small pictures of digits. Included, and trained in seconds.",
        Network((64,), 10, epochs=60, batch=32),
        rows=1_797 - DIGITS_TEST_ROWS,
        cases=500,
    ),
    "mnist": Entry("MNIST", "70,000 handwritten digits, as in the paper.", _GREY, 60_000),
    "fashion-mnist": Entry(
        "Fashion-MNIST",
        "70,000 pictures of clothes: the size of MNIST, but harder.",
        _GREY,
        60_000,
        classes=(
            "T-shirt", "trouser", "pullover", "dress", "coat",
            "sandal", "shirt", "sneaker", "bag", "ankle boot",
        ),
    ),
    "cifar10": Entry(
        "CIFAR-10",
        "60,000 colour photographs. Takes minutes without a GPU.",
        _COLOUR,
        50_000,
        classes=(
            "airplane", "automobile", "bird", "cat", "deer",
            "dog", "frog", "horse", "ship", "truck",
        ),
    ),
    "svhn": Entry(
        "SVHN", "99,289 house numbers in colour. Takes minutes without a GPU.", _COLOUR, 73_257
    ),
}  # fmt: skip
