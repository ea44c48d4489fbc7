"""The widget's half in the kernel."""

import gzip
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import unittest
from unittest import mock

import psutil
import skybrick
from weather import Case, forecast, hybrid_forecast


def ask(viewer, path, byte_range=None):
    """The status and the body that a page gets, or the failure."""
    with mock.patch.object(viewer, "send") as send:
        viewer._handle_custom_msg({"id": "a", "path": path, "range": byte_range}, [])
    messages, buffers = zip(*(call.args for call in send.call_args_list), strict=True)
    if not messages[-1].get("is_done"):
        return None, messages[-1]["failure"]
    body = b"".join(piece for pieces in buffers for piece in pieces)
    return messages[0]["status"], gzip.decompress(body) if messages[0]["is_gzip"] else body


def servers():
    children = (
        other for other in psutil.process_iter(["ppid", "cmdline"]) if other.info["ppid"] == os.getpid()
    )
    return [child for child in children if "view" in (child.info["cmdline"] or [])]


def is_alive(process):
    """In a container, nobody may reap an orphan."""
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


class Show(Case):
    def setUp(self):
        super().setUp()
        self.temporary = self.scratch / "temporary"
        self.temporary.mkdir()
        self.enterContext(mock.patch.object(tempfile, "tempdir", str(self.temporary)))
        places = {"TMPDIR": self.temporary, "HOME": self.scratch, "XDG_CACHE_HOME": self.scratch}
        self.enterContext(mock.patch.dict(os.environ, {name: str(path) for name, path in places.items()}))

    def show(self, data, **options):
        viewer = skybrick.show(data, **options)
        self.addCleanup(viewer.close)
        return viewer

    def times(self, viewer):
        return len(json.loads(ask(viewer, "data/skybrick.json")[1])["times"])

    def test_it_sends_whole_files_and_ranges(self):
        viewer = self.show(skybrick.convert(forecast(), self.folder))
        pack = max(self.folder.rglob("*.bin"), key=os.path.getsize)
        path = f"data/{pack.relative_to(self.folder).as_posix()}"
        self.assertEqual(ask(viewer, path), (200, pack.read_bytes()))
        self.assertEqual(ask(viewer, path, "bytes=10-99"), (206, pack.read_bytes()[10:100]))
        status, module = ask(viewer, "skybrick-viewer_bg.wasm")
        self.assertEqual((status, module[:4]), (200, b"\0asm"))

    def test_it_sends_no_other_file(self):
        viewer = self.show(skybrick.convert(forecast(), self.folder))
        secret = self.scratch / "secret"
        secret.write_text("secret")
        (self.folder / "notes").write_text("secret")
        pack = next(self.folder.rglob("*.bin"))
        pack.unlink()
        pack.symlink_to(secret)
        paths = ["data/../secret", "data/%2e%2e/secret", "../secret", str(secret), f"data/{secret}"]
        for path in [*paths, "data/notes", f"data/{pack.relative_to(self.folder).as_posix()}"]:
            self.assertEqual(ask(viewer, path), (404, b""), path)
        self.assertRegex(ask(viewer, "skybrick.js HTTP/1.1\r\nA: b")[1], "control characters")

    def test_each_has_its_own_data_and_closing_frees_only_that(self):
        forecast(3).to_netcdf(self.scratch / "in.nc")
        first, second = self.show(forecast(2)), self.show("~/in.nc", times="2024-05-01T06")
        self.assertEqual((self.times(first), self.times(second), len(servers())), (2, 1, 2))
        first.close()
        self.assertEqual((self.times(second), len(servers())), (1, 1))
        second.close()
        self.assertEqual((servers(), os.listdir(self.temporary)), ([], []))

    def test_a_failure_leaves_nothing(self):
        (self.scratch / "notes.txt").write_text("no weather")
        with self.assertRaisesRegex(skybrick.Error, "^/.*notes.txt: "):
            skybrick.show(self.scratch / "notes.txt")
        with self.assertRaisesRegex(skybrick.Error, '"wind"'):
            skybrick.show(forecast(), variables=["wind"])
        with self.assertRaisesRegex(skybrick.Error, "nothing to draw\n.*no surface pressure"):
            skybrick.show(hybrid_forecast().drop_vars("third"))
        self.assertEqual((servers(), os.listdir(self.temporary)), ([], []))

    @unittest.skipIf(sys.platform == "win32", "it has no groups of processes")
    def test_nothing_outlives_python_however_that_ends(self):
        skybrick.convert(forecast(), self.folder)
        code = "import skybrick; skybrick.show('~/bricks'); print(flush=True); input()"
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "start_new_session": True}
        for end in [lambda it: it.communicate(b"\n"), lambda it: os.killpg(it.pid, signal.SIGKILL)]:
            with psutil.Popen([sys.executable, "-c", code], **streams) as python:
                python.stdout.readline()
                children = python.children()
                self.assertTrue(children and os.listdir(self.temporary))
                end(python)
            deadline = time.monotonic() + 60
            while any(map(is_alive, children)):
                self.assertLess(time.monotonic(), deadline)
                time.sleep(0.05)
            self.assertEqual(os.listdir(self.temporary), [])
