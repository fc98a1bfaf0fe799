"""What a machine can train on. This module loads without PyTorch."""

from dataclasses import dataclass

from bbshare_core.datasets.networks import Network

# A kernel takes so long to launch on MPS that the CPU's cores are expected to win below this
# `Network.step_cost`. MNIST's usual network is at 15 million, and the convolutional one above 150.
_MPS_FROM_COST = 50_000_000


@dataclass(frozen=True)
class Gpu:
    """A GPU on which a kernel has run."""

    device: str  # PyTorch's name for it, as in "cuda:1" or "mps"
    name: str


@dataclass(frozen=True)
class Hardware:
    """A machine's usable GPUs, of which there may be none."""

    gpus: tuple[Gpu, ...] = ()
    is_chosen: bool = False  # by `BBSHARE_DEVICE`, which then holds for every network
    notes: tuple[str, ...] = ()  # a sentence on each GPU that is there but cannot be used
    is_cpu_build: bool = False  # whether PyTorch was built without support for any GPU

    def gpus_for(self, network: Network) -> tuple[Gpu, ...]:
        """Return the GPUs on which to train `network`. None means the CPU."""
        return () if self._only_large and network.step_cost < _MPS_FROM_COST else self.gpus

    @property
    def summary(self) -> str:
        """Where training runs, in whole sentences."""
        if self._only_large:
            return f"Large networks train on {place_of(self.gpus)}, and the others on the CPU."
        text = f"Training runs on {place_of(self.gpus)}"
        if self.is_chosen:
            return f"{text}, as BBSHARE_DEVICE says."
        if self.is_cpu_build:
            return f"{text}. The installed build of PyTorch has no support for GPUs."
        return f"{text}."

    @property
    def _only_large(self) -> bool:
        return not self.is_chosen and any(gpu.device == "mps" for gpu in self.gpus)


def place_of(gpus: tuple[Gpu, ...]) -> str:
    """Name `gpus`, as in "the GPU (Tesla T4)", or the CPU if there are none."""
    if not gpus:
        return "the CPU"
    names = ", ".join(dict.fromkeys(gpu.name for gpu in gpus))
    return f"the GPU ({names})" if len(gpus) == 1 else f"{len(gpus)} GPUs ({names})"
