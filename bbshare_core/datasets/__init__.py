"""Labelled data sets, and descriptions of the networks trained on them. Nothing imports torch."""
