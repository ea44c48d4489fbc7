// The limits on what comes from outside. This needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { checkMessage, parseJson } from "../../web/network/json.js";
import { plainName } from "../../web/ui/download.js";
import { MemoryShare } from "../../web/worker/budget.js";

const nested = (depth) => "[".repeat(depth) + "]".repeat(depth);

test("JSON is refused by its nesting and its count, and strings count for neither", () => {
  const plain = { [`\\"${nested(100)}`]: ["\\", "[".repeat(100), { a: [1, 2] }] };
  assert.deepEqual(parseJson(JSON.stringify(plain)), plain);
  assert.equal(JSON.stringify(parseJson(nested(64))), nested(64));
  assert.throws(() => parseJson(nested(65)), /nested more than 64/);
  assert.throws(() => parseJson(`[${"0,".repeat(5e6)}0]`), /over 5000000 values/);
});

test("a message counts as what it would be when written out", () => {
  checkMessage([{ scene: { layers: [{ type: "slice", at: undefined }] } }, null, 1]);
  const cycle = {};
  cycle.again = cycle;
  assert.throws(() => checkMessage(cycle), /nested/);
  let bomb = [];
  for (let depth = 0; depth < 10; depth++) bomb = Array(100).fill(bomb);
  assert.throws(() => checkMessage(bomb), /values/);
  assert.throws(() => checkMessage(Array(2 ** 32 - 1)), /values/);
  assert.throws(() => checkMessage(Array(65).fill("x".repeat(1 << 20))), /64 MB of text/);
  assert.throws(() => checkMessage([new Uint8Array(9)]), /only what JSON can/);
});

test("a title is only a short name in a file's name", () => {
  assert.equal(plainName('../模式 "a"\u202egnp.exe\r\n'), "-模式-a-gnp-exe-");
  assert.equal(plainName("𠀀".repeat(500)), "𠀀".repeat(60));
});

test("a canvas has at most the pixels of an 8K screen", () => {
  assert.equal(MemoryShare.pixelRatio({ size: [3840, 2160], pixel_ratio: 2 }), 2);
  assert.equal(MemoryShare.pixelRatio({ size: [2 ** 14, 2 ** 13], pixel_ratio: 2 }), 0.5);
});
