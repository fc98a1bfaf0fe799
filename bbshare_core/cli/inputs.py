"""The inputs of every command that reads predictions."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from bbshare_core.errors import InputError
from bbshare_core.reading.api import read_predictions
from bbshare_core.sharing.deal import Deal, new_deal
from bbshare_core.storage.deal_file import SUFFIX, open_deal
from bbshare_core.storage.simulation_folder import is_simulation_folder, read_simulation_folder


@dataclass(frozen=True)
class Inputs:
    """Each field is an argument or option of the commands marked `takes_inputs`."""

    paths: Annotated[list[str], Argument(metavar="[NAME=]PATH...", default_factory=list)]
    labels: Annotated[str | None, Option("--labels", metavar="FILE")] = None
    renormalize: Annotated[bool, Option("--renormalize")] = False
    common_cases: Annotated[bool, Option("--common-cases")] = False

    def refuse_corrections(self, why: str) -> None:
        """Raise if --labels or any correction was given. `why` says what they cannot apply to."""
        if self.labels or self.renormalize or self.common_cases:
            raise InputError("options", f"they cannot apply to {why}.", "Leave them out.")

    def load(self) -> Deal:
        if not self.paths:
            raise InputError("PATH", "none was given.", "Give the parties' prediction files.")
        first = Path(self.paths[0])
        if first.suffix == SUFFIX:
            return open_deal(first)
        if is_simulation_folder(first):
            return read_simulation_folder(first)
        return new_deal(first.stem, read_predictions(*self.paths, labels=self.labels))


def takes_inputs(command: Callable[..., None]) -> Callable[..., None]:
    """Put the fields of `Inputs` in place of the parameter `inputs` of a Typer command."""
    own = [p for p in inspect.signature(command).parameters.values() if p.name != "inputs"]
    paths, *options = inspect.signature(Inputs).parameters.values()
    parameters = [p.replace(kind=p.KEYWORD_ONLY) for p in (paths, *own, *options)]

    @wraps(command)
    def run(**given: Any) -> None:
        command(inputs=Inputs(**{f.name: given.pop(f.name) for f in fields(Inputs)}), **given)

    vars(run)["__signature__"] = inspect.Signature(parameters)
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
