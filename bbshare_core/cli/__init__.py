"""The `bbshare` command."""
