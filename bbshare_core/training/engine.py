"""Train tasks on one device, and evaluate the models."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor

from bbshare_core.arrays import Ints, blocks
from bbshare_core.datasets.dataset import Dataset, Singles
from bbshare_core.errors import RunError, counted
from bbshare_core.progress import Progress
from bbshare_core.simulation.add_on_tasks import SharedCases
from bbshare_core.simulation.scores import ModelScores, score_model
from bbshare_core.simulation.tasks import Outcome, Task
from bbshare_core.training.add_on import fit_add_ons
from bbshare_core.training.dense import fit_dense
from bbshare_core.training.memory import exhausted_memory
from bbshare_core.training.model import logits, scaled
from bbshare_core.training.stacked import fit_stacked

_PREDICTED_AT_ONCE = 512


def train(
    dataset: Dataset, tasks: Sequence[Task], device: str, progress: Progress
) -> Iterator[tuple[int, Outcome]]:
    """Train `tasks`, which share one network, and yield (position, outcome) as each one ends.

    `progress` is called after every step. On the CPU this uses one core, so that results do not
    depend on the number of cores. To use more, call it from several threads.
    """
    torch.set_num_threads(1)
    # Adam's moments of an input that stays 0 decay into denormals, which are many times slower.
    torch.set_flush_denormal(True)
    if device.startswith("cuda"):
        _make_convolutions_repeatable()
    try:
        yield from _train(dataset, tasks, device, progress)
    except (RuntimeError, MemoryError, OSError) as error:
        if not (whose := exhausted_memory(error)):
            raise
        raise RunError(_memory_message(whose, device, len(tasks))) from error
    finally:
        torch.set_flush_denormal(False)


def _make_convolutions_repeatable() -> None:
    """Set cuDNN's flags. They are not put back, because other threads may still be training."""
    cudnn = torch.backends.cudnn
    cudnn.deterministic = True  # otherwise it adds gradients in any order
    cudnn.benchmark = False  # otherwise it picks an algorithm by a timing
    cudnn.allow_tf32 = False  # otherwise some algorithms round to 10 bits, and others do not


def _train(
    dataset: Dataset, tasks: Sequence[Task], device: str, progress: Progress
) -> Iterator[tuple[int, Outcome]]:
    if isinstance(dataset, SharedCases):
        yield from enumerate(fit_add_ons(dataset, tasks, device, progress))
        return
    inputs = torch.from_numpy(np.require(dataset.inputs, requirements="W")).to(device)
    order = sorted(range(len(tasks)), key=lambda position: -tasks[position].stops[-1])
    network = tasks[0].network
    if device == "cpu" and len(tasks) == 1 and not (network.convolutional or network.small):
        stops = fit_dense(dataset, tasks[0], progress)
    else:
        stops = fit_stacked(dataset, inputs, [tasks[position] for position in order], progress)
    tested: list[list[ModelScores]] = [[] for _ in tasks]
    for place, parameters in stops:
        task, tests = tasks[order[place]], tested[place]
        probabilities = _predict(dataset, inputs, task, parameters, task.test)
        tests.append(score_model(probabilities, dataset.labels[task.test]))
        if len(tests) == len(task.stops):
            predicted = _predict(dataset, inputs, task, parameters, task.predicted)
            yield order[place], Outcome(tuple(tests), predicted)


def _predict(
    dataset: Dataset, inputs: Tensor, task: Task, model: list[Tensor], rows: Ints
) -> Singles:
    probabilities = np.empty((len(rows), task.network.classes), np.float32)
    for span in blocks(len(rows), _PREDICTED_AT_ONCE):
        batch = scaled(dataset, inputs[torch.tensor(rows[span], device=inputs.device)])
        scores = logits(task.network, [part[None] for part in model], batch[None])[0]
        probabilities[span] = scores.softmax(1).cpu().numpy()
    return probabilities


def _memory_message(whose: str, device: str, models: int) -> str:
    if whose == "computer" or device == "cpu":
        return (
            "The computer ran out of memory. Close other programs and restart the run; "
            "finished models are kept."
        )
    what = "ran out of memory" if whose == "gpu" else "failed, probably for lack of memory,"
    smaller = "set BBSHARE_STACK to a smaller number of models, " if models > 1 else ""
    return (
        f"The GPU {what} while training {counted(models, 'model')}. Free it, {smaller}or set "
        "BBSHARE_DEVICE=cpu; then restart the run. Finished models are kept."
    )
