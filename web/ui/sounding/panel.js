// The docked panel of the scene's sounding. Its title and diagram always change together.

/** @import { Draft, Parcel, Part } from "../../types.js" */
/** @import { Context } from "../page.js" */
/** @import { Color } from "./chart.js" */
/** @import { Row, Sounding } from "./data.js" */
import { speak, text } from "../../strings.js";
import { dockPanel } from "../dock.js";
import { button, h, setText } from "../dom.js";
import { download } from "../download.js";
import { menu } from "../fields.js";
import { clamp, joined, number, sentence, utc } from "../format.js";
import { ARROWS } from "../gestures.js";
import { altitudeUnit, shownUnit } from "../units.js";
import { Chart } from "./chart.js";
import { fileName, readSounding, toCsv } from "./data.js";
import { drawProfile, drawSkewT } from "./diagrams.js";
import { figures } from "./figures.js";
import { switches } from "./switches.js";

/**
 * A row's level in the chosen unit, and then on the other axis.
 * @param {Sounding} sounding @param {Row} row @param {string} standard @returns {[string, Color][]}
 */
function altitudes({ axis, units, isStandard }, { hpa, m }, standard) {
  const other = axis === "pressure" ? `${number(Math.round(m))} m` : `${Math.round(hpa)} hPa`;
  const unit = altitudeUnit({ vertical: { axis }, units });
  const isPressure = axis === "height" || unit.name === "hPa";
  const mark = isStandard ? ` (${standard})` : "";
  return [
    [unit.label(axis === "pressure" ? hpa : m), "ink"],
    [isPressure ? other + mark : `${Math.round(hpa)} hPa`, "soft"],
  ];
}

/** @param {Sounding} sounding */
const saveCsv = (sounding) =>
  download(new Blob([toCsv(sounding)], { type: "text/csv;charset=utf-8" }), fileName(sounding));

/** @param {Context} context @returns {Part} */
export function soundingPanel(context) {
  const { driver, edit, signal } = context;
  /** @type {Parcel} */
  let parcel = "most_unstable";
  /** @type {Sounding | undefined} */
  let sounding;
  /** @type {Draft} */
  let scene;
  /** @type {Chart | undefined} */
  let chart;
  /** The row that is read out, counted from the lowest. @type {number | undefined} */
  let picked;
  /** The manifest that was last read from. @type {unknown} */
  let manifest;
  // Outside an update, `text` may be another element's.
  const words = text;
  /** The variable that is shown in place of a skew-T, where there is no temperature. */
  let standIn = "";
  let [asked, drawn, isReading] = ["", "", false];

  const variables = menu(text.profileShown, (name) =>
    edit(({ sounding }) => sounding && Object.assign(sounding, { variable: name || undefined })),
  );
  const save = button("download", text.profileCsv, () => sounding && saveCsv(sounding));
  const close = () => edit((scene) => delete scene.sounding);
  const toggles = switches(context);
  const { node, title, body } = dockPanel(text.profilePanel, close, variables.node, toggles.node, save);
  const table = figures((chosen) => {
    parcel = chosen;
    draw();
  });
  const canvas = h("canvas", { tabIndex: 0, role: "slider", ariaLabel: text.profileLevel, hidden: true });
  Object.assign(canvas, { ariaOrientation: "vertical", ariaValueMin: "0", ariaValueNow: "0" });
  const message = h("p", { className: "profile-message", role: "status" });
  node.classList.add("profile");
  body.append(canvas, table.node, message);
  const subtitle = h("small");
  body.before(subtitle);

  function draw() {
    if (!sounding || canvas.hidden || !canvas.clientWidth || !canvas.clientHeight || !driver.isOpen) return;
    const ceiling = scene.vertical.axis === sounding.axis ? scene.vertical.range?.[1] : undefined;
    chart = new Chart(canvas, sounding, ceiling);
    const describe = sounding.isSkewT
      ? drawSkewT(chart, sounding, parcel, words.profileNames)
      : drawProfile(chart, sounding);
    const row = picked === undefined ? undefined : chart.rows[Math.min(picked, chart.rows.length - 1)];
    const parts = [...(row ? altitudes(sounding, row, words.profileStandard) : []), ...describe(row)];
    if (row) chart.rule(`M${chart.left} ${chart.yOf(row)}H${chart.right}`, 0.6, "ink");
    chart.caption(parts);
    canvas.ariaValueMax = String(chart.rows.length - 1);
    canvas.ariaValueNow = String(row ? chart.rows.indexOf(row) : 0);
    canvas.ariaValueText = parts.map(([part]) => part).join(", ");
  }

  /** @param {number | undefined} row */
  function pick(row) {
    if (row === picked) return;
    picked = row;
    draw();
  }

  canvas.onpointerdown = canvas.onpointermove = ({ offsetY }) => {
    const gaps = chart?.rows.map((row) => Math.abs((chart?.yOf(row) ?? 0) - offsetY)) ?? [];
    pick(gaps.length ? gaps.indexOf(Math.min(...gaps)) : undefined);
  };
  // A finger leaves as it is lifted, which is when its read-out can be seen.
  canvas.onpointerleave = ({ pointerType }) => pointerType === "touch" || pick(undefined);
  canvas.onblur = () => pick(undefined);
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow || !chart) return;
    event.preventDefault();
    pick(clamp(picked === undefined ? 0 : picked + arrow[0] - arrow[1], 0, chart.rows.length - 1));
  };
  const sizes = new ResizeObserver(draw);
  sizes.observe(canvas);
  signal.addEventListener("abort", () => sizes.disconnect());

  /** @param {Sounding | undefined} found @param {string} problem */
  function show(found, problem = "") {
    speak(words);
    const hasData = !!found?.rows.some((row) => row.values.some((value) => value !== null));
    standIn = found?.standsIn ? found.columns[0].name : "";
    sounding = hasData ? found : undefined;
    canvas.hidden = save.disabled = !hasData;
    table.node.hidden = !sounding?.diagnosis;
    if (sounding?.diagnosis) table.update(sounding.diagnosis, shownUnit("m/s", sounding.units));
    const member = found?.member !== undefined && text.profileMember(found.member);
    title.title = found ? found.places.name(found.place) : text.profilePanel;
    setText(title, title.title);
    setText(subtitle, found ? joined(utc(found.time), member) : "");
    setText(message, found && !hasData ? text.profileEmpty : sentence(problem));
    node.ariaBusy = null;
    draw();
  }

  /** One at a time, so that a drag or a loop skips what it has already left behind. */
  async function read() {
    const { time, member, units, datasets, layers } = scene;
    const wanted = scene.sounding?.all_times ? undefined : scene.sounding;
    const used = [...new Set(layers.map((layer) => layer.dataset))].filter(Boolean);
    // After a failure of the viewer, its retry is the sounding's too.
    const attempt = [driver.retries, !driver.status.error];
    const key = JSON.stringify([wanted, time, member, units, datasets, used, attempt]);
    if (isReading || (key === asked && manifest === driver.manifest)) return;
    [asked, manifest] = [key, driver.manifest];
    if (!wanted) return show(undefined);
    isReading = true;
    node.ariaBusy = "true";
    const found = await readSounding(driver, scene, wanted).catch((/** @type {Error} */ error) => error);
    isReading = false;
    if (!driver.isOpen) return;
    if (found instanceof Error) show(undefined, found.message);
    else show(found);
    // The scene may have gone on meanwhile, and the panel must not seem to have caught up.
    read();
    driver.refresh();
  }

  return {
    node,
    update(view) {
      scene = view.scene;
      node.hidden = !scene.sounding || !!scene.sounding.all_times;
      if (!node.hidden || asked) read();
      if (!scene.sounding) return;
      toggles.update(view);
      const chosen = scene.sounding.variable ?? standIn;
      const options = view.manifest.variables
        .filter((variable) => !variable.surface)
        .map(({ name, long_name }) => [name, `${sentence(long_name || name)} (${name})`]);
      const other = chosen && !options.some(([name]) => name === chosen) ? [[chosen, chosen]] : [];
      const skewT = standIn ? [] : [["", text.profileSkewT]];
      variables.update({ value: chosen, options: [...skewT, ...other, ...options] });
      const look = `${getComputedStyle(body).color} ${devicePixelRatio} ${scene.vertical.axis} ${scene.vertical.range}`;
      if (look !== drawn) draw();
      drawn = look;
    },
  };
}
