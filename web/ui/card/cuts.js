// Cutting layers open with a box, an oblique plane or a quadrant.

/** @import { Driver } from "../../element/driver.js" */
/** @import { Cut, Draft, Layer, Pair } from "../../types.js" */
/** @import { Places } from "../places.js" */
/** @import { Card, Control, State } from "./card.js" */
/** @typedef {NonNullable<Layer["clip"]>} Clip */
import { text } from "../../strings.js";
import { isOfWind } from "../describe.js";
import { h } from "../dom.js";
import { bound, group, reveal, segments, toggle } from "../fields.js";
import { clamp, niceStep, roundTo } from "../format.js";
import { KM_PER_DEGREE, placesOf } from "../places.js";
import { slider, span } from "../sliders.js";
import { unit } from "../units.js";

/** A first box reaches this share of the camera's distance to each side, which is about half the view. */
const BOX_REACH = 0.14;
/** A cut's slider reaches this share, which is a little beyond the view. So it gets finer with the zoom. */
const SLIDER_REACH = 0.4;
const SIDES = /** @type {const} */ (["lon", "lat"]);

/** @param {Layer} layer @param {Clip} members */
export function setClip(layer, members) {
  const clip = { ...layer.clip, ...members };
  layer.clip = Object.values(clip).some(Boolean) ? clip : undefined;
}

/** Lines are not cut. @param {Layer} layer */
export const isCuttable = ({ type }) => type !== "contours" && !isOfWind({ type });

/** @param {Layer} layer @returns {Clip} */
const cutsOf = ({ clip: { lon, lat, plane, quadrant } = {} }) => ({ lon, lat, plane, quadrant });

/** @param {Layer} layer @param {Draft} scene */
const isShared = (layer, { layers }) =>
  layers.filter(isCuttable).every((other) => JSON.stringify(cutsOf(other)) === JSON.stringify(cutsOf(layer)));

/**
 * For each side, where the camera looks and how many degrees that share of its distance is there.
 * @param {Driver} driver @param {Draft} scene @param {number} share
 */
function sightOf(driver, { camera: { lon = 0, lat = 0, distance_km = 1 } }, share) {
  const reach = (share * distance_km) / KM_PER_DEGREE;
  const [west, east] = driver.status.lon_lat_limits[0];
  return [
    {
      target: lon - 360 * Math.round((lon - (west + east) / 2) / 360),
      reach: reach / Math.max(0.2, Math.cos((lat * Math.PI) / 180)),
    },
    { target: lat, reach },
  ];
}

/** What the camera looks at, or the domain's middle while all of it is in view. @param {Driver} driver @param {Draft} scene */
function focusOf(driver, scene) {
  const sight = sightOf(driver, scene, BOX_REACH);
  return driver.status.lon_lat_limits.map(([low, high], side) => {
    const { shown, own } = placesOf(driver.shown).unit(SIDES[side]);
    const { target, reach } = sight[side];
    const step = niceStep(shown(sight[1].reach) / 50);
    const half = Math.min(reach, (high - low) / 4);
    const at = half < reach ? (low + high) / 2 : clamp(target, low, high);
    const [from, centre, to] = [at - half, at, at + half].map((x) =>
      own(roundTo(shown(clamp(x, low, high)), step)),
    );
    return { centre, box: /** @type {Pair} */ ([from, to]) };
  });
}

/** A cut that opens towards the camera. @param {Driver} driver @param {Draft} scene @returns {Cut} */
export function firstCut(driver, scene) {
  const [lon, lat] = focusOf(driver, scene).map(({ centre }) => centre);
  return { lon, lat, facing: Math.round((scene.camera.heading ?? 0) + 180) % 360 };
}

/** @param {Card} card @param {Places} places @returns {Control} */
export function cutControls({ driver, change }, places) {
  /** Layers that are cut alike stay so. @param {(clip: Clip, scene: Draft) => Clip} changed */
  const cut = (changed, isDragged = false) =>
    change((layer, scene) => {
      const members = changed(layer.clip ?? {}, scene);
      for (const other of isShared(layer, scene) ? scene.layers.filter(isCuttable) : [layer])
        setClip(other, members);
    }, isDragged);
  const units = SIDES.map(places.unit);
  /** @param {number} side */
  function limits(side) {
    const { shown, own } = units[side];
    return /** @type {Pair} */ (
      driver.status.lon_lat_limits[side].map((end) => own(roundTo(shown(end), 0.01)))
    );
  }
  /** The part of them that is in view, widened to hold the cut. @param {number} side @param {Draft} scene @param {number[]} held */
  function nearLimits(side, scene, held) {
    const [low, high] = limits(side);
    const { target, reach } = sightOf(driver, scene, SLIDER_REACH)[side];
    const at = clamp(target, low, high);
    const places = [at - reach, at + reach, ...held.filter((end) => end > low && end < high)];
    return [Math.max(low, Math.min(...places)), Math.min(high, Math.max(...places))];
  }

  const kinds = /** @type {["box" | "plane" | "quadrant", string][]} */ (Object.entries(text.cuts));
  /** A cut's sliders appear below the button that chose it. */
  let isChosen = false;
  const chooser = segments(text.cut, kinds, (kind) =>
    cut((clip, scene) => {
      isChosen = true;
      if (kind !== "box") return { [kind]: clip[kind] ? undefined : firstCut(driver, scene) };
      const [lon, lat] = clip.lon || clip.lat ? [] : focusOf(driver, scene).map(({ box }) => box);
      return { lon, lat };
    }),
  );

  /** @type {Control[]} */
  const box = SIDES.map((name, side) =>
    bound(
      span(places.axes[name], (ends, isDragged) => cut(() => ({ [name]: ends ?? limits(side) }), isDragged)),
      ({ layer: { clip }, scene }) =>
        (clip?.lon || clip?.lat) && {
          value: clip[name],
          whole: limits(side),
          limits: nearLimits(side, scene, clip[name] ?? []),
          unit: units[side],
        },
    ),
  );

  /** @param {"plane" | "quadrant"} kind @returns {Control} */
  function slanted(kind) {
    /** @param {keyof Cut} member @param {string} label @param {(scene: Draft, value: number) => number[]} ends */
    const control = (member, label, ends, shownUnit = unit("°")) =>
      bound(
        slider(label, (value, isDragged) =>
          cut((clip) => ({ [kind]: { ...clip[kind], [member]: value } }), isDragged),
        ),
        (/** @type {State} */ { layer, scene }) => {
          const value = layer.clip?.[kind]?.[member] ?? 0;
          return { value, limits: ends(scene, value), unit: shownUnit };
        },
      );
    const controls = group([
      ...SIDES.map((name, side) =>
        control(name, places.axes[name], (scene, at) => nearLimits(side, scene, [at]), units[side]),
      ),
      control("facing", text.facing, () => [0, 360]),
      ...(kind === "plane" ? [control("tilt", text.tilt, () => [-90, 90])] : []),
    ]);
    controls.node.prepend(h("b", "", text.cuts[kind]));
    Object.assign(controls.node, { role: "group", ariaLabel: text.cuts[kind] });
    return bound(controls, (state) => state.layer.clip?.[kind] && state);
  }

  const sharing = toggle(text.cutAll, (isOn) =>
    change((layer, { layers }) => {
      const members = cutsOf(isOn ? layer : { type: layer.type });
      for (const other of layers.filter(isCuttable)) if (other !== layer) setClip(other, members);
    }),
  );
  /** @type {Control} */
  const all = group([
    bound(chooser, ({ layer: { clip } }) => ({
      pressed: [(clip?.lon || clip?.lat) && "box", clip?.plane && "plane", clip?.quadrant && "quadrant"],
    })),
    bound(
      sharing,
      ({ layer, scene }) =>
        scene.layers.filter(isCuttable).length > 1 &&
        Object.values(cutsOf(layer)).some(Boolean) && { value: isShared(layer, scene) },
    ),
    ...box,
    slanted("plane"),
    slanted("quadrant"),
  ]);
  return {
    node: all.node,
    update(state) {
      all.update(state);
      if (isChosen) reveal(all.node);
      isChosen = false;
    },
  };
}
