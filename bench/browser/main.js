// The benchmark in Chromium. It prints one JSON row a line, and runs as tests so that it can use their harness.
//
//   node --test-reporter=spec --test-reporter-destination=stderr bench/browser/main.js [OPTION...]
//
//   --visit DATASET     measure a first visit
//   --members DATASET   that, and time the element's members
//   --peers DATASET     compare with vtk.js and three.js
//   --loop DATASET      play its loop over a slow link
//   --only TEXT         compare only the cases whose names hold this
//   --pictures DIR      save what both sides drew
//   --frames N          timed frames or calls a case
//   --steps N           the most times to step through

import { basename } from "node:path";
import { test } from "node:test";
import { parseArgs } from "node:util";
import { compare } from "./compare.js";
import { visit } from "./element.js";
import { playLoop } from "./loop.js";

const datasets = { type: "string", multiple: true, default: [] };
const text = (preset) => ({ type: "string", default: preset });
const { values } = parseArgs({
  options: {
    visit: datasets,
    members: datasets,
    peers: datasets,
    loop: datasets,
    only: text(""),
    pictures: text(""),
    frames: text("5"),
    steps: text("Infinity"),
  },
});
const options = { ...values, frames: Number(values.frames), steps: Number(values.steps) };

for (const folder of new Set([...values.visit, ...values.members])) {
  const members = values.members.includes(folder);
  test(`visit ${basename(folder)}`, (test) => visit(test, folder, { ...options, members }));
}
for (const folder of values.loop) test(`play ${basename(folder)}`, (test) => playLoop(test, folder));
for (const folder of values.peers)
  test(`compare on ${basename(folder)}`, (test) => compare(test, folder, options));
