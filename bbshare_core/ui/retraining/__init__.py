"""The parts of the Retraining page, and the panels that other pages use."""
