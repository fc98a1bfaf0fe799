"""One module a subcommand, named after it, each with a Typer function called `command`."""
