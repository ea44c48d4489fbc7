// The page's one budget of GPU memory, which the viewers that are at work share equally.

const [LEAST_MB, MOST_MB] = [32, 2048];
/** A viewer that is out of sight for this long, and that no promise waits for, gives up its share. */
const IDLE_MS = 2000;

/** Those of an 8K screen. */
const MOST_PIXELS = 1 << 25;
/** The screen's targets take 15 bytes a pixel, and may have half of a lowered share. */
const PIXELS_AN_MB = (1 << 20) / 30;
/** After so long without a failure, a lowered budget is whole again. */
const LOWERED_MS = 600_000;

/** @type {Set<MemoryShare>} */
const shares = new Set();
/** What a failing device has left of the budget. */
let ceilingMb = Number.POSITIVE_INFINITY;
let ceilingTimer = 0;
let mostPixels = MOST_PIXELS;
let defaultMb = 0;

export class MemoryShare {
  #onChange;
  #heldBytes;
  #mb = -1;
  #askedMb = 0;
  #isIdle = false;
  #idleTimer = 0;

  static get isLowered() {
    return Number.isFinite(ceilingMb);
  }

  /** To half of what is held. That may be little at the moment, so at most to an eighth. False if nothing is left to give. */
  static lower() {
    const budget = MemoryShare.#budget();
    if (budget <= 1) return false;
    const heldMb = [...shares].reduce((sum, share) => sum + share.#heldBytes(), 0) / (1 << 20);
    ceilingMb = Math.max(1, budget / 8, Math.min(budget, heldMb) / 2);
    clearTimeout(ceilingTimer);
    ceilingTimer = setTimeout(() => {
      ceilingMb = Number.POSITIVE_INFINITY;
      MemoryShare.#divide();
    }, LOWERED_MS);
    MemoryShare.#divide();
    return true;
  }

  /** As much of its own as it may have. @param {import("../types.js").Screen} screen */
  static pixelRatio({ size: [width, height], pixel_ratio }) {
    return Math.min(pixel_ratio, Math.sqrt(mostPixels / (width * height)));
  }

  /**
   * @param {(mb: number) => void} onChange Gets 0 when the viewer is to hold nothing.
   * @param {() => number} heldBytes
   * @param {boolean} isPhone
   */
  constructor(onChange, heldBytes, isPhone) {
    defaultMb = isPhone ? 192 : 512;
    this.#onChange = onChange;
    this.#heldBytes = heldBytes;
    shares.add(this);
    MemoryShare.#divide();
  }

  /** The least that any viewer asks for is the page's budget. @param {number} mb */
  ask(mb) {
    const asked = mb > 0 ? Math.min(MOST_MB, Math.max(LEAST_MB, mb)) : 0;
    if (asked === this.#askedMb) return;
    this.#askedMb = asked;
    MemoryShare.#divide();
  }

  /** @param {boolean} isNeeded */
  need(isNeeded) {
    if (isNeeded) {
      clearTimeout(this.#idleTimer);
      this.#idleTimer = 0;
      this.#setIdle(false);
    } else {
      this.#idleTimer ||= setTimeout(() => this.#setIdle(true), IDLE_MS);
    }
  }

  release() {
    clearTimeout(this.#idleTimer);
    shares.delete(this);
    MemoryShare.#divide();
  }

  /** @param {boolean} isIdle */
  #setIdle(isIdle) {
    if (isIdle === this.#isIdle) return;
    this.#isIdle = isIdle;
    MemoryShare.#divide();
  }

  static #budget() {
    const asked = [...shares].map((share) => share.#askedMb).filter(Boolean);
    return Math.min(ceilingMb, ...(asked.length ? asked : [defaultMb]));
  }

  static #divide() {
    // A page's only viewer has nobody to make room for.
    const active = [...shares].filter((share) => !share.#isIdle || shares.size === 1);
    const [budget, before] = [MemoryShare.#budget(), mostPixels];
    mostPixels = Math.min(MOST_PIXELS, (ceilingMb / (active.length || 1)) * PIXELS_AN_MB);
    for (const share of shares) {
      const mb = active.includes(share) ? Math.max(1, Math.floor(budget / active.length)) : 0;
      if (mb !== share.#mb || mostPixels !== before) share.#onChange(mb);
      share.#mb = mb;
    }
  }
}
