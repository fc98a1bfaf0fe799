"""Data sets, splits, training tasks and what their outcomes mean. No torch."""
