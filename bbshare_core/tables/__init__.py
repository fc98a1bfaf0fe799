"""From the bytes of a file to a table, and from a table to features."""
