"""Tables, the term sheet and reward packages. They are returned as values, and not written."""
