"""Runs and where they train: run folders, the background worker, this machine or a cluster."""
