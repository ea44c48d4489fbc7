// The viewer on WebGL2, which is fetched only without WebGPU. src/host/web/gpu.rs says why it needs a relay.

import { hiddenContext } from "./hidden-context.js";
import { Poller } from "./poller.js";

export * from "./skybrick-webgl.js";
export { default } from "./skybrick-webgl.js";

/** Makes up for two gaps in wgpu's backend. @param {WebGL2RenderingContext} gl */
function mend(gl) {
  const [ask, allocate] = [gl.getSyncParameter.bind(gl), gl.texStorage2D.bind(gl)];
  // A lost context has no answer, and wgpu would wait for its fences for ever. It asks only for their status.
  gl.getSyncParameter = (fence, name) => ask(fence, name) ?? gl.SIGNALED;
  // wgpu leaves a depth texture its default filters, with which every read of it gives 0.
  gl.texStorage2D = (target, levels, format, width, height) => {
    allocate(target, levels, format, width, height);
    if (format !== gl.DEPTH_COMPONENT32F) return;
    for (const filter of [gl.TEXTURE_MIN_FILTER, gl.TEXTURE_MAG_FILTER])
      gl.texParameteri(target, filter, gl.NEAREST);
  };
}

/** The hidden canvas that all viewers draw on, and what WebGL2 lacks of WebGPU's promises. */
export class Relay extends Poller {
  // wgpu is given this context when it asks for one.
  #gl = hiddenContext({ alpha: false, antialias: false, depth: false, powerPreference: "high-performance" });
  canvas = this.#gl?.canvas ?? new OffscreenCanvas(1, 1);
  lost = new Promise((resolve) => this.canvas.addEventListener("webglcontextlost", resolve));
  isOutOfMemory = false;

  /** @param {() => boolean} poll */
  constructor(poll) {
    super(() => {
      const isBusy = poll();
      if (!isBusy) this.#checkMemory();
      return isBusy;
    });
    if (this.#gl) mend(this.#gl);
  }

  isLost() {
    return !this.#gl || this.#gl.isContextLost();
  }

  lose() {
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** wgpu never asks for errors. To ask waits for the GPU, so it is done only at rest. */
  #checkMemory() {
    for (let error = this.#gl?.getError(); error; error = this.#gl?.getError())
      this.isOutOfMemory ||= error === WebGL2RenderingContext.OUT_OF_MEMORY;
    if (this.isOutOfMemory) this.lose();
  }

  /** Hands the frame over, without a copy where it can. @param {HTMLCanvasElement} target */
  passTo(target) {
    if (this.isLost()) return;
    const { width, height } = this.canvas;
    if (target.width !== width || target.height !== height) Object.assign(target, { width, height });
    if (this.canvas instanceof HTMLCanvasElement) target.getContext("2d")?.drawImage(this.canvas, 0, 0);
    else target.getContext("bitmaprenderer")?.transferFromImageBitmap(this.canvas.transferToImageBitmap());
  }
}
