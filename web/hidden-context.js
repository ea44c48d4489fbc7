/**
 * A WebGL2 context whose canvas is not on the page. Safari 16 and WebKitGTK have one only for an element.
 * @param {WebGLContextAttributes} [options]
 */
export const hiddenContext = (options) =>
  new OffscreenCanvas(1, 1).getContext("webgl2", options) ??
  document.createElement("canvas").getContext("webgl2", options);
