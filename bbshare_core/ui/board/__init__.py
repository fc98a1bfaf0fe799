"""The live payments board: one component, whose every number comes from Python."""
