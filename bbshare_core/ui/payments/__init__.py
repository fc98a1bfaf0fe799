"""The parts of the Payments page, around the board."""
