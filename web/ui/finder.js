// Finds the maximum or the minimum of one layer, and pins it in the picture. While it is on, it follows
// the layer, the data and the camera, also when the layer's card is closed.

/** @import { Extreme } from "../analysis.js" */
/** @import { Draft, Layer, Manifest, View } from "../types.js" */
/** @import { Context } from "./page.js" */
import { extremeOf } from "../element/queries.js";
import { text } from "../strings.js";
import { describe, isOfWind } from "./describe.js";
import { h, icon, setText } from "./dom.js";
import { clamp, sentence } from "./format.js";
import { panelRoom } from "./page.js";
import { valueUnit } from "./units.js";

/** In CSS pixels, from the place to its label. */
const GAP = 11;

export class Finder {
  /** Of the layer; -1 while it is off. */
  index = -1;
  /** @type {"maximum" | "minimum"} */
  end = "maximum";
  /** The value, or why there is none. */
  caption = "";

  #driver;
  #canvas;
  #label = h("b", "surface");
  #pin = h("div", { className: "pin", hidden: true }, icon("ring"), icon("ring"), this.#label);
  /** All that the answer depends on. The manifest stands for the data, since it is read anew when any change. */
  #question = { json: "", manifest: /** @type {Manifest | null} */ (null) };
  /** Where it last rested, so that the pin stays during a drag. @type {Draft["camera"]} */
  #camera = {};
  /** Undefined while it is sought. @type {Extreme | Error | null | undefined} */
  #answer;
  /** One search at a time, so that a loop skips what it has left behind. */
  #isAsking = false;

  /** @param {Context} context */
  constructor({ driver, canvas, pins }) {
    this.#driver = driver;
    this.#canvas = canvas;
    pins.append(this.#pin);
  }

  get found() {
    return this.#answer instanceof Error ? null : this.#answer;
  }

  /** @param {number} index @param {Finder["end"]} end */
  toggle(index, end) {
    [this.index, this.end] = [index === this.index && end === this.end ? -1 : index, end];
    this.#driver.refresh();
  }

  /** @param {View} view */
  update({ scene, shown }) {
    const layer = scene.layers[this.index];
    if (!layer) this.index = -1;
    // A layer with a problem is not drawn, though its field may have values.
    const isDrawn = layer && !layer.hidden && !shown.layers[this.index]?.problem;
    if (isDrawn) this.#seek(scene, layer);
    else [this.#question, this.#answer] = [{ json: "", manifest: null }, null];

    const [{ found }, answer] = [this, this.#answer];
    if (found) this.caption = this.#unitOf(scene, layer).label(found.value, 3);
    else if (answer instanceof Error) this.caption = sentence(answer.message);
    else this.caption = answer === null ? text.nothingInView : "…";

    this.#driver.watch.pin = found ?? undefined;
    const pixel = found && this.#driver.status.pin;
    this.#pin.ariaBusy = answer === undefined ? "true" : null;
    this.#pin.hidden = !pixel;
    if (!pixel) return;
    this.#pin.style.translate = `${pixel[0]}px ${pixel[1]}px`;
    setText(this.#label, `${text.extremes[this.end]} ${this.caption}`);
    // The label stays within the picture, and beside the panel if the place is.
    const { clientWidth } = this.#canvas;
    const room = clientWidth - panelRoom(clientWidth);
    const { offsetWidth: width, offsetHeight: height } = this.#label;
    const left = clamp(-width / 2, -pixel[0], (pixel[0] < room ? room : clientWidth) - pixel[0] - width);
    this.#label.style.translate = `${left}px ${pixel[1] > GAP + height ? -GAP - height : GAP}px`;
  }

  /** @param {Draft} scene @param {Layer} layer */
  #seek(scene, layer) {
    const [driver, { clientWidth, clientHeight }] = [this.#driver, this.#canvas];
    if (!driver.hurried) this.#camera = scene.camera;
    const view = [{ ...scene, camera: this.#camera, layers: [], units: {} }, clientWidth, clientHeight];
    const [json, { manifest }] = [JSON.stringify([this.end, layer, view, driver.retries]), driver];
    if (json !== this.#question.json || manifest !== this.#question.manifest)
      [this.#question, this.#answer] = [{ json, manifest }, undefined];
    // The pin must not come before the picture that it belongs in.
    if (this.#answer !== undefined || this.#isAsking || driver.status.state === "loading") return;
    const question = this.#question;
    /** @param {Extreme | Error | null} answer */
    const take = (answer) => {
      if (question === this.#question) this.#answer = answer;
      this.#isAsking = false;
      driver.refresh();
    };
    this.#isAsking = true;
    extremeOf(driver, this.end, layer).then(take, take);
  }

  /** Barbs are read in knots, unless another unit has been chosen. @param {Draft} scene @param {Layer} layer */
  #unitOf(scene, layer) {
    if (isOfWind(layer)) return valueUnit("m/s", { units: { speed: "kt", ...scene.units } });
    return describe(this.#driver, scene, layer).unit;
  }
}
