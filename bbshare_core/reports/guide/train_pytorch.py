"""Keep any model as it is, and train an add-on that corrects it. See how-to-train.txt."""

from collections.abc import Callable

import numpy as np
import pandas as pd
import torch


def train_add_on(
    reward_features: np.ndarray, own_probabilities: np.ndarray, reward: pd.DataFrame
) -> Callable[[np.ndarray, np.ndarray], np.ndarray]:
    """Return a function from new cases' features and your probabilities to better probabilities.

    `own_probabilities` are your model's on the rewarded cases, with the columns of `reward`.
    Features must be numbers. A blank (NaN) counts as its column's mean.
    """

    def inputs(features: np.ndarray, probabilities: np.ndarray) -> torch.Tensor:
        logs = np.log(np.maximum(probabilities, 1e-6))
        return torch.tensor(np.hstack([features, logs]).astype(np.float32))

    seen, classes = inputs(reward_features, own_probabilities), reward.shape[1]
    centre = seen.nanmean(0)
    spread = (seen - centre).square().nanmean(0).sqrt()
    spread = spread.where(spread > 0, 1)
    hidden, output = torch.nn.Linear(seen.shape[1], 64), torch.nn.Linear(64, classes)
    torch.nn.init.zeros_(output.weight)  # so that it starts as your own model
    torch.nn.init.zeros_(output.bias)

    def logits(rows: torch.Tensor) -> torch.Tensor:
        correction: torch.Tensor = output(hidden(((rows - centre) / spread).nan_to_num()).relu())
        return rows[:, -classes:] + correction

    targets = torch.tensor(reward.to_numpy(), dtype=torch.float32)
    adam = torch.optim.Adam([*hidden.parameters(), *output.parameters()], 0.01, weight_decay=0.001)
    for _ in range(400):
        batch = torch.randint(len(seen), (128,))
        adam.zero_grad()
        loss = torch.nn.functional.cross_entropy(logits(seen[batch]), targets[batch])
        loss.backward()  # type: ignore[no-untyped-call]
        adam.step()
    return lambda features, own: logits(inputs(features, own)).softmax(1).detach().numpy()
