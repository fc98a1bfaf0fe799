"""What each party contributes: predictions, the ensemble methods, and shares. No I/O."""
