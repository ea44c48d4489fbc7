// The scenes that are timed, by the rules of crates/bench/src/case.rs.

import { readFileSync } from "node:fs";

const rules = JSON.parse(readFileSync(new URL("../../crates/bench/cases.json", import.meta.url), "utf8"));
const [THRESHOLDS, NEARNESS] = [rules.thresholds, rules.views].map((list) => Object.fromEntries(list));

/** Where the field is strongest. The outer quarters are left out, so that the data fill a close-up. */
function core({ voxels, shape: [nx, ny], first, step }) {
  const isInner = (index, count) => index >= count >> 2 && index < count - (count >> 2);
  let strongest = { value: Number.NEGATIVE_INFINITY };
  voxels.forEach((value, n) => {
    const [i, j] = [n % nx, Math.floor(n / nx) % ny];
    if (value > strongest.value && isInner(i, nx) && isInner(j, ny)) strongest = { value, i, j };
  });
  return {
    lon: ((first[0] + strongest.i * step[0] + 540) % 360) - 180,
    lat: first[1] + strongest.j * step[1],
  };
}

/** Gives `{view: {layerType: {threshold: scene}}}`, from a dataset's default scene and its regridded field. */
export function cases({ camera, vertical, layers: [{ variable }] }, volume) {
  const sorted = volume.voxels.filter((value) => !Number.isNaN(value)).sort();
  const quantile = (share) => sorted[Math.floor(share * sorted.length)];
  const looks = {
    isosurface: (value) => ({ value, color: "#e69632" }),
    volume: (value) => ({
      palette: "viridis",
      opacity: [
        [value, 0],
        [quantile(0.999), 0.6],
      ],
    }),
  };
  const each = (table, make) => Object.fromEntries(Object.keys(table).map((key) => [key, make(key)]));
  return each(NEARNESS, (view) => {
    const isClose = view === "close-up";
    const distance_km = camera.distance_km * NEARNESS[view];
    const setting = {
      map: false,
      vertical: { ...vertical, exaggeration: vertical.exaggeration / (isClose ? 2 : 1) },
      camera: { ...camera, ...(isClose && core(volume)), distance_km, heading: 0, pitch: rules.pitch },
    };
    // The peers have no shade.
    const layer = (type, threshold) => ({
      type,
      variable,
      lit: false,
      ...looks[type](quantile(THRESHOLDS[threshold])),
    });
    return each(looks, (type) =>
      each(THRESHOLDS, (threshold) => ({ ...setting, layers: [layer(type, threshold)] })),
    );
  });
}
