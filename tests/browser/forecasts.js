// Small ensemble forecasts whose values follow a formula, and a portal's server to show them from.

import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { after } from "node:test";
import { gzipSync } from "node:zlib";
import { STRICT_POLICY, scratch, skybrick } from "./harness.js";

export const LEVELS_HPA = [850, 500, 250];
const [WEST, NORTH, WIDTH, HEIGHT] = [0, 60, 30, 20];
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };

/** Where the tests probe. */
export const PLACE = { lon: 15, lat: 50, pressure_hpa: 500 };

/** The valid time so many hours into 2024. */
export const timeAt = (hours) => new Date(Date.UTC(2024, 0, 1, hours)).toJSON().replace(".000", "");

/** In K. Each of its arguments can be told from the value at `PLACE`. */
export const temperature = ({ run, step, member = 0, lat = PLACE.lat, pressure_hpa = 500 }) =>
  200 + run + step / 6 + 10 * member + (NORTH - lat) + pressure_hpa / 50;

/** Big-endian fields, each given as its width in bytes and its value. */
function bytes(...fields) {
  const part = ([width, value]) =>
    Array.from({ length: width }, (_, n) => Math.floor(value / 256 ** (width - 1 - n)) % 256);
  return Buffer.from(fields.flatMap(part));
}

const section = (number, body) => Buffer.concat([bytes([4, body.length + 5], [1, number]), body]);

const MISSING = [4, 2 ** 32 - 1];

/**
 * One GRIB2 message, with the templates 3.0 and 5.0, in hundredths of what `valueAt` gives for a latitude
 * and a point's number. `start` is its hour and minute, and `product` its section 4.
 */
function message({ discipline, centre, start, product }, [columns, rows], valueAt) {
  const degrees = (angle) => [4, Math.round(angle * 1e6)];
  const codes = Array.from({ length: columns * rows }, (_, n) => {
    const lat = NORTH - (HEIGHT * Math.floor(n / columns)) / (rows - 1);
    return [2, Math.round(100 * valueAt(lat, n))];
  });
  const count = [4, codes.length];
  const corners = [degrees(NORTH), degrees(WEST), [1, 48], degrees(NORTH - HEIGHT), degrees(WEST + WIDTH)];
  const steps = [degrees(WIDTH / (columns - 1)), degrees(HEIGHT / (rows - 1))];
  const date = [[2, 2024], ...[1, 1, ...start].map((part) => [1, part])];
  const grid = [[1, 6], [15, 0], [4, columns], [4, rows], [4, 0], MISSING, ...corners, ...steps, [1, 0]];
  const body = Buffer.concat([
    section(1, bytes([2, centre], [2, 0], [1, 4], [1, 0], [1, 1], ...date, [2, 0], [1, 1])),
    section(3, bytes([1, 0], count, [4, 0], ...grid)),
    section(4, product),
    section(5, bytes(count, [2, 0], [4, 0], [2, 0], [2, 2], [1, 16], [1, 0])),
    section(6, bytes([1, 255])),
    section(7, bytes(...codes)),
    Buffer.from("7777"),
  ]);
  const indicator = bytes([2, 0], [1, discipline], [1, 2], [8, body.length + 16]);
  return Buffer.concat([Buffer.from("GRIB"), indicator, body]);
}

/** The template 4.0, of a category's first parameter on a kind of level; with a member, 4.1. */
function product(category, step, [kind, level], member) {
  const isMember = member !== undefined;
  return Buffer.concat([
    bytes([2, 0], [2, Number(isMember)], [1, category], [1, 0], [1, 4], [5, 0], [1, 1], [4, step]),
    bytes([1, kind], [1, 0], [4, level], [2, 65535], MISSING),
    isMember ? bytes([1, 3], [1, member], [1, 2]) : bytes(),
  ]);
}

function convert(name, messages, ...options) {
  const file = join(mkdtempSync(join(scratch, "grib-")), "forecast.grib2");
  writeFileSync(file, Buffer.concat(messages));
  skybrick("convert", file, "-o", join(scratch, name), ...options);
  return join(scratch, name);
}

/**
 * Writes or adds to the dataset of the run at that hour of 1 January 2024, and gives its folder.
 * Its times share their bricks, unless `isMarked` sets one corner of each apart.
 */
export const forecast = (name, run, steps, options) =>
  convert(name, temperatures(run, steps, options), "--variables", "t");

/** Its GRIB messages, by step, member and level. */
export function temperatures(run, steps, { members = [0, 1], shape = [16, 11], isMarked = false } = {}) {
  const fields = steps.flatMap((step) =>
    members.flatMap((member) => LEVELS_HPA.map((pressure_hpa) => ({ run, step, member, pressure_hpa }))),
  );
  return fields.map((field) => {
    const own = product(0, field.step, [100, 100 * field.pressure_hpa], field.member);
    const valueAt = (lat, n) =>
      temperature({ ...field, lat }) + (isMarked && n === 0 ? (field.step + 1) / 100 : 0);
    return message({ discipline: 0, centre: 98, start: [run, 0], product: own }, shape, valueAt);
  });
}

/** Writes or adds to a dataset of MRMS mosaics at those minutes of 2024, each of as many dBZ. */
export function scans(name, minutes) {
  const scan = (minute, height) =>
    message(
      { discipline: 209, centre: 161, start: [0, minute], product: product(9, 0, [102, height]) },
      [4, 3],
      () => minute,
    );
  return convert(
    name,
    minutes.flatMap((minute) => [1000, 3000].map((height) => scan(minute, height))),
  );
}

export const publish = (site, title, ...args) =>
  skybrick("site", ...args, "-o", site, "--title", title, "--no-poster");

/** The first byte that a request asks for, and the one after the last. */
export function rangeOf({ headers }) {
  const [, first, last] = headers.range?.match(/^bytes=(\d+)-(\d+)$/) ?? [];
  return first && [Number(first), Number(last) + 1];
}

const servers = [];
after(() => {
  for (const server of servers) server.close().closeAllConnections();
});

/**
 * Serves the first of `folders` that has a file, under /portal/. It compresses the data that it sends
 * whole, and lets caches keep everything. `log` has each request. `intercept` may be set to answer in
 * its place, and then returns something. It gets the range or else the file, with the status for that.
 */
export async function host(folders, policy = STRICT_POLICY) {
  const [log, site] = [[], { ignoresRanges: false }];
  const server = createServer((request, response) => {
    const { pathname, searchParams } = new URL(request.url, "http://localhost");
    log.push({ path: pathname, method: request.method, headers: request.headers });
    const open = { "access-control-allow-origin": "*", "access-control-allow-headers": "*" };
    if (request.method === "OPTIONS") return response.writeHead(204, open).end();
    if (pathname === "/redirect") return response.writeHead(302, { location: searchParams.get("to") }).end();
    const name = pathname.replace(/^\/portal\//, "").replace(/(^|\/)$/, "$1index.html");
    const file = folders
      .map((folder) => join(folder, name))
      .find((path) => existsSync(path) && statSync(path).isFile());
    const whole = file && readFileSync(file);
    const range = whole && !site.ignoresRanges && rangeOf(request);
    const bytes = range ? whole.subarray(...range) : whole;
    if (range) {
      response.statusCode = 206;
      response.setHeader("content-range", `bytes ${range[0]}-${range[1] - 1}/${whole.length}`);
      // Browsers keep no range without one.
      response.setHeader("etag", `"${name}"`);
    }
    if (site.intercept?.(name, response, bytes)) return;
    if (!file) return response.writeHead(404, open).end();
    const body = name.startsWith("data/") && !range ? gzipSync(bytes) : bytes;
    response.writeHead(response.statusCode, {
      ...open,
      "content-type": TYPES[extname(file)] ?? "application/octet-stream",
      "content-security-policy": policy,
      "cache-control": "max-age=3600",
      "content-length": body.length,
      ...(body !== bytes && { "content-encoding": "gzip" }),
    });
    response.end(body);
  });
  servers.push(server);
  await once(server.listen(0, "127.0.0.1"), "listening");
  return Object.assign(site, { url: `http://127.0.0.1:${server.address().port}/portal/`, log });
}

/** Stands in for NOAA's bucket, in which every run of GFS is the same. `meddle` may hold up a step, or give a status. */
export async function standIn(test, meddle) {
  const asked = [];
  const server = createServer(async ({ url, headers }, response) => {
    asked.push(url);
    const [, step, isIndex] = url.match(/\.pgrb2\.0p25\.f(\d+)(\.idx)?$/) ?? [];
    if (!step) return response.writeHead(404).end();
    const messages = temperatures(0, [Number(step)], { members: [undefined] });
    const line = (hpa, n) => `${n + 1}:${n * messages[0].length}:d=2024010100:TMP:${hpa} mb:anl:\n`;
    // One more, which is not wanted, tells where those end.
    if (isIndex) return response.end([...LEVELS_HPA, 1].map(line).join(""));
    const status = await meddle(Number(step));
    if (status) return response.writeHead(status).end();
    const [, first = 0, last] = headers.range?.match(/(\d+)-(\d+)?/) ?? [];
    response.writeHead(206).end(Buffer.concat(messages).subarray(Number(first), last && Number(last) + 1));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/`, asked };
}
