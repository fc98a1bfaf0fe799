"""The Data rates page."""
