"""Labelled data sets, and the networks that are trained on them. No torch."""
