"""Turns tasks into outcomes. Only this package imports torch, and the web server never loads it."""
