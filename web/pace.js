// Trades resolution for speed while a gesture lasts.

const DRAG_FRAME_MS = 33;
const LEAST_SCALE = 0.2;
/** A wheel or a key has no release; its gesture ends after this pause. */
const GESTURE_PAUSE_MS = 200;

export class Pace {
  isHurried = false;
  #setScale;
  #scale = 1;
  #isHeld = false;
  #gestureEnd = 0;
  #frame = { start: 0, scale: 1 };

  /** @param {(scale?: number) => void} setScale Gets the share of the resolution to draw at, or nothing at rest. */
  constructor(setScale) {
    this.#setScale = setScale;
  }

  hurry() {
    this.isHurried = true;
    this.#setScale(Math.round(this.#scale * 10) / 10);
    clearTimeout(this.#gestureEnd);
    this.#gestureEnd = setTimeout(() => this.#isHeld || this.rest(), GESTURE_PAUSE_MS);
  }

  /** A gesture lasts while a pointer is held. @param {boolean} isHeld */
  hold(isHeld) {
    if (this.#isHeld && !isHeld) this.rest();
    this.#isHeld = isHeld;
  }

  rest() {
    if (!this.isHurried) return;
    this.isHurried = false;
    this.#setScale();
  }

  startFrame() {
    this.#frame = { start: performance.now(), scale: this.isHurried ? this.#scale : 1 };
  }

  /** When the GPU has finished it. */
  endFrame() {
    // A frame's time goes with the square of its scale.
    const fitting = this.#frame.scale * Math.sqrt(DRAG_FRAME_MS / (performance.now() - this.#frame.start));
    this.#scale = Math.min(1, Math.max(LEAST_SCALE, (this.#scale + fitting) / 2));
  }
}
