"""Seats for the parties: their links, and what each may see and do."""
