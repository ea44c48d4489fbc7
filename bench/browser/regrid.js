// Reads a field from a dataset's bricks, and regrids it for libraries that need a regular volume.

import { Objects } from "./objects.js";

const BRICK = [64, 64, 16];
const MISSING = 65535;

/** A variable's first field, which must be on a regular grid of longitudes and latitudes, and on pressures. */
export class Field {
  #objects;
  #index;

  constructor(folder, variable) {
    this.#objects = new Objects(folder);
    const { index, axis } = this.#objects.manifest.variables.find(({ name }) => name === variable);
    const root = this.#objects.index(index);
    const [{ field }] = root.fields ?? this.#objects.index(root.pages[0]).fields;
    this.#index = this.#objects.index(field);
    const { projection, x, y, row_lengths } = this.#index.grid;
    if (axis !== "pressure" || projection !== "lon_lat" || !x.regular || !y.regular || row_lengths)
      throw new Error(`${variable} of ${folder} is not on pressures over a regular lon/lat grid`);
  }

  get grid() {
    return this.#index.grid;
  }

  /**
   * The finest tier with a brick at either end of a request's range; those between may only bridge a gap.
   * Tiers may share a brick that is all one value.
   */
  finestTier(requests) {
    const tiers = this.#index.values.tiers.map((list) => this.#bricks(list));
    const isOwn = (id, tier) => !tiers.slice(tier + 1).some((coarser) => coarser.includes(id));
    const isAsked = ({ path, first, last }) =>
      requests.some(({ url, range }) => url.endsWith(path) && (range[0] === first || range[1] === last));
    const finest = tiers.findIndex((ids, tier) =>
      ids.some((id) => isAsked(this.#objects.place(id)) && isOwn(id, tier)),
    );
    if (finest < 0) throw new Error("no request was for a brick of the field");
    return finest;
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
    for (const [n, id] of this.#bricks(tiers[tier]).entries()) {
      const place = [n % across, Math.floor(n / across) % down, Math.floor(n / across / down)];
      const [left, front, lowest] = place.map((count, axis) => count * BRICK[axis]);
      const { nx, ny, nz, codes } = this.#objects.brick(id);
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

  #bricks(list) {
    return this.#objects.index(list).bricks.map(([id]) => id);
  }
}
