"""Stage 2: the role of each column."""
