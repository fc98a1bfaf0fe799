"""The `skill` method: the game of explained variance, and the model that estimates its labels."""
