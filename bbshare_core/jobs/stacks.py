"""Divide tasks into stacks: models of one network that train together on one device."""

import os
from collections.abc import Callable, Sequence

from bbshare_core.datasets.networks import Network
from bbshare_core.errors import InputError
from bbshare_core.simulation.tasks import Task

_GPU_STACK, _CPU_STACK = 32, 16


def stacks_of(tasks: Sequence[Task], gpus_for: Callable[[Network], int]) -> list[list[Task]]:
    """Return stacks in about the order of `tasks`. `gpus_for` counts a network's GPUs.

    On a CPU, stacking is faster only for small networks. With several GPUs, the tasks of one
    stack for each are dealt out by length, so that all are busy and end at about the same time.
    """
    rounds: list[list[Task]] = []
    newest: dict[Network, list[Task]] = {}
    chosen = whole_setting("BBSHARE_STACK")
    gpus = {network: gpus_for(network) for network in {task.network for task in tasks}}
    for task in tasks:
        network, count = task.network, gpus[task.network]
        size = chosen or (_GPU_STACK if count else _CPU_STACK if network.small else 1)
        if network not in newest or len(newest[network]) == size * max(count, 1):
            newest[network] = []
            rounds.append(newest[network])
        newest[network].append(task)
    return [stack for same in rounds for stack in _dealt(same, gpus[same[0].network])]


def _dealt(tasks: list[Task], gpus: int) -> list[list[Task]]:
    if gpus < 2:
        return [tasks]
    by_length = sorted(tasks, key=lambda task: -task.cost)
    return [by_length[first::gpus] for first in range(min(gpus, len(tasks)))]


def whole_setting(name: str) -> int | None:
    """Return the whole number in the environment variable `name`, or None if it is not set."""
    text = os.environ.get(name, "").strip()
    if text and not (text.isdecimal() and int(text) > 0):
        raise InputError(name, f"it is '{text}'.", "Give a whole number above 0, or unset it.")
    return int(text) if text else None
