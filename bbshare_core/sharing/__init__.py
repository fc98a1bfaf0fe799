"""The sharing mechanism: predictions → ensemble → contributions → settlement. No I/O."""
