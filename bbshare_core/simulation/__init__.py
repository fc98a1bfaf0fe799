"""Simulated collaborations: split a data set, train each party, and collect their predictions."""
