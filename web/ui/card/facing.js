// Turns the camera, so that an upright section is not seen edge-on.

/** @import { Draft, SliceAxis } from "../../types.js" */

/** In degrees from the section's plane: a view that is too flat, and the one that replaces it. */
const [GRAZING, OBLIQUE] = [25, 40];

/** @param {Draft["camera"]} camera @param {SliceAxis | undefined} axis */
export function faceSection(camera, axis) {
  // A chart is seen from above by the user's choice.
  if ((axis !== "lon" && axis !== "lat") || ("chart" in camera && camera.chart)) return;
  const { heading = 0, pitch = 0 } = camera;
  const along = axis === "lon" ? 0 : 90;
  const edgeOn = along + 180 * Math.round((heading - along) / 180);
  if (Math.abs(heading - edgeOn) < GRAZING)
    camera.heading = (edgeOn + (heading < edgeOn ? -OBLIQUE : OBLIQUE) + 360) % 360;
  if (90 - pitch < GRAZING) camera.pitch = 90 - OBLIQUE;
}
