"""Stage 3: from scores on any scale to probabilities."""
