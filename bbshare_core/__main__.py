"""`python -m bbshare_core` is the `bbshare` command."""

from bbshare_core.cli.main import main

main()
