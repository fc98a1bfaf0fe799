"""The parts of the Contributions page."""
