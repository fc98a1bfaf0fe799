"""Bayesian valuation of data, and fair data rates: numpy and scipy, no I/O."""
