// Lays out the picture, the controls and the messages, and connects them to a driver.

/** @import { Driver } from "../element/driver.js" */
/** @import { SkybrickViewer } from "../element/element.js" */
/** @import { Draft, Part, Problem } from "../types.js" */
import { headingOf, text } from "../strings.js";
import { title } from "./captions.js";
import { chartButton } from "./chart-mode.js";
import { credit, stepCount } from "./credit.js";
import { isPolar, variableIn } from "./describe.js";
import { dock } from "./dock.js";
import { button, h, hideable, setText, toast } from "./dom.js";
import { sentence } from "./format.js";
import { fillsWindow, fullScreenButton, wayOut } from "./full-screen.js";
import { followGestures } from "./gestures.js";
import { History } from "./history.js";
import { labelsOf, pictureLabels } from "./labels.js";
import { LazyParts } from "./lazy.js";
import { legends } from "./legends.js";
import { notices } from "./notices.js";
import { localNote, openButton } from "./opener.js";
import { readout } from "./readout.js";
import { paintPage, pngOf } from "./screenshot.js";
import { sceneHandles } from "./section-handles.js";
import { sectionTool, soundingTool } from "./section-tools.js";
import { shareButton } from "./share/dialog.js";
import { followKeys, helpButton } from "./shortcuts.js";
import { timeline } from "./timeline.js";
import { exportButton, foldingToolbar, resetButton, undoButtons } from "./toolbar.js";
import { Tools } from "./tools.js";
import { zoomTool } from "./zoom.js";

/**
 * What a part is made from.
 * @typedef {object} Context
 * @property {SkybrickViewer} host
 * @property {Driver} driver
 * @property {(change: (scene: Draft) => unknown, isDragged?: boolean) => boolean} edit Changes the scene, as
 *   one step to undo; all the changes of a drag are one. If that fails, it says why and gives false.
 * @property {History} history
 * @property {HTMLCanvasElement} canvas
 * @property {Tools} tools
 * @property {import("./opener.js").Opener} opener
 * @property {HTMLElement} pins Lies over the picture, for marks of places in it.
 * @property {<T>(work: (paint: () => Promise<HTMLCanvasElement>) => Promise<T>) => Promise<T>} pose Holds the
 *   loop while pictures are taken.
 * @property {() => boolean} isPosing
 * @property {() => void} hideControls Those that the element's `hide` names.
 * @property {(message: string) => void} say
 * @property {AbortSignal} signal Ends with the page.
 */

/** In a narrower element the panel starts closed. */
const WIDE_PIXELS = 900;

/** @param {HTMLElement | undefined} host @param {string} name */
const hides = (host, name) =>
  (host?.getAttribute("hide") ?? "")
    .toLowerCase()
    .split(/[\s,]+/)
    .some((hidden) => hidden === name || hidden === "all");

/** The width that the panel covers at first in an element this wide. @param {number} width @param {HTMLElement} [host] */
export const panelRoom = (width, host) => (width >= WIDE_PIXELS && !hides(host, "panel") ? 270 : 0);

export class Page {
  canvas = h("canvas", { tabIndex: 0, role: "application", ariaLabel: text.picture });
  /** Signs, units and scales run from the left, also in a host's page that runs from the right. */
  node = h("div", { className: "page", dir: "ltr" }, this.canvas);
  /** For the choice among the datasets of a catalogue. It is there even if no dataset could be opened. */
  chooser = hideable("catalogue", h("div", "chooser"));
  lazy = new LazyParts();

  #host;
  /** @type {Driver | undefined} */
  #driver;
  /** How many PNGs and recordings are being made. */
  #exposures = 0;
  #heading = h("b");
  #cause = h("p");
  #stale = h("small");
  #failure;
  #toast = toast(button("close", text.dismiss, () => this.say("")));

  /** @param {SkybrickViewer} host @param {() => void} retry */
  constructor(host, retry) {
    this.#host = host;
    const content = [this.#heading, this.#cause, this.#stale, button("reset", text.retry, retry, text.retry)];
    this.#failure = h("div", { className: "failure surface", role: "alert", hidden: true }, ...content);
    this.node.append(this.#failure, wayOut(host));
  }

  say = (/** @type {string} */ message) => this.#toast.update(sentence(message));

  /** @param {Problem | null} error */
  fail(error) {
    this.#failure.hidden = !error;
    setText(this.#heading, error ? headingOf(error.code) : "");
    setText(this.#cause, sentence(error?.message ?? ""));
    const hasPicture = this.#driver?.shown && error?.code !== "device_failed";
    setText(this.#stale, error && hasPicture ? text.lastPicture : "");
  }

  /** Shows and returns what `action` throws. @param {() => unknown} action */
  attempt(action) {
    try {
      action();
    } catch (error) {
      this.say(/** @type {Error} */ (error).message);
      return error;
    }
  }

  /** The picture with its title and legends, as a PNG. */
  screenshot() {
    return this.#pose(async (paint) => pngOf(await paint(), this.#driver?.shown));
  }

  /** @type {Context["pose"]} */
  #pose = async (work) => {
    const driver = this.#driver;
    if (!driver) throw new Error(text.notReady);
    this.#exposures++;
    return work(() => paintPage(this.node, this.canvas, driver)).finally(() => this.#exposures--);
  };

  /** Returns the function that brings the page up to date. @param {Driver} driver @param {Context["opener"]} opener @param {AbortSignal} signal */
  attach(driver, opener, signal) {
    this.#driver = driver;
    const context = this.#contextFor(driver, opener, signal);
    const [labels, hover] = [pictureLabels(), readout(context)];
    const [mark, problems] = [hideable("status", h("div", "mark")), notices(this.canvas)];
    const messages = h("div", { className: "messages", role: "status" });
    messages.append(context.tools.hint.node, this.#toast.node, problems.node);
    const { nodes, parts } = this.#layOut(context, mark, messages);
    this.canvas.after(hideable("labels", labels.node), context.pins, ...nodes, hover.node);
    this.node.classList.add("empty");
    context.hideControls();
    this.#followInput(context);

    return () => {
      const { status, shown, manifest, scene } = driver;
      const isLoading = status.state === "loading" && !driver.hurried && !driver.loop;
      const isReduced =
        (status.state === "settled" || driver.loop) && (!status.full_resolution || shown?.isCoarse);
      setText(mark, isLoading ? (shown ? text.refining : text.loading) : isReduced ? text.reduced : "");
      mark.classList.toggle("busy", isLoading);
      this.node.classList.toggle("empty", !shown);
      context.hideControls();
      this.fail(status.error);
      problems.update(status.notices);
      labels.update(labelsOf(shown));
      hover.update();
      if (!shown) return;
      // Until a new scene or dataset is described, the parts go on with what is shown.
      const isDescribed = manifest && scene.layers;
      const view = isDescribed
        ? { scene: /** @type {Draft} */ (scene), manifest, shown }
        : { ...shown, shown };
      for (const part of parts) part.update(view);
    };
  }

  /** @param {Driver} driver @param {Context["opener"]} opener @param {AbortSignal} signal @returns {Context} */
  #contextFor(driver, opener, signal) {
    const history = new History(driver);
    return {
      host: this.#host,
      driver,
      history,
      edit: (change, isDragged) => {
        this.say("");
        const refusal = this.attempt(() => history.edit(change, isDragged));
        // The scene's rules are worded for those who write its JSON.
        if (Object(refusal).code === "bad_scene") this.say(text.notUsable);
        return !refusal;
      },
      canvas: this.canvas,
      tools: new Tools(this.canvas, driver.refresh),
      opener,
      pins: hideable("labels", h("div", { className: "pins", ariaHidden: "true" })),
      pose: this.#pose,
      isPosing: () => this.#exposures > 0,
      hideControls: () => {
        for (const node of this.node.querySelectorAll("[data-control]"))
          node.toggleAttribute("data-off", hides(this.#host, node.getAttribute("data-control") ?? ""));
      },
      say: this.say,
      signal,
    };
  }

  /** @param {Context} context @param {HTMLElement} mark @param {HTMLElement} messages */
  #layOut(context, mark, messages) {
    /** @type {Part[]} */
    const parts = [];
    /** @param {Part} part */
    const mount = (part) => {
      parts.push(part);
      return part.node;
    };
    const { host, driver } = context;
    const lazy = this.lazy.add.bind(this.lazy, context);
    // Only the page of `skybrick view` has the attribute.
    const picker = lazy(
      () => host.hasAttribute("data-sources"),
      async () => (await import("./picker.js")).picker,
    );
    const panel = lazy(
      () => !hides(host, "panel"),
      async () => (await import("./panel.js")).panel,
    );
    const search = lazy(
      ({ shown }) => !hides(host, "toolbar") && !hides(host, "search") && !shown.km_per_degree,
      async () => (await import("./search.js")).search,
    );
    const section = lazy(
      () => driver.shown?.section_edition,
      async () => (await import("./section.js")).sectionPanel,
    );
    const sounding = lazy(
      ({ scene }) => scene.sounding && !scene.sounding.all_times,
      async () => (await import("./sounding/panel.js")).soundingPanel,
    );

    const series = lazy(
      ({ scene }) => scene.sounding?.all_times,
      async () => (await import("./sounding/times-panel.js")).timesPanel,
    );
    const particles = lazy(
      ({ scene }) =>
        !hides(host, "particles") &&
        scene.layers.some(({ type }) => ["streamlines", "trajectories"].includes(type)),
      async () => (await import("./particles.js")).particles,
    );
    const desk = lazy(
      ({ manifest }) =>
        !hides(host, "radar") && (manifest.variables.some(isPolar) || variableIn(manifest, "hail_size")),
      async () => (await import("./radar/desk.js")).desk,
    );
    const story = lazy(
      ({ scene }) => scene.story,
      async () => (await import("./share/story-bar.js")).storyBar,
    );

    const head = h("div", "head", this.chooser, hideable("title", mount(title())));
    head.append(
      mount(story),
      mount(stepCount()),
      mount(credit(context)),
      localNote(context),
      mount(picker),
      mount(desk),
      mark,
    );
    const toolbar = h("div", { className: "tools surface", role: "group", ariaLabel: text.toolbar });
    toolbar.append(mount(undoButtons(context)), resetButton(context), mount(chartButton(context)));
    toolbar.append(mount(search), zoomTool(context), sectionTool(context), soundingTool(context));
    toolbar.append(
      mount(openButton(context)),
      exportButton(context),
      mount(shareButton(context, this.lazy)),
      helpButton(context),
    );
    const side = h("div", "side", mount(panel), hideable("legends", mount(legends())));
    const flat = dock(this.node, context.signal, mount(section), mount(sounding), mount(series));
    const time = hideable("timeline", mount(timeline(context)));
    const folding = foldingToolbar(context, toolbar, mount(fullScreenButton(context)));
    const overlay = h("div", "overlay", head, folding, side, messages, time, flat);
    const flow = hideable("particles", h("div", "flow", mount(particles)));
    return { nodes: [flow, h("div", "handles", mount(sceneHandles(context))), overlay], parts };
  }

  /** @param {Context} context */
  #followInput(context) {
    const { host, driver, history, signal } = context;
    const ownsScroll = () => fillsWindow(host) || this.canvas.matches(":focus");
    followGestures(this.canvas, (gesture) => history.moveCamera(gesture), ownsScroll, driver);
    followKeys(this.node, context);
    const hold = (/** @type {Event} */ { target }) =>
      driver.hold(target instanceof Element && !!target.closest("canvas, .handles, .plot, [type=range]"));
    this.node.addEventListener("pointerdown", hold, { capture: true });
    for (const end of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(end, () => driver.hold(false), { signal });
    }
  }
}
