// A way to a server that counts what comes back, and may be slow. The page's own records would miss its workers'.

import { connect, createServer } from "node:net";
import { pipeline } from "node:stream/promises";
import { setTimeout as pause } from "node:timers/promises";
import { listen } from "./measure.js";

const PACKET_BYTES = 16_000;

/** All connections share the link's rate. A request takes the whole round trip. */
export async function relay(test, url, { mbitPerS = Infinity, roundTripMs = 0 } = {}) {
  const arrivals = [];
  let freeAt = 0;
  async function* up(chunks) {
    for await (const chunk of chunks) yield roundTripMs ? await pause(roundTripMs, chunk) : chunk;
  }
  async function* down(chunks) {
    for await (const chunk of chunks) {
      for (let at = 0; at < chunk.length; at += PACKET_BYTES) {
        const packet = chunk.subarray(at, at + PACKET_BYTES);
        // A timer that is a little late must not slow the link down.
        freeAt = Math.max(freeAt, performance.now() - 10) + (packet.length * 8) / (mbitPerS * 1000);
        if (freeAt > performance.now()) await pause(freeAt - performance.now());
        arrivals.push({ at: Date.now(), length: packet.length });
        yield packet;
      }
    }
  }
  const server = createServer({ noDelay: true }, (browser) => {
    const upstream = connect({ port: new URL(url).port, host: "127.0.0.1", noDelay: true });
    // The browser cuts the connection of a request that it no longer wants.
    pipeline(browser, up, upstream, down, browser).catch(() => {});
  });
  const bytesBy = (time) => arrivals.reduce((sum, { at, length }) => sum + (at <= time ? length : 0), 0);
  return { url: await listen(test, server), bytesBy };
}
