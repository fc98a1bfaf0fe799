"""The Bayesian valuation of data, and fair data rates. It is pure computation, with no files."""
