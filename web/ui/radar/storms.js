// The panel's part on storms: their list, the chosen one's motion and the towns ahead, and the heights for hail.

/** @import { Draft, Layer, Pair, Part, View } from "../../types.js" */
/** @import { Context } from "../page.js" */
import { locate, modelMotionAt } from "../../element/queries.js";
import { text } from "../../strings.js";
import { hasAloft, MOST_LAYERS, manifestOf, variableIn } from "../describe.js";
import { button, h, listOf } from "../dom.js";
import { bound, fold, group, optionalNumber, row, toggle } from "../fields.js";
import { clamp, roundTo } from "../format.js";
import { addSection } from "../section-tools.js";
import { unit, valueUnit } from "../units.js";
import { cellList } from "./cells.js";
import { boxStorm, inflowOf, MINUS_20_K, markStorm, placeOf, sectionThrough } from "./storm.js";

/** From further away than this, what is clicked is no single cell. Its radius is then that share of the distance. */
const [CELL_VIEW_KM, RADIUS_SHARE] = [400, 1 / 7];
/** Until the other height is typed, the two are as far apart as in the standard atmosphere. */
const STANDARD_GAP_M = 3100;
const RADIANS = Math.PI / 180;

/** Where it comes from in degrees, and its speed. @param {Pair} motion @returns {Pair} */
const polarOf = ([east, north]) => [
  (Math.round(Math.atan2(east, north) / RADIANS) + 180) % 360,
  Math.hypot(east, north),
];

/** The first dataset that has a temperature aloft. @param {Context["driver"]} driver @param {Draft} scene */
const modelOf = (driver, scene) =>
  [undefined, ...Object.keys(scene.datasets ?? {})]
    .map((dataset) => ({ dataset }))
    .find(({ dataset }) => hasAloft(manifestOf(driver, scene, dataset), "temperature"));

/** @param {Context} context @returns {Part[]} */
function motionFields({ edit }) {
  /** @param {string} label @param {number} part Of the direction and the speed. @returns {Part} */
  const field = (label, part) =>
    bound(
      optionalNumber(label, (value) =>
        edit(({ storm }) => {
          if (!storm) return;
          const [from, speed] = (storm.motion ? polarOf(storm.motion) : [270, 10]).with(part, value ?? 0);
          const motion = [Math.sin, Math.cos].map((along) => roundTo(-speed * along(from * RADIANS), 0.001));
          storm.motion = value === undefined ? undefined : /** @type {Pair} */ (motion);
        }),
      ),
      ({ scene }) => {
        const own = part ? valueUnit("m/s", scene) : unit("°");
        const value = scene.storm?.motion && polarOf(scene.storm.motion)[part];
        return { value: value && own.own(roundTo(own.shown(value), 0.1)), unit: own };
      },
    );
  return [field(text.radar.from, 0), field(text.radar.speed, 1)];
}

/** @returns {Part} */
function townsAhead() {
  const list = h("ol", { className: "towns", ariaLabel: text.radar.ahead });
  const setTowns = listOf(list, (/** @type {View["shown"]["arrivals"][number]} */ { name, time }) =>
    h("li", "row", h("span", "name", name), h("b", "", time.slice(11, 16))),
  );
  const [heading, hint] = [h("small", "", text.radar.ahead), h("small", "", text.radar.noMotion)];
  return {
    node: h("div", "group", heading, list, hint),
    update({ scene, shown }) {
      setTowns(shown.arrivals);
      heading.hidden = list.hidden = !shown.arrivals.length;
      hint.hidden = !!scene.storm?.motion;
    },
  };
}

/** @param {Context} context @returns {Part} */
function stormActions({ driver, edit, say }) {
  const words = text.radar;
  async function takeModelMotion() {
    const { storm } = driver.scene;
    const motion = storm && (await modelMotionAt(driver, placeOf(storm)));
    if (motion) edit(({ storm }) => Object.assign(storm ?? {}, { motion }));
    else say(words.noModel);
  }
  /** @param {Draft} scene */
  function showInflow(scene) {
    const { storm } = scene;
    /** @type {Layer} */
    const cold = {
      type: "isosurface",
      ...modelOf(driver, scene),
      variable: "temperature",
      value: MINUS_20_K,
      color: "#a58cf0",
      opacity: 0.25,
    };
    const isThere = scene.layers.some(({ value }) => value === MINUS_20_K);
    if (!isThere && scene.layers.length < MOST_LAYERS) scene.layers.push(cold);
    Object.assign(scene, { sounding: storm && inflowOf(storm), units: { temperature: "C", ...scene.units } });
  }
  /** @param {Draft} scene */
  function cutSection(scene) {
    scene.path = scene.storm && sectionThrough(scene, scene.storm);
    if (driver.manifest && !addSection(scene, driver.manifest)) throw new Error(text.section.noRoom);
  }
  /** @param {Draft} scene */
  function release(scene) {
    scene.storm = undefined;
    for (const { clip } of scene.layers) if (clip) clip.lon = clip.lat = undefined;
  }
  const withModel = [
    button(
      "barbs",
      words.modelMotionHint,
      () => takeModelMotion().catch(({ message }) => say(message)),
      words.modelMotion,
    ),
    button("add", words.inflowHint, () => edit(showInflow), words.inflow),
  ];
  const section = button("add", words.sectionHint, () => edit(cutSection), words.section);
  return {
    node: h(
      "div",
      "adders",
      section,
      ...withModel,
      button("close", words.releaseHint, () => edit(release), words.release),
    ),
    update({ scene }) {
      for (const node of withModel) node.hidden = !modelOf(driver, scene);
    },
  };
}

/** @param {Context} context @returns {Part[]} */
function isothermFields({ driver, edit }) {
  return text.radar.isotherms.map((label, n) =>
    bound(
      optionalNumber(label, (m) =>
        edit((scene) => {
          const [melting, cold] = (scene.isotherms ?? [Infinity, -Infinity]).with(n, m ?? 0);
          /** @type {Pair} */
          const inOrder = n ? [cold - STANDARD_GAP_M, cold] : [melting, melting + STANDARD_GAP_M];
          scene.isotherms = m === undefined ? undefined : melting < cold ? [melting, cold] : inOrder;
        }),
      ),
      (/** @type {View} */ { scene, manifest }) =>
        variableIn(manifest, "hail_size") && {
          value: scene.isotherms?.[n],
          unit: unit("km", 1e-3),
          hint: modelOf(driver, scene) ? text.radar.byModel : "",
        },
    ),
  );
}

/** @param {Context} context @returns {Part} */
export function stormControls(context) {
  const { driver, edit, tools } = context;
  const words = text.radar;
  const marker = tools.add({
    name: "storms",
    icon: "ring",
    label: words.mark,
    hint: words.markHint,
    async onTap(pixel) {
      const [place] = await locate(driver, pixel);
      if (!place) return;
      const distance = driver.scene.camera?.distance_km ?? 0;
      const radius =
        distance > CELL_VIEW_KM ? clamp(roundTo(distance * RADIUS_SHARE, 10), 60, 600) : undefined;
      edit((scene) => markStorm(scene, place, radius));
      tools.stop();
    },
  });
  /** @returns {Part[]} */
  const chosen = () => [
    ...motionFields(context),
    bound(
      toggle(words.follow, (follow) => edit(({ storm }) => Object.assign(storm ?? {}, { follow }))),
      ({ scene, manifest }) => manifest.times.length > 1 && { value: scene.storm?.follow },
    ),
    townsAhead(),
    stormActions(context),
  ];
  /** @returns {Part[]} */
  const parts = () => [
    bound(
      cellList(context, ({ lon, lat }) => edit((scene) => boxStorm(scene, [lon, lat]))),
      (view) => variableIn(view.manifest, "vil") && view,
    ),
    ...isothermFields(context),
    { node: row(words.mark, marker), update() {} },
    bound(group(chosen), (view) => view.scene.storm && view),
  ];
  return bound(
    fold(words.storms, parts),
    (view) =>
      !view.shown.km_per_degree &&
      (view.scene.storm || view.manifest.times.length > 1 || variableIn(view.manifest, "vil")) &&
      view,
  );
}
