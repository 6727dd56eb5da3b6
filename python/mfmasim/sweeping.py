"""Sweeps on a server, through the commands that talk to one."""

import json
import os
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from . import program
from .errors import InputError
from .running import frame

if TYPE_CHECKING:
    import pandas


class Server:
    """Made by `connect`."""

    def __init__(self, options: Sequence[str], token: str | None) -> None:
        self._options = options
        self._environment = {"MFMASIM_TOKEN": token} if token else {}  # any user can read a command line

    def _call(self, command: str, *words: str, **how: Any) -> Any:
        return program.call([command, "--json", *self._options, *words], environment=self._environment, **how)

    def status(self) -> dict[str, Any]:
        """Who you are to the server, its queue and its workers."""
        return dict(self._call("status"))

    def sweep(self, sweep: Mapping[str, Any] | program.Path, *,
              workloads: Sequence[program.Path] | program.Path = (), share: bool = False) -> "Sweep":
        """Submits a sweep file, or what one would hold. `workloads` take the place of its own."""
        names = [workloads] if isinstance(workloads, (str, os.PathLike, Mapping)) else workloads
        words = program.options(share=share) + [f"--workload={program.path_text('workloads', each)}" for each in names]
        if not isinstance(sweep, Mapping):
            return Sweep(self, self._call("sweep", *words, program.operand("sweep", sweep))["id"])
        return Sweep(self, self._call("sweep", *words, "/dev/stdin", given=_file_text(sweep))["id"])

    def get(self, id: int) -> "Sweep":
        """A sweep that was submitted earlier."""
        return Sweep(self, id)


class Sweep:
    def __init__(self, server: Server, id: int) -> None:
        self.server, self.id = server, id

    def __repr__(self) -> str:
        return f"<sweep {self.id}>"

    def wait(self, *, progress: bool | None = None) -> "Sweep":
        """Fails if it was cancelled, or if every job failed. An interrupt ends the wait, and not the sweep."""
        self.server._call("wait", str(self.id), progress=progress)
        return self

    def cancel(self) -> "Sweep":
        self.server._call("cancel", str(self.id))
        return self

    def rows(self, *, where: str | None = None, sort: str | None = None, pareto: bool = False) -> list[dict[str, Any]]:
        """Those that it has so far. The arguments are the options of `mfmasim results`."""
        options = program.options(where=where, sort=sort, pareto=pareto)
        return list(self.server._call("results", str(self.id), *options, all_warns=True))

    def to_pandas(self, *, where: str | None = None, sort: str | None = None,
                  pareto: bool = False) -> "pandas.DataFrame":
        return frame(self.rows(where=where, sort=sort, pareto=pareto))

    def predict(self, set: program.Settings = {}) -> dict[str, Any]:
        """The figures of any design in its space, with their errors. An axis left out stays at the baseline's value."""
        return dict(self.server._call("predict", str(self.id), *program.options(set=set), all_warns=True))

    def robustness(self, *, top: int | None = None, designs: Sequence[int] = (), draws: int | None = None,
                   seed: int | None = None, keys: Sequence[str] = (), progress: bool | None = None) -> dict[str, Any]:
        """Reruns its best designs over the ranges of the guesses, waits, and says how often each beats the baseline."""
        words = program.options(top=top, draws=draws, seed=seed) + [f"--design={each}" for each in designs]
        words += [f"--key={each}" for each in ([keys] if isinstance(keys, str) else keys)]
        return dict(self.server._call("robustness", str(self.id), *words, progress=progress))


def connect(server: str | None = None, *, token: str | None = None, token_file: program.Path | None = None,
            ca_file: program.Path | None = None) -> Server:
    """Finds the server and the token as the commands do, and checks that the one takes the other."""
    found = Server(program.options(server=server, token_file=token_file, ca_file=ca_file), token)
    found.status()
    return found


def _plain(value: Any) -> Any:
    if isinstance(value, os.PathLike):
        return os.path.abspath(value)
    if hasattr(value, "tolist"):
        return value.tolist()
    if isinstance(value, range):
        return list(value)
    raise InputError(f"a sweep cannot hold a {type(value).__name__}: {value!r}")


def _anchored(name: Any, listing: str) -> Any:
    """Paths in a sweep file start at its folder, and those in a mapping at the current one."""
    if not isinstance(name, str) or not (os.path.exists(name) or "/" in name or name.endswith(".json")):
        return name
    is_built_in = any(each["name"] == name.lower() for each in program.call([listing, "--json"]))
    return name if is_built_in else os.path.abspath(name)


def _file_text(sweep: Mapping[str, Any]) -> str:
    file = dict(sweep)
    if "gpu" in file:
        file["gpu"] = _anchored(file["gpu"], "gpus")
    if isinstance(file.get("workloads"), (list, tuple)):
        file["workloads"] = [{**each, "workload": _anchored(each["workload"], "workloads")}
                             if isinstance(each, Mapping) and "workload" in each else _anchored(each, "workloads")
                             for each in file["workloads"]]
    return json.dumps(file, default=_plain)
