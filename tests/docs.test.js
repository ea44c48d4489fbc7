// Every relative link in the Markdown files leads to a file, and its anchor to a heading there.

import assert from "node:assert/strict";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { test } from "node:test";

const ROOT = new URL("../", import.meta.url);
const inFolder = (folder, options) =>
  readdirSync(new URL(folder, ROOT), options)
    .filter((name) => name.endsWith(".md"))
    .map((name) => folder + name);
const PAGES = [...inFolder(""), ...inFolder("examples/"), ...inFolder("docs/", { recursive: true })];

const withoutCodeBlocks = (url) => readFileSync(url, "utf8").replace(/^ *```.*?^ *```/gms, "");

/** As GitHub names them: a repeated heading gets `-1`, `-2` and so on. */
function anchorsOf(url) {
  const names = [...withoutCodeBlocks(url).matchAll(/^#+ (.*)/gm)].map(([, heading]) =>
    heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, "")
      .replaceAll(" ", "-"),
  );
  return names.map((name, index) => {
    const repeats = names.slice(0, index).filter((earlier) => earlier === name).length;
    return repeats ? `${name}-${repeats}` : name;
  });
}

function linksOf(page) {
  const url = new URL(page, ROOT);
  const prose = withoutCodeBlocks(url).replace(/`[^`\n]*`/g, "");
  return [...prose.matchAll(/\]\(([^)]+)\)/g)]
    .map(([, link]) => new URL(link, url))
    .filter(({ protocol }) => protocol === "file:");
}

const resolves = (link) =>
  existsSync(link) && (!link.hash || anchorsOf(link).includes(decodeURIComponent(link.hash.slice(1))));

test("every link and anchor resolves", () => {
  const broken = PAGES.flatMap((page) =>
    linksOf(page)
      .filter((link) => !resolves(link))
      .map(({ href }) => `${page}: ${href.replace(ROOT.href, "")}`),
  );
  assert.deepEqual(broken, []);
});

test("the table of contents lists every page", () => {
  const listed = new Set(linksOf("docs/README.md").map(({ href }) => href.replace(ROOT.href, "")));
  const pages = PAGES.filter((page) => /^docs\/.+\//.test(page));
  assert.ok(pages.length > 0);
  assert.deepEqual(
    pages.filter((page) => !listed.has(page)),
    [],
  );
});
