// The script of the engines' worker, and of those that decode bricks for it.

import { glue, instantiate } from "./glue.js";
import * as thread from "./worker/thread.js";
import { serveInWorker, transfer } from "./workers.js";

export const functions = {
  ...thread,
  /** @param {import("./worker/thread.js").Build} build */
  load: async ({ glueUrl, module }) => instantiate(await import(glueUrl), module),
  /** @param {string} id @param {Uint8Array} bytes */
  decode(id, bytes) {
    const codes = glue.decode_brick(id, bytes);
    return codes && transfer(codes, [codes.buffer]);
  },
};

serveInWorker(functions);
