"""Simulated collaborations: split a data set, train each party, collect predictions. No torch."""
