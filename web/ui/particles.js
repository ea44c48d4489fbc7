// Particles that run along the streamlines and trajectories of a picture at rest, on a canvas over it.

/** @import { Part, Particles } from "../types.js" */
/** @import { Context } from "./page.js" */
import { particlesOf } from "../element/queries.js";
import { h } from "./dom.js";
import { chartPen } from "./pen.js";

/** In CSS pixels a second: how fast the nine slower tenths of a layer's particles go at the most. */
const PACE = 70;
/** In seconds: from one particle of a line to the next, and how long each one's tail is. */
const [PERIOD, TAIL] = [1.7, 0.2];
/** A particle is drawn in the nearest of so many opacities. */
const SHADES = 4;

/** The seconds of the weather that pass in one on the screen. @param {Particles["lines"]} lines */
function haste(lines) {
  const speeds = lines.flatMap((points) =>
    points
      .slice(1)
      .map(([x, y, t], n) => Math.hypot(x - points[n][0], y - points[n][1]) / (t - points[n][2])),
  );
  return PACE / Float64Array.from(speeds).sort()[Math.floor(0.9 * speeds.length)];
}

/** Adds a line's particles to the paths of their shades. @param {number[][]} points @param {number} now @param {number} rate @param {Path2D[]} paths */
function addParticles(points, now, rate, paths) {
  const [first, last] = [points[0][2], points[points.length - 1][2]];
  let next = 1;
  /** The times ascend. @param {number} time */
  function at(time) {
    while (next < points.length - 1 && points[next][2] < time) next++;
    const [a, b] = [points[next - 1], points[next]];
    const share = Math.max(0, (time - a[2]) / (b[2] - a[2]));
    return [a[0] + (b[0] - a[0]) * share, a[1] + (b[1] - a[1]) * share, Math.min(a[3], b[3])];
  }
  // In a calm, they would crowd.
  const period = Math.max(PERIOD * rate, (last - first) / points.length);
  for (let time = first + ((now * rate) % period); time < last; time += period) {
    const [tail, head] = [at(time - TAIL * rate), at(time)];
    const path = paths[Math.round(SHADES * Math.min(tail[2], head[2])) - 1];
    path?.moveTo(tail[0], tail[1]);
    path?.lineTo(head[0], head[1]);
  }
}

/** @param {Context} context @returns {Part} */
export function particles({ driver, signal }) {
  const node = h("canvas", { className: "particles", ariaHidden: "true" });
  const stillness = matchMedia("(prefers-reduced-motion: reduce)");
  /** @type {(Particles & { rate: number })[]} */
  let layers = [];
  let [asked, frame, isInSight] = ["", 0, true];

  /** @param {Particles[]} found */
  function run(found) {
    layers = found.filter(({ lines }) => lines.length).map((it) => ({ ...it, rate: haste(it.lines) }));
    cancelAnimationFrame(frame);
    node.hidden = !layers.length;
    if (node.hidden) return;
    const [pen, ink] = [chartPen(node), getComputedStyle(node).color];
    /** @param {number} ms */
    const draw = (ms) => {
      frame = requestAnimationFrame(draw);
      if (!isInSight) return;
      pen.clearRect(0, 0, node.width, node.height);
      for (const { lines, color, rate } of layers) {
        const paths = Array.from({ length: SHADES }, () => new Path2D());
        // The golden ratio keeps neighbours out of step.
        for (const [n, points] of lines.entries())
          addParticles(points, ms / 1000 + 0.618 * n * PERIOD, rate, paths);
        for (const [n, path] of paths.entries()) {
          Object.assign(pen, {
            strokeStyle: color ?? ink,
            lineWidth: 2.2,
            globalAlpha: (0.9 * (n + 1)) / SHADES,
          });
          pen.stroke(path);
        }
      }
    };
    frame = requestAnimationFrame(draw);
  }

  const sight = new IntersectionObserver((entries) => (isInSight = !!entries.at(-1)?.isIntersecting));
  sight.observe(node);
  stillness.addEventListener("change", driver.refresh, { signal });
  signal.addEventListener("abort", () => {
    sight.disconnect();
    run([]);
  });
  return {
    node,
    update({ shown }) {
      const { clientWidth, clientHeight } = node.parentElement ?? node;
      const isAtRest = shown.is_loaded && !driver.hurried && !stillness.matches;
      const key = isAtRest
        ? JSON.stringify([shown.scene, clientWidth, clientHeight, getComputedStyle(node).color])
        : "";
      if (key === asked) return;
      asked = key;
      run([]);
      // The page shows why a viewer has failed.
      if (key)
        particlesOf(driver).then(
          (found) => key === asked && run(found),
          () => {},
        );
    },
  };
}
