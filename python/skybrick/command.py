"""Runs the `skybrick` command, and turns what it says into exceptions and log records."""

import logging
import os
import re
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from importlib import metadata
from pathlib import Path

Inputs = str | os.PathLike[str] | Sequence[str | os.PathLike[str]]
Option = str | float | bool | Sequence[str | float] | None
Options = Mapping[str, Option]

LOSSES = ("Skipped", "Not drawn yet", "Dropped")


class Error(Exception):
    """The data or the options are refused, or a job has failed. The message says why."""


@cache
def program() -> str:
    """The wheel's own, even if its environment is not on PATH, as a kernel's often is not."""
    files = (file for wheel in metadata.distributions(name="skybrick") for file in wheel.files or [])
    own = (file for file in files if file.name in ("skybrick", "skybrick.exe"))
    return next((str(file.locate()) for file in own), "skybrick")


def inputs_of(data: object) -> list[str] | None:
    """The paths, URLs or source that `data` names, if it is not the data themselves."""
    items = data if isinstance(data, list | tuple) else [data]
    names = [os.path.expanduser(item) for item in items if isinstance(item, str | os.PathLike)]
    return names if names and len(names) == len(items) else None


def line(verb: str, inputs: list[str], options: Options) -> list[str]:
    words = [program(), verb]
    for name, value in options.items():
        flag = "--" + name.replace("_", "-")
        if value is True:
            words.append(flag)
        elif isinstance(value, Iterable) and not isinstance(value, str):
            words.append(f"{flag}={','.join(map(str, value))}")
        elif value is not None and value is not False:
            words.append(f"{flag}={value}")
    return [*words, "--", *inputs]


def failure(messages: str, status: int) -> Error:
    """The cause comes first, and then what the command has said before it."""
    before, _, cause = f"\n{messages}".partition("\nerror: ")
    # After bad usage comes advice for a shell.
    cause = cause.partition("\n\n")[0].strip() or f"the command has ended with status {status}"
    return Error(f"{cause}{before}".strip())


def convert(inputs: list[str], folder: Path, options: Options) -> list[str]:
    """Runs one job, and returns its remarks."""
    words = line("convert", inputs, {**options, "output": str(folder)})
    job = subprocess.run(words, capture_output=True, encoding="utf-8", errors="replace")
    if job.returncode:
        raise failure(job.stderr, job.returncode)
    return job.stderr.splitlines()


def distinct(remarks: Iterable[str]) -> list[str]:
    """Each step brings the same ones, but for their figures."""
    return list({re.sub(r"\b[-\d.]+\b", "", remark): remark for remark in remarks}.values())


def report(remarks: Iterable[str]) -> None:
    for remark in distinct(remarks):
        level = logging.WARNING if remark.startswith(LOSSES) else logging.INFO
        logging.getLogger("skybrick").log(level, remark)
