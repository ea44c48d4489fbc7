// The host's GeoJSON, as people write it. This needs no browser.

import assert from "node:assert/strict";
import { test } from "node:test";
import { linesOf } from "../../web/element/geojson.js";
import { en } from "../../web/strings/element.js";

const END = [Number.NaN, Number.NaN];
const line = (...coordinates) => ({ type: "LineString", coordinates });
const feature = (geometry, properties = null) => ({ type: "Feature", properties, geometry });
const pointsOf = (json) => linesOf(json, en).flatMap(({ points }) => points);

test("each way to write a line gives the same points", () => {
  const plain = line([-10, 50], [-8, 50]);
  const forms = [
    plain,
    feature(plain),
    [feature(plain)],
    { type: "FeatureCollection", crs: {}, features: [feature(null), feature(line()), feature(plain)] },
    { type: "GeometryCollection", geometries: [plain, { type: "Point", coordinates: [] }] },
    { type: "MultiLineString", coordinates: [plain.coordinates] },
    line([-10, 50, 1200], [-8, 50, null, 7]),
    line([350, 50], [352, 50]),
    line(["-10", "50.0"], ["-8", "50"]),
  ];
  for (const form of forms) assert.deepEqual(pointsOf(form), [-10, 50, -9, 50, -8, 50, ...END]);
});

test("rings are closed, points stand alone, and the seam is crossed as it was meant", () => {
  const ring = [
    [0, 0],
    [0.5, 0],
    [0, 0.5],
  ];
  const closed = [...ring.flat(), 0, 0, ...END];
  assert.deepEqual(pointsOf({ type: "Polygon", coordinates: [ring] }), closed);
  assert.deepEqual(pointsOf({ type: "MultiPolygon", coordinates: [[[...ring, ring[0]]]] }), closed);
  assert.deepEqual(
    pointsOf({
      type: "MultiPoint",
      coordinates: [
        [1, 2],
        [3, 4],
      ],
    }),
    [1, 2, ...END, 3, 4, ...END],
  );
  assert.deepEqual(pointsOf(line([179.5, 0], [-179.5, 0])), [179.5, 0, -179.5, 0, ...END]);
  assert.equal(pointsOf(line([-180, 66], [180, 66])).length, 2 * 362);
  assert.equal(pointsOf(line([-100, 0], [100, 0])).length, 2 * 202);
});

test("features keep their own style", () => {
  const shape = line([0, 0], [1, 0]);
  const styles = [
    { stroke: "#F00", "stroke-width": "3" },
    { stroke: "#f00", "stroke-width": 3 },
    { stroke: "?" },
  ];
  const lines = linesOf(
    styles.map((style) => feature(shape, style)),
    en,
  );
  assert.deepEqual(
    lines.map(({ color, width, points }) => [color, width, points.length]),
    [
      ["#f00", 3, 12],
      [undefined, undefined, 6],
    ],
  );
});

const TRIANGLE = {
  type: "Polygon",
  coordinates: [
    [
      [0, 0],
      [0.5, 0],
      [0.2, 0.5],
    ],
  ],
};

test("a warning is filled, named and timed as its service writes it", () => {
  const valid = { from: "2013-05-20T19:40:00Z", until: "2013-05-20T20:15:00Z" };
  const services = [
    {
      event: "Tornado Warning",
      onset: "2013-05-20T14:40:00-05:00",
      ends: null,
      expires: "2013-05-20T15:15-0500",
    },
    { ps: "Tornado Warning", polygon_begin: "2013-05-20T19:40:00Z", polygon_end: "2013-05-20T20:15:00.000Z" },
    { title: " Tornado\nWarning ", effective: "2013-05-20 19:40", ends: "2013-05-20T20:15:00" },
  ];
  for (const properties of services) {
    const [{ color, fill_opacity, from, until, polygons, labels }] = linesOf(
      feature(TRIANGLE, properties),
      en,
    );
    assert.deepEqual(
      { color, fill_opacity, from, until, polygons, labels },
      {
        color: "#ff0000",
        fill_opacity: 0.2,
        ...valid,
        polygons: [[0, 1]],
        labels: [[[0.2, 0.5], "Tornado Warning"]],
      },
    );
  }
});

test("other polygons are filled only if they ask for it", () => {
  const cases = [
    [null, 0],
    [{ name: "County", expires: "never" }, 0],
    [{ fill: "#0f0" }, 0.2],
    [{ "fill-opacity": "0.5" }, 0.5],
    [{ fill: "#0f0", "fill-opacity": 0 }, 0],
  ];
  for (const [properties, opacity] of cases) {
    const [{ fill_opacity, polygons, labels, until }] = linesOf(feature(TRIANGLE, properties), en);
    assert.deepEqual(
      [fill_opacity, polygons.length, labels, until],
      [opacity, Math.ceil(opacity), [], undefined],
    );
  }
});

test("what cannot be drawn is refused with its cause", () => {
  const loop = { type: "GeometryCollection", geometries: [] };
  loop.geometries.push(loop);
  const zigzag = Array.from({ length: 3000 }, (_, n) => [n % 2 ? 100 : -100, 0]);
  const cases = [
    [{ type: "Topology" }, /"Topology" is not a type of GeoJSON/],
    [null, /not a type of GeoJSON/],
    [line([500000, 4649776], [500001, 4649776]), /EPSG:4326/],
    [line([39.9, 116.4], [31.2, 121.5]), /39.9, 116.4 is not a longitude and then a latitude/],
    [line([0, null], [1, 1]), /not lists of numbers/],
    [
      {
        type: "Polygon",
        coordinates: [
          [0, 0],
          [1, 1],
        ],
      },
      /nested as their type demands/,
    ],
    [loop, /nested/],
    [line(...zigzag), /over 500000 points/],
  ];
  for (const [json, cause] of cases) assert.throws(() => linesOf(json, en), cause);
});
