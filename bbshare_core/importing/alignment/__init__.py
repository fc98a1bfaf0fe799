"""Stage 4: all parties on the same cases and classes."""
