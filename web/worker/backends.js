// The hidden canvas that all viewers draw on, and what WebGPU and WebGL2 each need beyond wgpu.

/** @import { Gpu } from "../skybrick-viewer.js" */
import { glue } from "../glue.js";

const POLL_MS = 2;

/** Safari 16 and WebKitGTK have one only for an element. @param {WebGLContextAttributes} [options] */
const webGlContext = (options) =>
  new OffscreenCanvas(1, 1).getContext("webgl2", options) ??
  globalThis.document?.createElement("canvas").getContext("webgl2", options);

/** @param {string} backend */
export async function canDraw(backend) {
  if (backend === "webgpu") {
    const adapter = await navigator.gpu?.requestAdapter({ powerPreference: "high-performance" });
    // Without `info`, wgpu would throw at the first viewer, when it is too late for WebGL2.
    return !!adapter?.info;
  }
  const context = webGlContext();
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return !!context;
}

/** Firefox forgets the configuration each time that a frame is taken. @param {any} context */
function keepConfigured(context) {
  const [configure, current] = [context.configure.bind(context), context.getCurrentTexture.bind(context)];
  /** @param {unknown} configuration */
  context.configure = (configuration) => {
    configure(configuration);
    context.getCurrentTexture = () => {
      try {
        return current();
      } catch {
        return configure(configuration) ?? current();
      }
    };
  };
}

export class Backend {
  /** @type {OffscreenCanvas | HTMLCanvasElement} */
  canvas = new OffscreenCanvas(1, 1);
  gpu = /** @type {Gpu} */ ({});
  #timer = 0;

  /** @param {() => void} onLoss */
  async start(onLoss) {
    this.gpu = await this.request();
    this.gpu.lost()?.then(onLoss);
    this.canvas.addEventListener("webglcontextlost", onLoss);
    return this;
  }

  /**
   * wgpu names every limit that it knows, and a browser refuses the device for one that it does not. The
   * viewer needs only the defaults, so its request goes without any. Others' requests pass unchanged.
   */
  request() {
    keepConfigured(this.canvas.getContext("webgpu"));
    const { prototype } = GPUAdapter;
    const { requestDevice } = prototype;
    prototype.requestDevice = function (wanted) {
      return requestDevice.call(
        this,
        wanted?.label === "Skybrick" ? { ...wanted, requiredLimits: {} } : wanted,
      );
    };
    return glue.Gpu.request(this).finally(() => (prototype.requestDevice = requestDevice));
  }

  failed() {
    return this.gpu.failed();
  }

  destroy() {
    this.gpu.destroy();
  }

  /** Tells whether anybody still waits. */
  poll() {
    return this.gpu.poll();
  }

  /** `Gpu::poll` says why. */
  keepPolling() {
    this.#timer ||= setTimeout(() => {
      this.#timer = 0;
      if (this.poll()) this.keepPolling();
    }, POLL_MS);
  }

  /** Without a copy where it can. */
  async takeFrame() {
    const { canvas } = this;
    return canvas instanceof OffscreenCanvas ? canvas.transferToImageBitmap() : createImageBitmap(canvas);
  }
}

export class WebGl extends Backend {
  // wgpu is given this context when it asks for one.
  #gl = webGlContext({ alpha: false, antialias: false, depth: false, powerPreference: "high-performance" });

  /** Makes up for two gaps in wgpu's backend. */
  request() {
    const gl = this.#gl;
    if (!gl) return glue.Gpu.request(this);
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
    this.canvas = gl.canvas;
    return glue.Gpu.request(this);
  }

  failed() {
    if (this.#gl?.isContextLost()) this.gpu.fail("it was lost");
    return super.failed();
  }

  destroy() {
    this.#gl?.getExtension("WEBGL_lose_context")?.loseContext();
  }

  /** wgpu never asks for errors. To ask waits for the GPU, so it is done only at rest. */
  poll() {
    if (super.poll()) return true;
    for (let error = this.#gl?.getError(); error; error = this.#gl?.getError())
      if (error === WebGL2RenderingContext.OUT_OF_MEMORY) this.gpu.fail();
    return false;
  }
}
