// The docked panel of the scene's sounding through all times. It fills in as the values come.

/** @import { Part, View } from "../../types.js" */
/** @import { Context } from "../page.js" */
/** @import { Series } from "./series.js" */
import { speak, text } from "../../strings.js";
import { variableOptions } from "../card/variables.js";
import { quantityOf, say } from "../describe.js";
import { dockPanel } from "../dock.js";
import { h, setText } from "../dom.js";
import { menu } from "../fields.js";
import { clamp, joined, sentence, utc } from "../format.js";
import { ARROWS } from "../gestures.js";
import { placesOf } from "../places.js";
import { Chart } from "./chart.js";
import { columnsOf, drawMeteogram, drawTimeHeight, drawTimes } from "./meteogram.js";
import { fill, levelOf, plan, rowsOf, timesOf } from "./series.js";
import { switches } from "./switches.js";

/** @param {Context} context @returns {Part} */
export function timesPanel(context) {
  const [{ driver, edit, signal }, words] = [context, text];
  /** @type {View} */
  let view;
  /** @type {Series | undefined} */
  let series;
  /** The time and the pixel row that are pointed at. @type {[number, number?] | undefined} */
  let pointed;
  /** @type {number[]} */
  let xs = [];
  let [asked, drawn, frame] = ["", "", 0];

  const variables = menu(text.series.shown, (name) =>
    edit(({ sounding }) => sounding && Object.assign(sounding, { variable: name || undefined })),
  );
  const toggles = switches(context);
  const { node, title, body } = dockPanel(
    text.series.name,
    () => edit((scene) => delete scene.sounding),
    variables.node,
    toggles.node,
  );
  const canvas = h("canvas", {
    tabIndex: 0,
    role: "slider",
    ariaLabel: text.series.time,
    ariaValueMin: "0",
    ariaValueNow: "0",
  });
  const [message, subtitle] = [h("p", { className: "profile-message", role: "status" }), h("small")];
  node.classList.add("series");
  body.append(canvas, message);
  body.before(subtitle);
  // The view lags behind a key that repeats.
  const current = () => Math.max(0, series?.times.indexOf(driver.scene.time ?? "") ?? 0);

  function draw() {
    frame = 0;
    if (!series || node.hidden || !canvas.clientWidth || !canvas.clientHeight || !driver.isOpen) return;
    speak(words);
    const [{ scene, manifest, shown }, [at, y] = [current()]] = [view, pointed];
    const known = series.profiles[0]?.find((profile) => profile?.points.length);
    const rows = known?.points.map(([hpa, m]) => ({ hpa, m, values: [] })) ?? [
      { hpa: 1000, m: 0, values: [] },
    ];
    const [axis, place] = [known?.axis ?? "pressure", { lon: 0, lat: 0, ...scene.sounding }];
    const frameOf = { axis, rows, place, places: placesOf(shown), units: scene.units, isSkewT: false };
    const chart = new Chart(
      canvas,
      frameOf,
      scene.vertical.axis === axis ? scene.vertical.range?.[1] : undefined,
    );
    if (!known) chart.top = 2;
    const look = known && {
      name: say(known.variable.caption),
      palette: quantityOf(manifest, known.variable.name)?.[3],
    };
    const said = look ? drawTimeHeight(chart, series, look, [at, y]) : drawMeteogram(chart, series, at);
    drawTimes(chart, series.times);
    xs = columnsOf(chart, series.times);
    chart.rule(`M${xs[current()]} ${chart.top}V${chart.bottom}`, 1, "accent");
    if (pointed) chart.rule(`M${xs[at]} ${chart.top}V${chart.bottom}`, 0.6, "ink");
    setText(
      subtitle,
      joined(
        utc(series.times[at]),
        manifest.members.length > 1 && text.profileMember(manifest.members[scene.member ?? 0]),
      ),
    );
    Object.assign(canvas, {
      ariaValueMax: `${xs.length - 1}`,
      ariaValueNow: `${at}`,
      ariaValueText: [utc(series.times[at]), ...said].join(", "),
    });
  }
  const drawSoon = () => (frame ||= requestAnimationFrame(draw));

  /** @param {typeof pointed} place */
  function point(place) {
    pointed = place;
    drawSoon();
  }
  /** @param {number} at */
  const goTo = (at) => edit((scene) => Object.assign(scene, { time: series?.times[at], latest: undefined }));
  canvas.onpointerdown = canvas.onpointermove = ({ offsetX, offsetY }) => {
    const gaps = xs.map((x) => Math.abs(x - offsetX));
    if (gaps.length) point([gaps.indexOf(Math.min(...gaps)), offsetY]);
  };
  canvas.onpointerleave = () => point(undefined);
  canvas.onclick = () => pointed && goTo(pointed[0]);
  canvas.onkeydown = (event) => {
    const arrow = ARROWS[event.key];
    if (!arrow) return;
    event.preventDefault();
    goTo(clamp(current() + arrow[0], 0, xs.length - 1));
  };
  const sizes = new ResizeObserver(drawSoon);
  sizes.observe(canvas);
  signal.addEventListener("abort", () => sizes.disconnect());

  async function read() {
    const own = plan(driver, view.scene, view.manifest, text.series.wind);
    [series, pointed, node.ariaBusy] = [own, undefined, "true"];
    setText(message, "");
    const failure = await fill(own, () => {
      drawSoon();
      return series === own && driver.isOpen;
    });
    if (series !== own) return;
    const values = [
      ...own.rows.flat().flatMap((it) => it.members[0]),
      ...(own.profiles[0] ?? []).flatMap((it) => it?.points.map((point) => point[2])),
    ];
    const isFailed = failure && !["absent", "unknown_variable"].includes(Object(failure).code);
    if (isFailed || !values.some(Number.isFinite))
      setText(message, sentence(failure?.message ?? words.profileEmpty));
    draw();
    node.ariaBusy = null;
  }

  return {
    node,
    update(latest) {
      view = latest;
      const { scene, manifest, shown } = view;
      node.hidden = !scene.sounding?.all_times;
      if (node.hidden) [series, asked] = [undefined, ""];
      if (node.hidden || !scene.sounding) return;
      toggles.update(view);
      const options = [
        ...(rowsOf(manifest).length ? [["", text.series.meteogram]] : []),
        ...variableOptions(manifest),
      ];
      variables.update({ value: scene.sounding.variable ?? options[0]?.[0], options });
      setText(title, placesOf(shown).name(scene.sounding));
      const key = JSON.stringify([
        scene.sounding,
        scene.member,
        scene.units,
        levelOf(scene),
        timesOf(manifest, scene),
        manifest.variables[0]?.index,
        driver.retries,
      ]);
      if (key !== asked && !driver.hurried) {
        asked = key;
        read();
      }
      const look = `${getComputedStyle(body).color} ${devicePixelRatio} ${scene.time} ${scene.vertical.range}`;
      if (look !== drawn) drawSoon();
      drawn = look;
    },
  };
}
