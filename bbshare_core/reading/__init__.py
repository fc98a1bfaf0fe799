"""Other people's files, read into `Predictions`."""
