"""Shows the dataset that is named, with the widget's messages as lines of JSON in place of Jupyter's."""

import json
import sys
from base64 import b64encode

import skybrick


def send(content, buffers):
    print(json.dumps([content, [b64encode(buffer).decode() for buffer in buffers]]), flush=True)


viewer = skybrick.show(*sys.argv[1:])
viewer.send = send
for line in sys.stdin:
    viewer._handle_custom_msg(json.loads(line), [])
