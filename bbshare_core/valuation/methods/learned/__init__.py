"""The `learned` method: its weights, and the estimator of unknown labels behind them."""
