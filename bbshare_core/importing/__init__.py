"""From tables to `Predictions`, in four stages: files, columns, scale and alignment."""
