"""Stage 1: which files matter, and what each one holds."""
