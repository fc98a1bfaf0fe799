"""The host's Seats page."""
