from bbshare_core.valuation.cache import cached_by_digest
from bbshare_core.valuation.generator import generate_predictions


def test_results_are_shared_by_equal_predictions_whatever_the_progress_callback():
    @cached_by_digest(4)
    def compute(predictions, party, progress):
        return object()

    first, equal, other = (generate_predictions(cases=5, seed=seed) for seed in (0, 0, 1))
    result = compute(first, 0, print)
    assert compute(equal, 0, progress=lambda done: None) is result
    assert compute(equal, 1, print) is not result
    assert compute(other, 0, print) is not result
