// Beside a skew-T: the hodograph, and the figures of three parcels and of the wind.

/** @import { Diagnosis, Hodograph, Parcel, ShownUnit } from "../../types.js" */
import { text } from "../../strings.js";
import { drawing, h } from "../dom.js";
import { niceStep, number } from "../format.js";
import { windLabel } from "../units.js";

/** @type {Parcel[]} */
const PARCELS = ["surface", "mixed", "most_unstable"];
/** The top of each layer in m, and its colour, as SHARPpy has them. @type {[number, string][]} */
const LAYERS = [
  [1000, "var(--parcel)"],
  [3000, "var(--warm)"],
  [6000, "var(--moist)"],
  [9000, "var(--dry)"],
];
const SIDE = 130;

/** @param {number | null | undefined} value */
const whole = (value, factor = 1) => (value == null ? "–" : number(Math.round(value * factor) + 0));

/** @param {Hodograph} hodograph @param {ShownUnit} speed */
function plot({ points, right_mover, left_mover }, speed) {
  const movers = [right_mover, left_mover].filter(([east]) => east !== null);
  const winds = [[0, 0], ...points.map((point) => point.slice(1)), ...movers];
  const [xs, ys] = [0, 1].map((n) => winds.map((wind) => Number(wind[n])));
  const reach = 1.2 * Math.max(10, ...[xs, ys].map((all) => Math.max(...all) - Math.min(...all)));
  const middle = [xs, ys].map((all) => (Math.max(...all) + Math.min(...all)) / 2);
  /** @param {(number | null)[]} wind */
  const at = ([east, north]) =>
    [Number(east) - middle[0], middle[1] - Number(north)].map((it) => SIDE * (0.5 + it / reach));
  /** @param {number[]} centre @param {number} radius */
  const circle = ([x, y], radius) => `M${x} ${y - radius}a${radius} ${radius} 0 1 0 .01 0`;

  const [step, origin] = [niceStep((reach * speed.scale) / 2.5), at([0, 0])];
  const rings = Array.from({ length: 8 }, (_, n) =>
    circle(origin, (SIDE * (n + 1) * step) / speed.scale / reach),
  );
  const { svg } = drawing(`0 0 ${SIDE} ${SIDE}`);
  /** @param {string} outline @param {string} stroke @param {number} width */
  const add = (outline, stroke, width) => {
    const { path } = drawing("", outline);
    Object.assign(path.style, { stroke, strokeWidth: width });
    svg.append(path);
  };
  add(`${rings.join("")}M0 ${origin[1]}H${SIDE}M${origin[0]} 0V${SIDE}`, "var(--line)", 1);
  for (const [n, [top, color]] of LAYERS.entries()) {
    const own = points.filter(([m]) => m >= (LAYERS[n - 1]?.[0] ?? 0) && m <= top);
    if (own.length) add(`M${own.map((point) => at(point.slice(1))).join("L")}`, color, 2);
  }
  for (const [n, mover] of movers.entries())
    add(circle(at(mover), 3), n ? "var(--soft)" : "var(--ink)", n ? 1 : 1.8);
  const keys = LAYERS.map(([top, color]) => {
    const key = h("b", "", `${top / 1000} `);
    key.style.color = color;
    return key;
  });
  return h(
    "figure",
    "",
    svg,
    h("figcaption", "", ...keys, `km · ${text.figures.rings(`${step} ${speed.name}`)}`),
  );
}

/** @param {(parcel: Parcel) => void} onChoose */
export function figures(onChoose) {
  const node = h("div", { className: "figures", tabIndex: 0, role: "group", ariaLabel: text.figures.name });
  const heads = PARCELS.map((parcel, n) => {
    const radio = h("input", {
      type: "radio",
      name: "parcel",
      checked: n === 2,
      onchange: () => onChoose(parcel),
    });
    const [short, long] = text.figures.parcels[parcel];
    radio.ariaLabel = long;
    return h("th", "", h("label", { title: long }, radio, short));
  });
  const [hodograph, body] = [h("div"), h("tbody")];
  node.append(h("table", "", h("thead", "", h("tr", "", h("td"), ...heads)), body), hodograph);

  /** @param {Diagnosis} diagnosis @param {ShownUnit} speed */
  function update(diagnosis, speed) {
    const [words, winds] = [text.figures, diagnosis.hodograph];
    /** @param {string} name @param {string} unit @param {string[]} cells */
    const line = (name, unit, ...cells) =>
      h(
        "tr",
        "",
        h("th", "", `${name} `, h("small", "", unit)),
        ...cells.map((it) => h("td", { colSpan: 3 / cells.length }, it)),
      );
    /** @param {"cape" | "cin" | "lcl" | "lfc" | "el"} key */
    const parcels = (key, factor = 1) => PARCELS.map((parcel) => whole(diagnosis[parcel]?.[key], factor));
    const [east, north] = winds?.right_mover ?? [];
    body.replaceChildren(
      line("CAPE", "J/kg", ...parcels("cape")),
      line("CIN", "J/kg", ...parcels("cin")),
      line("LCL", "hPa", ...parcels("lcl", 0.01)),
      line("LFC", "hPa", ...parcels("lfc", 0.01)),
      line("EL", "hPa", ...parcels("el", 0.01)),
      line(words.water, "mm", whole(diagnosis.precipitable_water)),
      line(
        words.shear,
        speed.name,
        `${whole(winds?.shear_0_1km, speed.scale)}, ${whole(winds?.shear_0_6km, speed.scale)}`,
      ),
      line(words.helicity, "m²/s²", `${whole(winds?.srh_0_1km)}, ${whole(winds?.srh_0_3km)}`),
      line(words.rightMover, "", east == null || north == null ? "–" : windLabel([east, north], speed)),
    );
    hodograph.replaceChildren(...(winds ? [plot(winds, speed)] : []));
  }
  return { node, update };
}
