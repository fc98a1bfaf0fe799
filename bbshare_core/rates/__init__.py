"""The inputs and outputs of data rates: tables, presets, the stored set-up and the plan's file."""
