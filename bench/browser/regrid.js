// Reads a field from a dataset's bricks (docs/format.md), and regrids it for libraries that need a regular volume.

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { inflateRawSync } from "node:zlib";

const BRICK = [64, 64, 16];
const MISSING = 65535;

export const readManifest = (folder) => JSON.parse(readFileSync(join(folder, "skybrick.json")));

const objectPath = (id, ending) => `objects/${id.slice(0, 2)}/${id.slice(2)}.${ending}`;

function decodeBrick(bytes) {
  const [nx, ny, nz, axes] = bytes.subarray(4, 8);
  const planes = inflateRawSync(bytes.subarray(8));
  const codes = new Uint16Array(nx * ny * nz).map((_, n, { length }) => {
    const folded = planes[n] | (planes[length + n] << 8);
    return (folded >> 1) ^ -(folded & 1);
  });
  const strides = [1, nx, nx * ny, codes.length];
  for (const axis of [0, 1, 2].filter((axis) => axes & (1 << axis))) {
    const [stride, run] = strides.slice(axis);
    for (let n = 0; n < codes.length; n++) if (n % run >= stride) codes[n] += codes[n - stride];
  }
  return { nx, ny, nz, codes };
}

/** A variable's first field, which must be on a regular grid of longitudes and latitudes, and on pressures. */
export class Field {
  #folder;
  #index;

  constructor(folder, variable) {
    this.#folder = folder;
    const { index, axis } = readManifest(folder).variables.find(({ name }) => name === variable);
    this.#index = this.#read(this.#read(index).fields[0].field);
    const { projection, x, y, row_lengths } = this.#index.grid;
    if (axis !== "pressure" || projection !== "lon_lat" || !x.regular || !y.regular || row_lengths)
      throw new Error(`${variable} of ${folder} is not on pressures over a regular lon/lat grid`);
  }

  get grid() {
    return this.#index.grid;
  }

  /** The finest tier of which a brick is among the paths. Tiers may share a brick that is all one value. */
  finestTier(paths) {
    const tiers = this.#index.values.tiers.map((list) => this.#brickPaths(list));
    const isOwn = (path, tier) => !tiers.slice(tier + 1).some((coarser) => coarser.includes(path));
    return tiers.findIndex((bricks, tier) => bricks.some((path) => paths.has(path) && isOwn(path, tier)));
  }

  /**
   * A tier's columns at even steps of ln p from `bottom` to `top` hPa, one for each native level in
   * between; NaN where missing or below the ground. A globe is cut open opposite `middleLon`.
   */
  regrid(tier, [bottom, top], middleLon) {
    const { grid, values, ground } = this.#index;
    const [x, y] = [grid.x, grid.y].map(({ regular: { start, step, count } }) => ({
      start,
      step: step * 2 ** tier,
      count: Math.ceil(count / 2 ** tier),
    }));
    const load = (array) => array && this.#planes(array, tier, x.count, y.count);
    const [planes, floor] = [load(values), load(ground)?.[0]];
    const pressure = this.#pressure(load(this.#index.coordinate));
    const area = x.count * y.count;

    const meanHpa = (level) => planes[0].reduce((sum, _, n) => sum + pressure(level, n), 0) / area / 100;
    const depth = planes.map((_, k) => meanHpa(k)).filter((hpa) => hpa <= bottom && hpa >= top).length;
    const slices = Array.from(
      { length: depth },
      (_, k) => 100 * bottom * (top / bottom) ** (k / (depth - 1)),
    );
    const shift = grid.wraps ? Math.round(((middleLon + 540 - x.start) % 360) / x.step) : 0;
    const voxels = new Float32Array(area * depth).fill(Number.NaN);
    for (let n = 0; n < area; n++) {
      const column = n - (n % x.count) + (((n % x.count) + shift) % x.count);
      for (let k = 0, level = 1; k < depth; k++) {
        while (level < planes.length - 1 && pressure(level, column) > slices[k]) level++;
        const below = pressure(level - 1, column);
        const share = Math.log(slices[k] / below) / Math.log(pressure(level, column) / below);
        if (share < -1e-6 || share > 1 + 1e-6 || slices[k] > floor?.[column]) continue;
        voxels[k * area + n] = planes[level - 1][column] * (1 - share) + planes[level][column] * share;
      }
    }
    const first = [x.start + shift * x.step, y.start];
    return { voxels, shape: [x.count, y.count, depth], first, step: [x.step, y.step] };
  }

  /** Gives the Pa of a level in a column. */
  #pressure(coordinate) {
    const { pressure, hybrid } = this.#index.levels;
    if (pressure) return (level) => pressure.pa[level];
    if (hybrid) return (level, column) => hybrid.a_pa[level] + hybrid.b[level] * coordinate[0][column];
    return (level, column) => coordinate[level][column];
  }

  #planes({ scales, tiers }, tier, width, height) {
    const planes = scales.map(() => new Float32Array(width * height).fill(Number.NaN));
    const [across, down] = [Math.ceil(width / BRICK[0]), Math.ceil(height / BRICK[1])];
    for (const [n, path] of this.#brickPaths(tiers[tier]).entries()) {
      const place = [n % across, Math.floor(n / across) % down, Math.floor(n / across / down)];
      const [left, front, lowest] = place.map((count, axis) => count * BRICK[axis]);
      const { nx, ny, nz, codes } = decodeBrick(readFileSync(join(this.#folder, path)));
      for (let row = 0; row < ny * nz; row++) {
        const level = lowest + Math.floor(row / ny);
        const [[offset, step], start] = [scales[level] ?? [], (front + (row % ny)) * width + left];
        for (let i = 0; i < nx; i++) {
          const code = codes[row * nx + i];
          if (code !== MISSING) planes[level][start + i] = offset + code * step;
        }
      }
    }
    return planes;
  }

  #brickPaths(list) {
    return this.#read(list).bricks.map(([id]) => objectPath(id, "bin"));
  }

  #read(id) {
    return JSON.parse(readFileSync(join(this.#folder, objectPath(id, "json"))));
  }
}
