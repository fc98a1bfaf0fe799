"""Data rates: what each party's rows are worth, and how many more each should supply.

This package holds the inputs and outputs. The mathematics is in `bayes`.
"""
