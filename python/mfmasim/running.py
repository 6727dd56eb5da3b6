"""`mfmasim run`, and the figures of launches."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

from . import program

if TYPE_CHECKING:
    import pandas

Mode = Literal["fast", "exact"]


def _param_columns(json: Mapping[str, Any]) -> dict[str, Any]:
    return {f"param.{name}": value for name, value in json.get("params", {}).items()}


def _without(json: Mapping[str, Any], left_out: str) -> dict[str, Any]:
    return {key: value for key, value in json.items() if key != left_out}


@dataclass(frozen=True, repr=False)
class Figures:
    """Of one launch, or of a whole run. `json` is the program's object, whose members are attributes too."""

    json: dict[str, Any]

    @property
    def metrics(self) -> dict[str, float]:
        return dict(self.json["metrics"])

    @property
    def stalls(self) -> dict[str, float]:
        return dict(self.json["stalls"])

    @property
    def bottleneck(self) -> str:
        return str(self.json["bottleneck"])

    def __getattr__(self, name: str) -> Any:
        if name == "json" or name not in self.json:
            raise AttributeError(f"the result has no {name}")
        return self.json[name]

    def __dir__(self) -> Iterable[str]:
        return {*super().__dir__(), *self.json}

    def __repr__(self) -> str:
        name = self.json.get("workload") or self.json["kernel"]
        return f"<{name}: {self.metrics['time_us']:.4g} us, limited by {self.bottleneck}>"

    def row(self) -> dict[str, Any]:
        """Flat, with the names that a sweep's rows have."""
        plain = {key: self.json[key] for key in ("workload", "gpu", "mode", "kernel", "configuration")
                 if key in self.json}
        stalls = {f"stall.{name}": share for name, share in self.stalls.items()}
        return plain | _param_columns(self.json) | {"bottleneck": self.bottleneck} | self.metrics | stalls


def frame(rows: Iterable[Mapping[str, Any]]) -> "pandas.DataFrame":
    import pandas  # which is optional

    return pandas.DataFrame(list(rows))


class Launches(list[Figures]):
    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each launch."""
        return frame(launch.row() for launch in self)


class Parts(list[dict[str, Any]]):
    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each part, with a column for each of their parameters."""
        return frame(_without(part, "params") | _param_columns(part) for part in self)


class Phases(list[dict[str, Any]]):
    def to_pandas(self) -> "pandas.DataFrame":
        """A row for each phase, without its kinds."""
        return frame(_without(phase, "kinds") for phase in self)


class Result(Figures):
    """What `mfmasim run --json` prints."""

    @property
    def launches(self) -> Launches:
        return Launches(map(Figures, self.json["launches"]))

    @property
    def parts(self) -> Parts:
        return Parts(self.json.get("parts", []))

    @property
    def phases(self) -> Phases:
        return Phases(self.json.get("phases", []))

    def to_pandas(self) -> "pandas.DataFrame":
        """One row."""
        return frame([self.row()])


def run(workload: program.Path, *, gpu: program.Path | None = None, set: program.Settings = {},
        params: program.Settings = {}, mode: Mode | None = None, verify: bool = False, profile: bool = False,
        sensitivity: bool = False, dump: Mapping[str, program.Path] = {}, threads: int | None = None,
        progress: bool | None = None) -> Result:
    """Simulates a built-in, a workload file or a model's config.json. The keywords are the options of `mfmasim run`."""
    options = program.options(gpu=gpu, set=set, param=params, mode=mode, verify=verify, profile=profile,
                              sensitivity=sensitivity, dump=dump, threads=threads, json=True)
    return Result(program.call(["run", *options, program.operand("workload", workload)], progress=progress))
