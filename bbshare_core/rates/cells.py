"""Temporary: tests/rate_data/test_store.py imports `open_table` from here. Delete with store.py."""

from bbshare_core.rates.tables import open_table as open_table
