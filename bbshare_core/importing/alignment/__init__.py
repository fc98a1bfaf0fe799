"""Stage 4: matching all parties' cases, classes and labels."""
