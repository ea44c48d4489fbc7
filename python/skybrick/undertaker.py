"""A script that ends a process and removes a folder once its input ends, as when its parent is killed."""

import os
import shutil
import signal
import sys
from contextlib import suppress

if __name__ == "__main__":
    process, folder = sys.argv[1:]
    sys.stdin.read()
    with suppress(OSError):
        os.kill(int(process), signal.SIGTERM)
    shutil.rmtree(folder, ignore_errors=True)
