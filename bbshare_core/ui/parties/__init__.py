"""The parts of the Parties page."""
