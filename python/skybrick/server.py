"""A `skybrick view` process, which alone decides what may be read: the viewer's files and one dataset's."""

import json
import signal
import subprocess
import weakref
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Thread
from urllib.parse import urlsplit

from . import command


class Server:
    def __init__(self, data: object, options: command.Options) -> None:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="skybrick-")))
            if (inputs := command.inputs_of(data)) is None:
                inputs, options = [converted(data, scratch / "dataset", options)], {}
            words = command.line("view", inputs, {**options, "no_open": True, "port": 0})
            # A radar's messages would fill a pipe in the end.
            log = scratch / "messages"
            with log.open("wb") as messages, sheltered():
                process = subprocess.Popen(words, stdout=subprocess.PIPE, stderr=messages, text=True)
                stack.enter_context(process)
                stack.callback(process.kill)
            url = process.stdout and process.stdout.readline()
            if not url:
                status = process.wait()
                raise command.failure(log.read_text("utf-8", "replace"), status)
            command.report(log.read_text("utf-8", "replace").splitlines())
            # A kernel that shuts down ends its children, and gets no further until they are reaped.
            Thread(target=process.wait, daemon=True).start()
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


@contextmanager
def sheltered() -> Iterator[None]:
    """Processes that start here survive Jupyter's interrupts, which go to all of a kernel's.

    In a group of their own they would also survive its being killed.
    """
    if not hasattr(signal, "pthread_sigmask"):
        yield
        return
    before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, before)
