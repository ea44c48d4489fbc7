// A worker. Its first message is the compiled module; each later one is a brick to decode.

import { decodeBrick, initSync } from "./skybrick-viewer.js";

self.onmessage = ({ data }) => {
  if (data instanceof WebAssembly.Module) {
    initSync({ module: data });
    postMessage("ready");
  } else {
    const codes = decodeBrick(data.id, data.bytes);
    postMessage(codes, { transfer: codes ? [codes.buffer] : [] });
  }
};
