"""A `skybrick view` process, which alone decides what may be read: the viewer's files and one dataset's."""

import json
import subprocess
import sys
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.parse import urlsplit

from . import command, undertaker


class Server:
    def __init__(self, data: object, options: command.Options) -> None:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="skybrick-")))
            if (inputs := command.inputs_of(data)) is None:
                inputs, options = [converted(data, scratch / "dataset", options)], {}
            words = command.line("view", inputs, {**options, "no_open": True, "port": 0})
            # A radar's messages would fill a pipe in the end.
            log = scratch / "messages"
            with log.open("wb") as messages:
                process = start(stack, words, stdout=subprocess.PIPE, stderr=messages)
            script = [sys.executable, "-I", "-S", undertaker.__file__]
            start(stack, [*script, str(process.pid), str(scratch)], stdin=subprocess.PIPE)
            url = process.stdout and process.stdout.readline()
            if not url:
                status = process.wait()
                raise command.failure(log.read_text("utf-8", "replace"), status)
            command.report(log.read_text("utf-8", "replace").splitlines())
            self._address = urlsplit(url).netloc
            # It also runs when Python ends.
            self.close = weakref.finalize(self, stack.pop_all().close)

    @contextmanager
    def get(self, path: str, byte_range: str | None) -> Iterator[HTTPResponse]:
        headers = {"Accept-Encoding": "gzip"} | ({"Range": byte_range} if byte_range else {})
        with closing(HTTPConnection(self._address)) as connection:
            connection.request("GET", f"/{path}", headers=headers)
            yield connection.getresponse()


def converted(data: object, folder: Path, options: command.Options) -> str:
    from . import jobs

    remarks = jobs.convert(data, folder, options, on_workers=False)
    if not json.loads((folder / "skybrick.json").read_bytes())["times"]:
        raise command.Error("\n".join(["the Dataset has nothing to draw", *command.distinct(remarks)]))
    command.report(remarks)
    return str(folder)


def start(stack: ExitStack, words: list[str], **streams: Any) -> subprocess.Popen[str]:
    """It lasts as long as `stack`. Jupyter's interrupts go to the kernel's whole group, so it has its own."""
    process = stack.enter_context(subprocess.Popen(words, text=True, start_new_session=True, **streams))
    stack.callback(process.kill)
    return process
