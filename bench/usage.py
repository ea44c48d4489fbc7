"""Tells what a command has used."""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

# A child inherits the peak memory of its parent, so a small process has to stand between.
METER = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
seconds, used = time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN)
peak = used.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print([status, seconds, used.ru_utime + used.ru_stime, peak / 1e6])
"""


@dataclass
class Usage:
    status: int
    seconds: float
    cpu_seconds: float
    peak_mb: float
    messages: str

    def succeeded(self) -> "Usage":
        if self.status:
            raise RuntimeError(self.messages)
        return self

    @property
    def is_refusal(self) -> bool:
        """Neither a panic nor a signal."""
        return self.status == 1 and "error: " in self.messages


def run(*words: object) -> Usage:
    command = [sys.executable, "-S", "-c", METER, *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    status, seconds, cpu_seconds, peak_mb = json.loads(done.stdout)
    return Usage(status, seconds, cpu_seconds, peak_mb, done.stderr)


def entries(folder: Path | str) -> Iterator[os.DirEntry[str]]:
    """`Path.rglob` takes several times as long, which tells on 350,000 files."""
    for entry in os.scandir(folder):
        yield entry
        if entry.is_dir():
            yield from entries(entry.path)


def file_count(folder: Path) -> int:
    return sum(entry.is_file() for entry in entries(folder))


def disk_mb(folder: Path) -> float:
    """As `du` counts: whole blocks, folders too, and each linked file once."""
    blocks = {entry.inode(): entry.stat().st_blocks for entry in entries(folder)}
    return sum(blocks.values()) * 512 / 1e6
