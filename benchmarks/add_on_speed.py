"""Time add-ons as a user sees them: `python -m benchmarks.add_on_speed`.

It measures the time from the click on "Retrain every party" until the curves are on the page, with
a worker that starts cold, for four generated parties on 5,000 cases with 40 features. It then
compares the training alone with a plain PyTorch loop, the recipe in a party's package.
"""

import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import torch

from bbshare_core import Method, Terms, new_deal
from bbshare_core.deal.deal import Deal
from bbshare_core.jobs.runner import Runner
from bbshare_core.progress import ignore_progress
from bbshare_core.reports.guide.train_pytorch import train_add_on
from bbshare_core.retraining.add_on import add_on_tasks, shared_cases
from bbshare_core.retraining.folds import make_folds
from bbshare_core.storage.workspace import Workspace
from bbshare_core.valuation.generator import generate_features, generate_predictions
from tests.support.live_app import chromium, new_page, serving, wait_until_idle

TARGET_SECONDS = 20
CASES, FEATURES = 5_000, 40
SETTINGS = [(2, 300, "skill"), (10, 300, "skill"), (10, CASES, "skill"), (10, CASES, "learned")]


def generated_deal(classes: int, labels: int, method: str) -> Deal:
    predictions = generate_predictions(4, CASES, classes, labels=labels)
    features = generate_features(predictions)
    noise = np.random.default_rng(0).standard_normal((CASES, FEATURES), np.float32)
    padded = replace(features, values=np.hstack([features.values, noise])[:, :FEATURES])
    return replace(new_deal("Add-ons", predictions, Terms(Method(method))), features=padded)


def against_plain_loop(deal: Deal) -> tuple[float, float]:
    """Return the seconds per add-on of bbshare on all cores, and of the recipe."""
    assert deal.predictions and deal.features
    cases = shared_cases(deal.predictions, deal.features.values)
    folds = make_folds(deal.predictions, Method("average"), 0, ignore_progress)
    tasks = [t for rows in range(500, 4_001, 500) for t in add_on_tasks(cases, folds, 0, rows)]
    threads, start = torch.get_num_threads(), time.perf_counter()
    Runner().train("Training", cases, tasks)
    ours = (time.perf_counter() - start) / len(tasks)
    torch.set_num_threads(threads)
    seconds = []
    for task in tasks[::5]:
        start, own = time.perf_counter(), deal.predictions.probabilities[0, task.reward]
        train_add_on(cases.inputs[task.reward], own, pd.DataFrame(task.soft_labels))
        seconds.append(time.perf_counter() - start)
    return ours, float(np.median(seconds))


def main() -> None:
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        serving(Path(folder) / "home") as server,
        chromium() as browser,
    ):
        for classes, labels, method in SETTINGS:
            deal = generated_deal(classes, labels, method)
            page = new_page(browser)
            page.goto(f"{server.url}/retraining?deal={Workspace(server.home).create(deal, '').id}")
            wait_until_idle(page)
            start = time.perf_counter()
            page.get_by_role("button", name="Retrain every party").click()
            page.locator(".js-plotly-plot").nth(1).wait_for(timeout=300_000)
            print(
                f"{classes} classes, {labels:,} labels, {method}: "
                f"{time.perf_counter() - start:.1f} s (target: {TARGET_SECONDS} s)"
            )
            page.context.close()
    ours, plain = against_plain_loop(deal)
    print(f"per add-on: {ours:.3f} s against {plain:.3f} s, or {plain / ours:.1f} times as fast")


if __name__ == "__main__":
    main()
