// Times the element's frames in turn with those of vtk.js and three.js.

import { createServer } from "node:http";
import { basename, join } from "node:path";
import { build } from "esbuild";
import { open, serve, settledScene, show } from "../../tests/browser/harness.js";
import { cases } from "./cases.js";
import { FULL_HD, linkTo, listen, median, report } from "./measure.js";
import { Field } from "./regrid.js";

const PEERS = { isosurface: ["threejs", "threejs_with_lids"], volume: ["vtkjs"] };
/** As in src/world/space.rs. */
const SCALE_HEIGHT_KM = 7;

const bundle = await build({
  entryPoints: [join(import.meta.dirname, "peers.js")],
  bundle: true,
  write: false,
});

/** Places a regridded volume as src/world/space.rs places its field. */
function stageOf({ earth, y }, { shape, first, step }, { camera, vertical: { range, exaggeration } }) {
  const middleLat = y.regular.start + (y.regular.step * (y.regular.count - 1)) / 2;
  const northKm = ((earth.radius_m / 1000) * Math.PI) / 180;
  const eastKm = northKm * Math.cos((middleLat * Math.PI) / 180);
  const top = Math.log(range[0] / range[1]) * SCALE_HEIGHT_KM * exaggeration;
  return {
    shape,
    origin: [-((camera.lon - first[0] + 720) % 360) * eastKm, (first[1] - camera.lat) * northKm, 0],
    spacing: [step[0] * eastKm, step[1] * northKm, top / (shape[2] - 1)],
    targetZ: top / 2,
  };
}

/** Drops the rows behind the camera: vtk.js leaves out part of the picture if a corner of its box is there. */
function cutBehind({ distance_km, pitch }, stage, voxels) {
  const {
    shape: [nx, ny, nz],
    origin: [x, y, z],
    spacing,
  } = stage;
  const eyeY = -distance_km * Math.cos((pitch * Math.PI) / 180);
  const rows = Math.max(0, Math.floor((eyeY - y) / spacing[1]));
  const [area, kept] = [nx * ny, nx * (ny - rows)];
  const ahead = new Float32Array(kept * nz);
  for (let k = 0; k < nz; k++) ahead.set(voxels.subarray(k * area + rows * nx, (k + 1) * area), k * kept);
  return [{ ...stage, shape: [nx, ny - rows, nz], origin: [x, y + rows * spacing[1], z] }, ahead];
}

/** Neither library knows missing values, so these become the least value, which is clear. */
function withoutHoles(voxels) {
  const least = voxels.reduce(
    (least, value) => (Number.isNaN(value) ? least : Math.min(least, value)),
    Infinity,
  );
  return voxels.map((value) => (Number.isNaN(value) ? least : value));
}

async function openPeer(test, name, stage, voxels) {
  const files = {
    "/": ["text/html", '<!doctype html><body style="margin: 0"><script src="peers.js"></script>'],
    "/peers.js": ["text/javascript", bundle.outputFiles[0].contents],
    "/voxels": ["application/octet-stream", Buffer.from(voxels.buffer)],
  };
  const server = createServer((request, response) => {
    const [type, body] = files[request.url] ?? ["text/plain"];
    response.writeHead(body ? 200 : 404, { "content-type": type }).end(body);
  });
  const page = await open(test, await listen(test, server), FULL_HD);
  await page.evaluate(([name, stage]) => startPeer(name, stage, "voxels"), [name, stage]);
  return page;
}

/** Ends only once the browser has shown the frame, so that none of its work falls into the other side's time. */
const frameMs = ([page, options], scene) =>
  page.evaluate(
    async ([scene, options]) => {
      const start = performance.now();
      viewer.scene = scene;
      await viewer.redraw(options);
      const ms = performance.now() - start;
      // The element would soon go on to a better frame.
      await viewer.settled();
      for (let frame = 0; frame < 3; frame++) await new Promise(requestAnimationFrame);
      return ms;
    },
    [scene, options],
  );

/** The median frame time of each of the `ways`, which are a page and the options of its `redraw`. */
async function race(ways, scene, frames) {
  const times = new Map(Object.keys(ways).map((name) => [name, []]));
  for (let frame = 0; frame <= frames; frame++) {
    for (const [turn, [name, ms]] of [...times].entries()) {
      // No two turns of a page are of the same scene.
      const heading = 2 * frame - frames + turn / 100;
      ms.push(await frameMs(ways[name], { ...scene, camera: { ...scene.camera, heading } }));
    }
  }
  // The first frame compiles the shaders.
  return Object.fromEntries([...times].map(([name, ms]) => [name, median(ms.slice(1))]));
}

/** `peers` are pages by name. Each side's last frame is saved in the folder `pictures`, if there is one. */
async function timeCase(name, scene, ours, peers, { frames, pictures }) {
  await show(ours, scene);
  const ways = { moving: [ours, { quality: "moving" }], exact: [ours, {}] };
  for (const [peer, page] of Object.entries(peers)) {
    await page.evaluate((scene) => viewer.show(scene), scene);
    ways[peer] = [page, {}];
  }
  // Lids make another picture, so only the first peer can have an equal error.
  const [[peer, page]] = Object.entries(peers);
  const cheapest = await page.evaluate((scene) => viewer.cheapestAtEqualError(scene), scene);
  const ms = await race({ ...ways, cheapest: [page, cheapest] }, scene, frames);
  report("browser_moving_ms", name, ms.moving);
  report("browser_frame_ms", name, ms.exact);
  for (const peer of Object.keys(peers)) {
    report(`${peer}_frame_ms`, name, ms[peer]);
    report(`moving_vs_${peer}`, name, ms[peer] / ms.moving);
    report(`vs_${peer}`, name, ms[peer] / ms.exact);
  }
  report("moving_vs_peers_at_equal_error", name, ms.cheapest / ms.moving);
  report(`${peer}_cheapest_scale`, name, cheapest.scale);
  report(`${peer}_cheapest_stride`, name, cheapest.stride);
  if (!pictures) return;
  for (const [side, page] of Object.entries({ skybrick: ours, ...peers }))
    await page.screenshot({ path: join(pictures, `${name} ${side}.png`) });
}

/** Times a dataset's cases whose names hold `options.only`. */
export async function compare(test, folder, options) {
  const fetched = [];
  const note = (request) =>
    fetched.push({ url: request.url(), range: request.headers().range?.match(/\d+/g).map(Number) ?? [] });
  const before = (page) => page.on("request", note);
  // The peers know only a plane, which a link without a projection is on.
  const ours = await open(test, (await serve("serve", folder)) + linkTo({ type: "isosurface" }), {
    ...FULL_HD,
    before,
  });
  const first = await settledScene(ours);
  // The peers have only a canvas too.
  await ours.evaluate(() => viewer.setAttribute("hide", "all"));
  const field = new Field(folder, first.layers[0].variable);
  const regrid = ({ vertical, camera }) =>
    field.regrid(field.finestTier(fetched), vertical.range, camera.lon);

  // Each view is nearer than the last, so the finest tier that has been fetched is the one in use.
  for (const [view, types] of Object.entries(cases(first, regrid(first)))) {
    for (const [type, thresholds] of Object.entries(types)) {
      const named = (threshold) => `${basename(folder)} ${type} ${threshold} ${view}`;
      const chosen = Object.keys(thresholds).filter((threshold) => named(threshold).includes(options.only));
      if (!chosen.length) continue;
      await test.test(`${type}, ${view}`, async (test) => {
        const setting = await show(ours, thresholds[chosen[0]]);
        const volume = regrid(setting);
        const whole = stageOf(field.grid, volume, setting);
        const [stage, voxels] = cutBehind(setting.camera, whole, withoutHoles(volume.voxels));
        const peers = {};
        for (const peer of PEERS[type]) peers[peer] = await openPeer(test, peer, stage, voxels);
        for (const threshold of chosen) {
          await timeCase(named(threshold), thresholds[threshold], ours, peers, options);
          report("peer_megavoxels", named(threshold), voxels.length / 1e6);
        }
      });
    }
  }
}
