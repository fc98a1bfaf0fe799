"""The `learned` method: its weights, and the model that estimates the unknown labels."""
