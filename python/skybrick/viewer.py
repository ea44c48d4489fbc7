"""The Jupyter widget. Its browser may reach nothing but Jupyter, so all files travel as its messages."""

from http.client import HTTPException
from pathlib import Path
from typing import Any

import anywidget
import traitlets

from .server import Server

# The viewer gives up on a silent server, so even a slow line must bring a piece every few seconds.
PIECE_BYTES = 256 << 10


def from_page(meaning: str) -> "traitlets.Dict[str, Any]":
    return traitlets.Dict(default_value=None, allow_none=True, read_only=True, help=meaning).tag(sync=True)


class Viewer(anywidget.AnyWidget):
    """What `skybrick.show` returns. `observe` tells of changes, and `close()` frees what it holds."""

    _esm = Path(__file__).with_name("widget.js").read_text("utf-8")

    # An echo of the page's last scene would undo one that has been set meanwhile.
    scene = traitlets.Dict(help="What is drawn. The page fills in its defaults.").tag(
        sync=True, echo_update=False
    )
    pick = from_page("What was drawn where the user has last clicked, or None.")
    error = from_page("The last fault since the scene was set, or None.")
    height = traitlets.Int(help="In CSS pixels.").tag(sync=True)

    def __init__(self, server: Server, **state: Any) -> None:
        self._server = server
        super().__init__(**state)
        self.on_msg(self._answer)

    def close(self) -> None:
        self._server.close()
        super().close()

    def _answer(self, _widget: object, request: dict[str, Any], _buffers: object) -> None:
        """Sends the head, the body in pieces, and then the end; or at any point a failure."""

        def send(*buffers: bytes, **content: object) -> None:
            self.send({"id": request["id"], **content}, list(buffers))

        try:
            with self._server.get(request["path"], request.get("range")) as response:
                send(status=response.status, is_gzip=response.getheader("Content-Encoding") == "gzip")
                while piece := response.read(PIECE_BYTES):
                    send(piece)
        except (OSError, HTTPException, ValueError) as cause:
            send(failure=str(cause))
        else:
            send(is_done=True)
