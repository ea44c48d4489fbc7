// Lays out the picture, the controls and the messages, and connects them to a driver.

/** @import { Driver } from "../element/driver.js" */
/** @import { SkybrickViewer } from "../element/element.js" */
/** @import { Draft, Part, Problem } from "../types.js" */
import { headingOf, text } from "../strings.js";
import { axisLabels, title } from "./captions.js";
import { dock } from "./dock.js";
import { button, h, hideable, listOf, setText } from "./dom.js";
import { sentence } from "./format.js";
import { followGestures } from "./gestures.js";
import { History } from "./history.js";
import { LazyParts } from "./lazy.js";
import { legends } from "./legends.js";
import { linkButton } from "./link.js";
import { MOUNTS } from "./mounts.js";
import { readout } from "./readout.js";
import { screenshot } from "./screenshot.js";
import { followKeys, helpButton } from "./shortcuts.js";
import { timeline } from "./timeline.js";
import { exportButton, resetButton, undoButtons } from "./toolbar.js";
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
 * @property {LazyParts} lazy
 * @property {HTMLElement} pins Lies over the picture, for marks of places in it.
 * @property {() => boolean} isPosing Whether a PNG is being made, for which the time must stand still.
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
  /** How many PNGs are being made. */
  #exposures = 0;
  #heading = h("b");
  #cause = h("p");
  #stale = h("small");
  #failure;
  #toastText = h("span");
  #toast = h("div", { className: "notice toast surface", hidden: true }, this.#toastText);

  /** @param {SkybrickViewer} host @param {() => void} retry */
  constructor(host, retry) {
    this.#host = host;
    const content = [this.#heading, this.#cause, this.#stale, button("reset", text.retry, retry, text.retry)];
    this.#failure = h("div", { className: "failure surface", role: "alert", hidden: true }, ...content);
    this.#toast.append(button("close", text.dismiss, () => this.say("")));
    this.node.append(this.#failure);
  }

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
  async screenshot() {
    if (!this.#driver) throw new Error(text.notReady);
    this.#exposures++;
    return screenshot(this.node, this.canvas, this.#driver).finally(() => this.#exposures--);
  }

  /** Returns the function that brings the page up to date. @param {Driver} driver @param {AbortSignal} signal */
  attach(driver, signal) {
    this.#driver = driver;
    const context = this.#contextFor(driver, signal);
    const [labels, hover] = [axisLabels(), readout(context)];
    const [mark, notices] = [hideable("status", h("div", "mark")), h("div")];
    const setNotices = listOf(notices, (/** @type {Problem} */ { code, message }) => {
      // Rust's messages are in English.
      const heading = text.locale.startsWith("en") ? "" : h("b", "", headingOf(code));
      return h("div", "notice surface", heading, sentence(message));
    });
    const messages = h(
      "div",
      { className: "messages", role: "status" },
      notices,
      context.tools.hint,
      this.#toast,
    );
    const { nodes, mountParts } = this.#layOut(context, mark, messages);
    /** @type {Part[] | undefined} */
    let parts;
    this.canvas.after(
      hideable("labels", labels.node),
      context.pins,
      ...nodes,
      hideable("readout", hover.node),
    );
    this.#followInput(context);

    return () => {
      // Not in the task that starts the driver, which is long enough.
      parts ??= mountParts();
      const { status, shown, manifest, scene } = driver;
      const isLoading = status.state === "loading" && !driver.hurried;
      const isReduced = status.state === "settled" && (!status.full_resolution || shown?.isCoarse);
      setText(mark, isLoading ? (shown ? text.refining : text.loading) : isReduced ? text.reduced : "");
      mark.classList.toggle("busy", isLoading);
      this.node.classList.toggle("empty", !shown);
      context.hideControls();
      this.fail(status.error);
      setNotices(status.notices);
      labels.update(shown?.labels ?? []);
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

  /** @param {Driver} driver @param {AbortSignal} signal @returns {Context} */
  #contextFor(driver, signal) {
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
      tools: new Tools(this.canvas),
      lazy: this.lazy,
      pins: hideable("labels", h("div", { className: "pins", ariaHidden: "true" })),
      isPosing: () => this.#exposures > 0,
      hideControls: () => {
        for (const node of this.node.querySelectorAll("[data-control]"))
          node.toggleAttribute("data-off", hides(this.#host, node.getAttribute("data-control") ?? ""));
      },
      say: (message) => this.say(message),
      signal,
    };
  }

  /** @param {Context} context @param {HTMLElement} mark @param {HTMLElement} messages */
  #layOut(context, mark, messages) {
    /** @type {Part[]} */
    const parts = [];
    /** @param {Part} part */
    const mounted = (part) => {
      parts.push(part);
      return part.node;
    };
    /** @param {(typeof MOUNTS)[number][0]} name */
    const slot = (name) => MOUNTS.filter(([at]) => at === name).map(([, make]) => mounted(make(context)));
    const buttons = (/** @type {((context: Context) => Part)[]} */ ...makers) =>
      makers.map((make) => mounted(make(context)));

    const [head, side, handles] = [h("div", "head", this.chooser), h("div", "side"), h("div", "handles")];
    const toolbar = h("div", { className: "tools surface", role: "group", ariaLabel: text.toolbar });
    const flat = dock(this.node);
    const overlay = h("div", "overlay", head, hideable("toolbar", toolbar), side, messages, flat);
    const mountParts = () => {
      head.append(hideable("title", mounted(title())), ...slot("head"), mark);
      toolbar.append(
        ...buttons(undoButtons, resetButton, zoomTool),
        ...slot("tools"),
        ...buttons(exportButton, linkButton, helpButton),
      );
      side.append(mounted(this.#panel(context)), hideable("legends", mounted(legends())));
      flat.append(...slot("dock"));
      flat.before(hideable("timeline", mounted(timeline(context))));
      handles.append(...slot("handles"));
      return parts;
    };
    return { nodes: [handles, overlay], mountParts };
  }

  /** @param {Context} context */
  #panel(context) {
    const isOpen = panelRoom(this.#host.clientWidth) > 0;
    return this.lazy.add(
      context,
      () => !hides(this.#host, "panel"),
      () =>
        import("./panel.js").then(
          ({ panel }) =>
            () =>
              panel(context, isOpen),
        ),
    );
  }

  /** @param {Context} context */
  #followInput(context) {
    const { host, driver, history, signal } = context;
    const ownsScroll = () => host.hasAttribute("fill-window") || this.canvas.matches(":focus");
    followGestures(this.canvas, (gesture) => history.moveCamera(gesture), ownsScroll);
    followKeys(this.node, context);
    const hold = (/** @type {Event} */ { target }) =>
      driver.hold(target instanceof Element && !!target.closest("canvas, .handles, .plot, [type=range]"));
    this.node.addEventListener("pointerdown", hold, { capture: true });
    for (const end of ["pointerup", "pointercancel", "blur"]) {
      addEventListener(end, () => driver.hold(false), { signal });
    }
  }

  /** @param {string} message */
  say(message) {
    this.#toast.hidden = !message;
    setText(this.#toastText, sentence(message));
  }
}
