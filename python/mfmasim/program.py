"""Finds the program, and runs one of its commands."""

import json
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .errors import Error, Failure, InputError, SimulationWarning
from .progress import ProgressLine

Path = str | os.PathLike[str]
Settings = Mapping[str, str | float]

EXIT_BAD_INPUT = 2
PREFIX = "mfmasim: "
NOTE, WARNING, PROGRESS = PREFIX + "note: ", PREFIX + "warning: ", PREFIX + "progress: "


def find() -> str:
    name = os.environ.get("MFMASIM")
    found = shutil.which(name or "mfmasim")
    if not found:
        raise Error(f"MFMASIM is {name}, which is no program" if name else
                    "the program mfmasim is not on the PATH. Install it, or put its path in the variable MFMASIM")
    return found


def options(**given: object) -> list[str]:
    """None and False leave an option out, and a mapping gives it once for each item."""
    words = []
    for name, value in given.items():
        option = "--" + name.replace("_", "-")
        if isinstance(value, Mapping):
            words += [f"{option}={key}={int(item) if isinstance(item, bool) else item}" for key, item in value.items()]
        elif value is True:
            words.append(option)
        elif value is not None and value is not False:
            words.append(f"{option}={os.fspath(value) if isinstance(value, os.PathLike) else value}")
    return words


def path_text(argument: str, name: object) -> str:
    if not isinstance(name, (str, os.PathLike)):
        raise InputError(f"{argument}: must be a name or a path, not of type {type(name).__name__}")
    return str(os.fspath(name))


def operand(argument: str, name: Path) -> str:
    """So that it is not taken for an option."""
    return re.sub("^-", "./-", path_text(argument, name))


def error_of(status: int, said: str) -> Error:
    message = re.sub(f"^{PREFIX}(/dev/stdin: )?", "", said.strip(), flags=re.MULTILINE)
    if status < 0:
        message = f"mfmasim was ended by a signal: {signal.strsignal(-status)}\n{message}".strip()
    return (InputError if status == EXIT_BAD_INPUT else Failure)(message or f"mfmasim exited with status {status}")


def warn(text: str) -> None:
    """Blames the nearest caller outside this package and Triton."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").split(".")[0] in ("mfmasim", "triton"):
        frame, level = frame.f_back, level + 1
    warnings.warn(text, SimulationWarning, stacklevel=level)


def _listen(lines: Iterable[str], progress: bool | None) -> list[str]:
    """Draws the progress, and gives the rest. What explains a wait is shown too, such as that no worker is there."""
    line, said, is_quiet = ProgressLine(progress), [], progress is False
    try:
        for text in filter(None, (each.rstrip("\n") for each in lines)):
            if text.startswith(PROGRESS):
                line.draw(text.removeprefix(PROGRESS))
                continue
            said.append(text)
            is_quiet |= text.startswith(PREFIX) and not text.startswith(NOTE)  # warnings and errors come last
            if not is_quiet:
                line.clear()
                print(text, file=sys.stderr)
    finally:
        line.clear()
    return said


def call(words: Sequence[str], *, given: str = "", environment: Mapping[str, str] = {},
         progress: bool | None = False, all_warns: bool = False) -> Any:
    """Gives the JSON that the command prints. `given` is its standard input. With `all_warns`, whatever it says
    besides is a warning."""
    with tempfile.TemporaryFile("w+") as stdin, tempfile.TemporaryFile() as stdout:
        stdin.write(given)
        stdin.seek(0)
        with subprocess.Popen([find(), *words], stdin=stdin, stdout=stdout, stderr=subprocess.PIPE, errors="replace",
                              env={**os.environ, "MFMASIM_PROGRESS": "lines", **environment}) as process:
            try:
                said = _listen(process.stderr or (), progress)
                process.wait()
            finally:
                process.terminate()
        if process.returncode:
            raise error_of(process.returncode, "\n".join(said))
        for text in said:
            if all_warns or text.startswith(WARNING):
                warn(text.removeprefix(WARNING))
        stdout.seek(0)
        return json.load(stdout)
