// Layers for a forecaster's usual questions, offered where the data allow them.

/** @import { Driver } from "../element/driver.js" */
/** @import { Cut, Draft, Layer, Pair, Part } from "../types.js" */
/** @import { Context } from "./page.js" */
/** @typedef {keyof typeof text.presetNames} Name */
import { text } from "../strings.js";
import { firstCut } from "./card/cuts.js";
import { setChartMode } from "./chart-mode.js";
import { CHART_UNITS, charts } from "./charts.js";
import { conveyorBelt } from "./conveyor.js";
import { ALTITUDE, hasAloft, MOST_LAYERS, manifestOf, variableIn } from "./describe.js";
import { button, h } from "./dom.js";
import { findEye } from "./eye.js";
import { fold } from "./fields.js";
import { roundTo } from "./format.js";
import { keepBox, MINUS_20_K, markStorm } from "./radar/storm.js";
import { valueUnit } from "./units.js";
import { viewsVortex, viewVortex, vortex } from "./vortex.js";

const FREEZING_K = 273.15;
/** From the poles to the tropics: the tropopause's potential temperature, and the freezing level. @type {Pair[]} */
const [TROPOPAUSE_K, FREEZING_M] = [
  [280, 380],
  [0, 5500],
];
/** Shell and core in m/s: the first pair that the winds exceed by a tenth. */
const JET_SPEEDS = [
  [40, 55],
  [30, 40],
  [20, 30],
];
/** Where Beaufort 8 and 12 begin, by the unit shown. */
const STORM_SPEEDS = { kt: [34, 64], "m/s": [17, 33] };
/** Tropical cyclones come this near to the equator in any month, and that far from it in their season. */
const [ALL_YEAR_LAT, SEASON_LAT] = [15, 30];
/** The months of that season. */
const SEASONS = { north: [5, 6, 7, 8, 9, 10, 11], south: [11, 12, 1, 2, 3, 4] };
/** Idealised runs start on one of these days, which says nothing of their season. */
const PLACEHOLDER_DAY = /^(0...|1970|2000)-01-01T00:00/;
/** They are seen from straight above. @type {Name[]} */
const CHARTS = ["surface", "hpa850", "hpa500", "hpa300"];
/** In hPa: what the other presets can count on when they leave the vortex. @type {Pair} */
const TROPOSPHERE = [1000, 100];
/** The units in which a preset's values are round. It sets those that the user has not. @type {[Name[], Draft["units"]][]} */
const UNITS = [
  [CHARTS, CHART_UNITS],
  [["freezing", "cloud", "hail"], { temperature: "C" }],
];
/** In 1/s. */
const MESOCYCLONE_SHEAR = 0.006;
const EYE_RADIUS_KM = 60;
const STORM_VIEW = { distance_km: 1100, exaggeration: 12 };

/**
 * Whether the place and the month allow a tropical cyclone. Looking for one would fetch fields that are not on show.
 * @param {Pair} latitudes Of the domain.
 * @param {string} time The dataset's first.
 * @param {number} share Of the latitudes, that must be within their reach.
 */
function allowsCyclones([south, north], time, share) {
  // A whole hemisphere always has gales of other storms.
  if (north - south > 80) return false;
  const [month, part] = [Number(time.slice(5, 7)), share * (north - south)];
  const reach = (/** @type {number[]} */ season) =>
    season.includes(month) || PLACEHOLDER_DAY.test(time) ? SEASON_LAT : ALL_YEAR_LAT;
  return south + part <= reach(SEASONS.north) && north - part >= -reach(SEASONS.south);
}

/**
 * Each gives its layers, or nothing where the data do not allow them.
 * @param {Driver} driver
 * @param {Draft} scene
 * @returns {Record<Name, (() => Layer[] | Promise<Layer[]>) | false | undefined>}
 */
function recipes(driver, scene) {
  /** The first dataset that has all of them aloft, with the first as its variable. @param {string[]} names */
  const find = (...names) =>
    [undefined, ...Object.keys(scene.datasets ?? {})]
      .map((dataset) => ({ dataset, variable: names[0] }))
      .find(({ dataset }) => names.every((name) => hasAloft(manifestOf(driver, scene, dataset), name)));
  /** @param {Partial<Layer>} source @param {number} value @param {Partial<Layer>} members @returns {Layer} */
  const surface = (source, value, members) => ({ type: "isosurface", ...source, value, ...members });

  const [wind, echo, heat] = [
    find("wind_speed"),
    find("clean_reflectivity") ?? find("reflectivity"),
    find("temperature"),
  ];
  const shear = find("azimuthal_shear");
  const vorticity = find("potential_vorticity", "potential_temperature");
  const moisture = find("relative_humidity", "temperature");
  const lines = find("geopotential_height") ?? heat;
  const vertical = viewsVortex(scene) ? { ...scene.vertical, range: TROPOSPHERE } : scene.vertical;
  const { axis, range = [0, 0] } = vertical;
  const reachesJets = axis === "pressure" ? range[1] <= 300 : range[1] >= 9000;
  // Winds that are not on show are not fetched for this.
  const isWindShown = scene.layers.some(({ variable }) => variable === wind?.variable);
  const most = (wind && isWindShown && driver.histogram(wind)?.range[1]) || Infinity;
  const { south, north } = driver.status.reach;
  // A radar may stand at the edge of a model's domain.
  const isTropical = allowsCyclones([south, north], driver.manifest?.times[0] ?? "", echo ? 0 : 0.25);

  /** @param {Partial<Layer>} source @returns {Layer[]} */
  const jet = (source) => {
    const speeds = JET_SPEEDS.find(([, core]) => most >= 1.1 * core) ?? JET_SPEEDS[2];
    const { name, own, shown } = valueUnit("m/s", scene);
    const [shell, core] = speeds.map((speed) => (name === "kt" ? own(roundTo(shown(speed), 10)) : speed));
    return [
      surface(source, shell, { color: "#5eb1e8", opacity: 0.25 }),
      surface(source, core, { color: "#f09a36" }),
    ];
  };
  /** @param {Partial<Layer>} source @returns {Layer[]} */
  const cloud = (source) => [
    {
      type: "volume",
      ...source,
      palette: "cloud",
      range: [80, 100],
      opacity: [
        [85, 0],
        [100, 0.45],
      ],
    },
    surface(source, 95, {
      color: "#d9569f",
      where: { variable: "temperature", range: [MINUS_20_K, FREEZING_K] },
    }),
  ];
  /** @param {Partial<Layer>} source @returns {Layer[]} */
  const hail = (source) => [
    surface(source, 50, { color: "#f0503c", opacity: 0.25 }),
    surface(source, 60, { color: "#c92fd6" }),
    ...(heat ? [surface(heat, MINUS_20_K, { color: "#5eb1e8", opacity: 0.35 })] : []),
  ];
  /** @param {Partial<Layer>} source @returns {Promise<Layer[]>} */
  const cutAway = async (source) => {
    const quadrant = { ...firstCut(driver, scene), ...(await findEye(driver, source)) };
    return [{ type: "volume", ...source, clip: { quadrant } }];
  };
  /** The jets above would hide it. @param {Partial<Layer>} source @returns {Layer[]} */
  const stormWinds = (source) => {
    const [level, at] = axis === "pressure" ? [[1100, 500], 850] : [[0, 5500], 1500];
    const clip = /** @type {Layer["clip"]} */ ({ level });
    const { name, own } = valueUnit("m/s", scene);
    const [gale, hurricane] = STORM_SPEEDS[name === "kt" ? name : "m/s"].map(own);
    return [
      surface(source, gale, { color: "#5eb1e8", opacity: 0.2, clip }),
      surface(source, hurricane, { color: "#db5f7e", clip }),
      { type: "barbs", dataset: source.dataset, axis: "level", at },
    ];
  };

  return {
    ...charts(driver, { ...scene, vertical }),
    jet: reachesJets && wind && (() => jet(wind)),
    vortex: vortex(driver, scene),
    conveyor: conveyorBelt(driver, { ...scene, vertical }),
    tropopause:
      reachesJets &&
      vorticity &&
      (() => [
        surface(vorticity, 2, {
          tropopause: true,
          color_by: "potential_temperature",
          palette: "spectral",
          range: TROPOPAUSE_K,
        }),
      ]),
    freezing:
      heat &&
      (() => {
        const heights = variableIn(manifestOf(driver, scene, heat.dataset), "geopotential_height");
        const colors = heights ? { color_by: heights.name, range: FREEZING_M } : { color_by: ALTITUDE };
        return [surface(heat, FREEZING_K, { palette: "spectral", ...colors })];
      }),
    cloud: moisture && (() => cloud(moisture)),
    spaghetti:
      (driver.manifest?.members.length ?? 0) > 1 &&
      lines &&
      !lines.dataset &&
      (() => [{ type: "contours", ...lines, spaghetti: true }]),
    hail: echo && (() => hail(echo)),
    hailSize:
      variableIn(driver.manifest, "hail_size") &&
      echo &&
      (() => [
        { type: "slice", variable: "hail_size" },
        surface(echo, 40, { color: "#9fb4c8", opacity: 0.15 }),
      ]),
    rotation:
      shear &&
      echo &&
      (() => [
        // Cyclonic is clockwise south of the equator.
        surface(shear, Math.sign(south + north) * MESOCYCLONE_SHEAR, { color: "#e0303c" }),
        surface(echo, 40, { color: "#5eb1e8", opacity: 0.2 }),
      ]),
    cyclone: isTropical && (echo ? () => cutAway(echo) : wind && (() => stormWinds(wind))),
  };
}

/** On a continent, a storm is a speck, and as tall as a tower. @param {Draft} scene @param {Cut} centre */
function closeIn({ camera, vertical }, { lon, lat }, distanceKm = 0) {
  if (distanceKm <= STORM_VIEW.distance_km) return;
  Object.assign(camera, { lon, lat, distance_km: STORM_VIEW.distance_km });
  vertical.exaggeration = Math.min(vertical.exaggeration ?? Infinity, STORM_VIEW.exaggeration);
}

/** Beside the vortex, only the bottom comes down. @param {Draft} scene @param {boolean} isAdded */
function leaveVortex(scene, isAdded) {
  const { axis, range = TROPOSPHERE } = scene.vertical;
  scene.vertical = isAdded ? { axis, range: [TROPOSPHERE[0], range[1]] } : {};
}

/** @param {Context} context @param {(index: number) => void} openCard @returns {Part} */
export function presets({ driver, edit, say }, openCard) {
  /** @param {Name} name @param {boolean} isAdded */
  async function apply(name, isAdded) {
    const { tooManyLayers } = text;
    const recipe = recipes(driver, /** @type {Draft} */ (driver.scene))[name];
    if (!recipe) return;
    const layers = await recipe();
    edit((scene) => {
      keepBox(scene, layers);
      // The section along the path has a panel of its own, which stays.
      const kept = scene.layers.filter(({ axis }) => isAdded || axis === "path");
      scene.layers = isAdded ? [...kept, ...layers] : [...layers, ...kept];
      if (scene.layers.length > MOST_LAYERS) throw new Error(tooManyLayers(MOST_LAYERS));
      for (const [names, units] of UNITS)
        if (names.includes(name)) scene.units = { ...units, ...scene.units };
      if (!isAdded) setChartMode(driver, scene, CHARTS.includes(name));
      if (name === "vortex") viewVortex(driver, scene, isAdded);
      else if (viewsVortex(scene)) leaveVortex(scene, isAdded);
      const eye = layers[0].clip?.quadrant;
      if (eye) closeIn(scene, eye, driver.scene.camera?.distance_km);
      if (eye && (driver.manifest?.times.length ?? 0) > 1)
        markStorm(scene, [eye.lon, eye.lat], EYE_RADIUS_KM);
      openCard(-1);
    });
  }
  /** @param {Name} name @param {boolean} isAdded */
  const applier = (name, isAdded) => () => apply(name, isAdded).catch((error) => say(error.message));
  const names = /** @type {Name[]} */ (Object.keys(text.presetNames));
  const chips = names.map((name) =>
    h(
      "div",
      "preset",
      h("button", { title: text.presetHints[name], onclick: applier(name, false) }, text.presetNames[name]),
      button("add", text.addPreset(text.presetNames[name]), applier(name, true)),
    ),
  );
  const part = fold(text.presets, [{ node: h("div", "presets", ...chips), update() {} }], true);
  return {
    node: part.node,
    update({ scene }) {
      const offered = recipes(driver, scene);
      for (const [n, name] of names.entries()) chips[n].hidden = !offered[name];
      part.node.hidden = chips.every(({ hidden }) => hidden);
    },
  };
}
