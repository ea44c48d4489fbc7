// What the measurements share.

import { once } from "node:events";
import { deflateRawSync } from "node:zlib";

export const SCREEN = { viewport: { width: 960, height: 600 }, deviceScaleFactor: 1 };
export const FULL_HD = { ...SCREEN, viewport: { width: 1920, height: 1080 } };

export const report = (measure, name, value) => console.log(JSON.stringify({ measure, case: name, value }));

export const median = (numbers) => numbers.toSorted((a, b) => a - b)[numbers.length >> 1];

/** Runs a server on loopback for the length of a test, and gives its URL. */
export async function listen(test, server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => void server.close());
  return `http://127.0.0.1:${server.address().port}/`;
}

/** The fragment of a scene with one layer. Without it, the default view would be fetched first. */
export const linkTo = (layer) =>
  `#scene=1.${deflateRawSync(JSON.stringify({ layers: [layer] })).toString("base64url")}`;
