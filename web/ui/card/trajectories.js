// Where a layer's parcels start, how long they go, and which of them show.

/** @import { Layer, Pair } from "../../types.js" */
/** @import { Card, Control } from "./card.js" */
import { locate, pickAt } from "../../element/queries.js";
import { text } from "../../strings.js";
import { describe, hasAloft, hasVerticalMotion } from "../describe.js";
import { bound, choice, optionalNumber, row, toggle } from "../fields.js";
import { joined, roundTo, utc } from "../format.js";
import { span } from "../sliders.js";
import { unit } from "../units.js";

/** A click on the map starts parcels at these shares of the way up. */
const STACK = [0.1, 0.25, 0.45, 0.65, 0.85];
const MOST_POINTS = 64;

/** A click on a layer starts a parcel just there. @param {Card} card @returns {Control} */
function placer({ driver, change, tools }) {
  let isBegun = false;
  const button = tools.add({
    name: "seeds",
    icon: "trajectories",
    label: text.flow.place,
    hint: text.flow.placeHint,
    onStart: () => (isBegun = false),
    async onTap(pixel) {
      const [hit, [place]] = await Promise.all([
        pickAt(driver, ...pixel).catch(() => null),
        locate(driver, pixel),
      ]);
      const [bottom, top] = driver.scene.vertical?.range ?? [0, 0];
      const [lon, lat] = (hit ? [hit.lon, hit.lat] : (place ?? [])).map((degrees) => roundTo(degrees, 1e-3));
      if (lon === undefined) return;
      const levels = hit
        ? [hit.pressure_hpa ?? hit.height_m ?? 0]
        : STACK.map((it) => bottom + (top - bottom) * it);
      change((layer) => {
        const added = levels.map((level) => [lon, lat, roundTo(level, 0.1)]);
        const points = [...((isBegun && layer.seeds?.points) || []), ...added].slice(-MOST_POINTS);
        Object.assign(layer, { seeds: { points }, ascent: undefined });
      });
      isBegun = true;
    },
  });
  return { node: row(text.flow.place, button), update() {} };
}

/** @param {Card} card @returns {Control} */
function origin({ driver, change }) {
  /** @type {Layer[]} */
  let surfaces = [];
  const menu = choice(text.flow.from, (chosen) =>
    change((layer) => {
      const { variable = "", value = 0 } = surfaces[Number(chosen)] ?? {};
      layer.seeds = { ...layer.seeds, points: undefined, on: variable ? { variable, value } : undefined };
    }),
  );
  return bound(menu, ({ layer: { seeds, dataset }, scene }) => {
    surfaces = scene.layers.filter(
      (it) => it.type === "isosurface" && it.dataset === dataset && !it.minus && !it.statistic,
    );
    const options = surfaces.map((surface, n) => {
      const { name, position } = describe(driver, scene, surface);
      return [`${n}`, joined(name, position)];
    });
    const at = surfaces.findIndex(
      ({ variable, value }) => variable === seeds?.on?.variable && value === seeds?.on?.value,
    );
    const value = seeds?.points ? "points" : seeds?.on ? `${at}` : "box";
    const own = { points: text.flow.points, "-1": text.types.isosurface };
    const current = Object.entries(own).filter(([key]) => key === value);
    return { value, options: [["box", text.cuts.box], ...current, ...options] };
  });
}

/** @param {Card} card @returns {Control[]} */
function boxControls({ driver, change }) {
  /** @param {Layer["seeds"]} members @param {boolean} [isDragged] */
  const assign = (members, isDragged) =>
    change((layer) => (layer.seeds = { ...layer.seeds, ...members }), isDragged);
  const sides = /** @type {const} */ (["lon", "lat"]).map(
    (axis, n) =>
      /** @type {Control} */ (
        bound(
          span(text.axes[axis], (ends, isDragged) => assign({ [axis]: ends }, isDragged)),
          ({ layer: { seeds }, places }) => {
            const whole = /** @type {Pair} */ (driver.status.lon_lat_limits[n]);
            return !seeds?.points && { value: seeds?.[axis], whole, limits: whole, unit: places.unit(axis) };
          },
        )
      ),
  );
  return [
    ...sides,
    bound(
      span(text.levels, (level, isDragged) => assign({ level }, isDragged)),
      ({
        layer: { seeds },
        scene: {
          vertical: { range: whole },
        },
        altitude,
      }) => whole && !seeds?.points && { value: seeds?.level, whole, limits: whole, unit: altitude },
    ),
    bound(
      optionalNumber(text.flow.count, (count) => assign({ count: count && Math.round(count) })),
      ({ layer: { seeds } }) => !seeds?.points && { value: seeds?.count, unit: unit("") },
    ),
  ];
}

/** @param {Card} card @returns {{ common: Control[], rare: Control[] }} */
export function trajectoryControls(card) {
  const { assign } = card;
  /** @type {Control[]} */
  const common = [
    placer(card),
    origin(card),
    bound(
      choice(text.flow.start, (start) => assign({ start })),
      ({ layer: { start, steady }, manifest }) =>
        !steady && manifest && { value: start, options: manifest.times.map((time) => [time, utc(time)]) },
    ),
    bound(
      optionalNumber(text.flow.hours, (hours) => assign({ hours })),
      ({ layer }) => ({ value: layer.hours, unit: unit("h") }),
    ),
    bound(
      optionalNumber(text.flow.ascent, (ascent) => assign({ ascent })),
      ({ layer, scene }) => ({
        value: layer.ascent,
        unit: unit(scene.vertical.axis === "height" ? "m" : "hPa"),
        hint: text.noLimit,
      }),
    ),
  ];
  /** @type {Control} */
  const steady = bound(
    toggle(text.flow.asSteady, (steady) => assign({ steady, hours: undefined, start: undefined })),
    ({ layer, manifest }) => (manifest?.times.length ?? 0) > 1 && { value: layer.steady },
  );
  /** @type {Control} */
  const moist = bound(
    toggle(text.flow.asMoist, (moist) => assign({ moist })),
    ({ layer, manifest }) =>
      !hasVerticalMotion(manifest) && hasAloft(manifest, "dew_point") && { value: layer.moist },
  );
  return { common, rare: [...boxControls(card), steady, moist] };
}
