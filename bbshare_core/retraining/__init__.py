"""Measuring what reward rows do for a model. No torch."""
