"""Measure what reward rows do for a party's model. Nothing here imports torch."""
