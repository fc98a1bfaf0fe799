"""The paper's networks and training settings (its Appendix D), described without building them."""

from dataclasses import dataclass
from itertools import pairwise
from math import ceil, prod

FILTERS = (6, 16)  # of the two convolutions, each followed by 2×2 max-pooling
KERNEL = 5
# The hidden layers of the paper's heterogeneous models, given to the parties in turn.
MIXED_HIDDEN = ((), (1024,), (512, 256), (1024, 256), (1024, 512, 256))

_STEP_OVERHEAD = 2_000_000  # the fixed cost of a training step, in multiply-adds
_CONVOLUTION_PENALTY = 2  # convolutions with so few filters use a processor inefficiently


@dataclass(frozen=True)
class Network:
    """A ReLU network, and the settings with which Adam trains it.

    Its `repr` is part of every task's key. Renaming the class or a field would make the saved
    models of unfinished runs unusable.
    """

    inputs: tuple[int, ...]  # (features,), or (height, width, channels) of a colour image
    classes: int
    hidden: tuple[int, ...] = (128,)
    convolutional: bool = False
    rate: float = 0.001
    epochs: int = 20
    batch: int = 128

    @property
    def shapes(self) -> list[tuple[int, ...]]:
        """The shape of each layer's weights: (filters, channels, 5, 5) or (inputs, outputs)."""
        convolutions: list[tuple[int, ...]] = []
        features = prod(self.inputs)
        if self.convolutional:
            channels = pairwise((self.inputs[2], *FILTERS))
            convolutions = [(out, into, KERNEL, KERNEL) for into, out in channels]
            features = FILTERS[-1] * (self._sides[-1] // 2) ** 2
        return [*convolutions, *pairwise((features, *self.hidden, self.classes))]

    @property
    def weights(self) -> int:
        """The number of parameters, biases included."""
        return sum(prod(shape) + outputs_of(shape) for shape in self.shapes)

    @property
    def vc_dim(self) -> float:
        """The paper's estimate of the VC dimension: c · weights · layers, with c = 1."""
        return float(self.weights * len(self.shapes))

    @property
    def step_cost(self) -> float:
        """The approximate multiply-adds of one batch's forward pass. Progress is measured in it."""
        uses = [_CONVOLUTION_PENALTY * side**2 for side in self._sides]
        uses += [1] * (len(self.shapes) - len(uses))
        products = sum(prod(shape) * use for shape, use in zip(self.shapes, uses, strict=True))
        return float(_STEP_OVERHEAD + self.batch * products)

    @property
    def small(self) -> bool:
        """Whether a step's arithmetic costs less than the overhead of calling PyTorch."""
        return self.step_cost < 1.5 * _STEP_OVERHEAD

    def steps(self, rows: int) -> int:
        """Return the number of training steps on `rows` rows."""
        return self.epochs * ceil(rows / self.batch)

    @property
    def _sides(self) -> list[int]:
        """The width of each convolution's output."""
        if not self.convolutional:
            return []
        first = self.inputs[0] - KERNEL + 1
        return [first, first // 2 - KERNEL + 1]


def outputs_of(shape: tuple[int, ...]) -> int:
    """Return the number of outputs, and so of biases, of a layer with weights of this shape."""
    return shape[1] if len(shape) == 2 else shape[0]
