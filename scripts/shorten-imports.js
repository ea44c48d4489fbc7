// Renames the imports of the viewer's module in the given folder. wasm-bindgen ends each of their
// names with 16 digits that do not compress, and a visitor fetches them twice.

import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const IMPORT_SECTION = 2;
const LONG_NAME = /__wbg_\w+?_[0-9a-f]{16}/g;

const [wasmPath, gluePath] = ["_bg.wasm", ".js"].map((end) => join(process.argv[2], `skybrick-viewer${end}`));
const wasm = readFileSync(wasmPath);

/** A number in LEB128, and where it ends. @param {number} at */
function readNumber(at) {
  let [number, shift] = [0, 0];
  do number |= (wasm[at] & 127) << (7 * shift++);
  while (wasm[at++] > 127);
  return [number, at];
}

/** @param {number} number @returns {number[]} */
const leb128 = (number) => (number > 127 ? [(number & 127) | 128, ...leb128(number >> 7)] : [number]);

// A short name follows from the long one, so a script and a module of two builds still fail to link.
const shortNames = new Map();
const originals = new Set(WebAssembly.Module.imports(new WebAssembly.Module(wasm)).map(({ name }) => name));
for (const name of originals) {
  const short = `$${createHash("sha256").update(name).digest("hex").slice(0, 5)}`;
  if (name.match(LONG_NAME) && ![...shortNames.values()].includes(short)) shortNames.set(name, short);
}

let [start, size, body] = [8, 0, 8];
do {
  start = body + size;
  [size, body] = readNumber(start + 1);
} while (wasm[start] !== IMPORT_SECTION);

/** As a module holds it: after its length. @param {string} name */
const counted = (name) => String.fromCharCode(...leb128(name.length)) + name;
let section = wasm.toString("latin1", body, body + size);
for (const [name, short] of shortNames) section = section.replace(counted(name), () => counted(short));

const header = Buffer.from([IMPORT_SECTION, ...leb128(section.length)]);
const parts = [wasm.subarray(0, start), header, Buffer.from(section, "latin1"), wasm.subarray(body + size)];
writeFileSync(wasmPath, Buffer.concat(parts));
const glue = readFileSync(gluePath, "utf8").replace(LONG_NAME, (name) => shortNames.get(name) ?? name);
writeFileSync(gluePath, glue);
