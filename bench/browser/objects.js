// Reads a dataset's indexes and bricks (docs/reference/format.md).
// It trusts them, and knows only the newest version.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";

const GROUP = 128;

export const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "skybrick.json")));

/** Gives a function that takes the next so many bits, at most 8. */
function bitsOf(bytes) {
  let at = 0;
  return (count) => {
    const field = ((bytes[at >> 3] | (bytes[(at >> 3) + 1] << 8)) >> (at & 7)) & ((1 << count) - 1);
    at += count;
    return field;
  };
}

function readNumbers(body, count) {
  let at = 0;
  const [kinds, two, four, eight, low, high] = Array.from({ length: 6 }, () => {
    const stream = body.subarray(at + 4, at + 4 + body.readUInt32LE(at));
    at += 4 + stream.length;
    return bitsOf(stream.length ? inflateRawSync(stream) : stream);
  });
  const [quotients, raw] = [{ 2: two, 4: four, 8: eight }, bitsOf(body.subarray(at))];
  let kind;
  return new Uint16Array(count).map((_, n) => {
    if (n % GROUP === 0) kind = kinds(8);
    if (!kind) return 0;
    const [width, shift] = [kind >> 4, kind & 15];
    const quotient = quotients[width](width);
    return ((quotient === (1 << width) - 1 ? low(8) | (high(8) << 8) : quotient) << shift) | raw(shift);
  });
}

function decodeBrick(bytes) {
  const [nx, ny, nz, predictor] = bytes.subarray(4, 8);
  const numbers = readNumbers(bytes.subarray(8), nx * ny * nz);
  const codes = predictor & 7 ? numbers.map((folded) => (folded >> 1) ^ -(folded & 1)) : numbers;
  const strides = [1, nx, nx * ny, codes.length];
  for (const axis of [0, 1, 2].filter((axis) => predictor & (1 << axis))) {
    const [stride, run] = strides.slice(axis);
    for (let n = 0; n < codes.length; n++) if (n % run >= stride) codes[n] += codes[n - stride];
  }
  const rotation = predictor >> 4;
  return { nx, ny, nz, codes: codes.map((code) => (code << rotation) | (code >> (16 - rotation))) };
}

/** An object can be read once the manifest or the index that names it has been. */
export class Objects {
  #folder;
  #places = new Map();
  #packs = new Map();

  constructor(folder) {
    this.#folder = folder;
    this.manifest = readManifest(folder);
    this.#note(this.manifest.places);
  }

  /** The path of its pack, and its first and last byte there. */
  place(id) {
    return this.#places.get(id);
  }

  index(id) {
    const record = this.#bytes(id);
    const [length, content] = [record.readUInt32LE(4), inflateRawSync(record.subarray(24))];
    this.#note(JSON.parse(content.subarray(length)), this.place(id).path);
    return JSON.parse(content.subarray(0, length));
  }

  brick(id) {
    return decodeBrick(this.#bytes(id));
  }

  #note(places, ownPath) {
    for (const { pack, objects } of places) {
      const path = pack ? `objects/${pack.slice(0, 2)}/${pack.slice(2)}.bin` : ownPath;
      for (const [id, first, length] of objects)
        this.#places.set(id, { path, first, last: first + length - 1 });
    }
  }

  #bytes(id) {
    const { path, first, last } = this.place(id);
    if (!this.#packs.has(path)) this.#packs.set(path, readFileSync(join(this.#folder, path)));
    return this.#packs.get(path).subarray(first, last + 1);
  }
}
