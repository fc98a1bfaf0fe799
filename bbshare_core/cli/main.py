"""Find the subcommand, run it, and turn our errors into a message and an exit status."""

import errno
import gc
import pkgutil
import sys
from importlib import import_module

import typer

from bbshare_core.cli import commands
from bbshare_core.cli.output import error_text, say, tolerate_any_encoding
from bbshare_core.cli.serve import serve
from bbshare_core.cli.wildcards import CommandWithWildcards
from bbshare_core.errors import BBShareError, InputError

_PATH_FAULTS = {errno.ENAMETOOLONG, errno.ENOTDIR, errno.EISDIR, errno.ELOOP, errno.EACCES}


def main(arguments: list[str] | None = None) -> None:
    """Exit with 0 on success, 2 on bad input, and 1 when the work could not be finished."""
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(10_000)  # at the default, collecting garbage slows every import
    tolerate_any_encoding()
    try:
        _run(arguments)
    except BBShareError as error:
        say(f"error: {error_text(error)}", err=True)
        sys.exit(2 if isinstance(error, InputError) else 1)


def _run(arguments: list[str]) -> None:
    """Report a path that the system refuses, such as one that is too long, as bad input."""
    try:
        _application(arguments)(arguments, prog_name="bbshare")
    except OSError as error:
        # Windows refuses a name with a character such as ? or : as an invalid argument.
        is_invalid_name = error.errno == errno.EINVAL and error.filename
        if error.errno not in _PATH_FAULTS and not is_invalid_name:
            raise
        cause = f"it cannot be used ({error.strerror})."
        raise InputError(str(error.filename), cause, "Check the path.") from error


def _application(arguments: list[str]) -> typer.Typer:
    """Import only the commands that these arguments can need, which keeps start-up short."""
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    if arguments and arguments[0] in names:
        names = [arguments[0]]
    elif not arguments or (arguments[0].startswith("-") and "--help" not in arguments):
        names = []
    application = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    application.callback(invoke_without_command=True)(serve)
    for name in names:
        command = import_module(f"{commands.__name__}.{name}").command
        application.command(name, cls=CommandWithWildcards)(command)
    return application
