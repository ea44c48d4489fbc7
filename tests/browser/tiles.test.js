// A portal's XYZ tiles, from a host whose colours tell each tile's z, x and y.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";
import { forecast } from "./forecasts.js";
import { open, portal, serve, show } from "./harness.js";

const url = await portal(await serve("serve", forecast("00z", 0, [0], { members: [0] })));

const MOST_ZOOM = 7;
const colorOf = (...indices) => indices.map((index) => 32 * (index % 8));

/** A BMP of one pixel. */
function tile([red, green, blue]) {
  const words = Uint32Array.of(58, 0, 54, 40, 1, 1, 0x180001, 0, 4, 0, 0, 0, 0);
  return Buffer.concat([Buffer.from("BM"), Buffer.from(words.buffer), Buffer.of(blue, green, red, 0)]);
}

test("tiles", async (t) => {
  let zoom;
  const server = createServer(({ url }, response) => {
    const [, folder, ...indices] = url.split("/");
    zoom = Number(indices[0]);
    response.writeHead(folder === "bad" ? 500 : zoom > MOST_ZOOM ? 404 : 200, {
      "access-control-allow-origin": "*",
    });
    response.end(tile(colorOf(...indices)));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  const page = await open(t, url);
  const use = (folder) =>
    page.evaluate((tiles) => {
      Object.assign(viewer, { tiles, tilesCredit: "<b>Ours</b>" });
      return viewer.settled();
    }, `http://127.0.0.1:${server.address().port}/${folder}/{z}/{x}/{y}`);

  await t.test("lie where Web Mercator puts them, with their credit as text", async () => {
    const [lon, lat] = [19, 46.5];
    await show(page, { shadows: false, layers: [], camera: { lon, lat, distance_km: 1200, chart: true } });
    await use("good");
    const seen = await page.evaluate(() => {
      const canvas = viewer.shadowRoot.querySelector("canvas");
      const pen = new OffscreenCanvas(1, 1).getContext("2d");
      pen.drawImage(canvas, -Math.floor(canvas.width / 2), -Math.floor(canvas.height / 2));
      return [...pen.getImageData(0, 0, 1, 1).data];
    });
    const shares = [lon / 360 + 0.5, 0.5 - Math.log(Math.tan(Math.PI * (0.25 + lat / 360))) / (2 * Math.PI)];
    const expected = colorOf(zoom, ...shares.map((share) => Math.floor(share * 2 ** zoom)));
    assert.ok(
      expected.every((channel, n) => Math.abs(channel - seen[n]) < 12),
      `${seen} for ${expected}`,
    );
    assert.match(await page.locator(".credit summary").innerText(), /<b>Ours<\/b>/);
  });

  await t.test("a zoom that the host lacks is no failure", async () => {
    const camera = { lon: 19, lat: 46.5, distance_km: 20, chart: true };
    await show(page, { shadows: false, layers: [], camera });
    assert.ok(zoom > MOST_ZOOM);
    assert.equal(await page.getByText(/tiles are not drawn/).count(), 0);
  });

  await t.test("a host that fails gives one notice", async () => {
    await use("bad");
    assert.equal(await page.getByText(/tiles are not drawn: HTTP 500/).count(), 1);
  });
});
