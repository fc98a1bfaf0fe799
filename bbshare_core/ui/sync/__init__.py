"""Keeping a page in step with the stored deal: Undo and Redo, and changes from other tabs."""
