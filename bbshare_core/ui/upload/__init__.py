"""The upload part of the Parties page."""
