// Packs the copy of web/ in the given folder: a visitor fetches few scripts, and half the bytes.

import { readdirSync, readFileSync, realpathSync, rmSync } from "node:fs";
import { basename, join, relative, resolve } from "node:path";
import { build } from "esbuild";
import { Features, transform } from "lightningcss";
import { LEAST_VERSIONS } from "../web/element/browsers.js";

const folder = realpathSync(process.argv[2]);
const ENTRIES = [
  ...["skybrick.js", "skybrick-viewer.js", "worker.js", "viewer.css"],
  ...["iframe.js", "client.js"],
  ...["skybrick-webgl.js", "converter.js"],
];
/** A browser that is too old must still parse the scripts, to be told so. */
const TARGETS = ["es2020", ...Object.entries(LEAST_VERSIONS).map((browser) => browser.join(""))];

/** No entry takes another in: they are shared with workers, or fetched only when needed. */
const keepEntriesApart = {
  name: "entries",
  setup: (builder) =>
    builder.onResolve({ filter: /\.js$/ }, ({ kind, path, resolveDir }) => {
      const name = basename(path);
      const isEntry = ENTRIES.includes(name) && resolve(resolveDir, path) === join(folder, name);
      return isEntry && kind !== "entry-point" ? { path: `./${name}`, external: true } : null;
    }),
};

/** A part that is fetched later counts as needing all of the element, which so stays in one chunk. */
const keepElementWhole = {
  name: "element",
  setup(builder) {
    builder.onResolve({ filter: /\.js$/ }, ({ kind, path, resolveDir }) =>
      kind === "dynamic-import"
        ? { path: relative(folder, resolve(resolveDir, path)), namespace: "part" }
        : null,
    );
    builder.onLoad({ filter: /./, namespace: "part" }, ({ path }) => ({
      contents: `import "./element/element.js"; export * from "./${path}";`,
      resolveDir: folder,
    }));
  },
};

/** esbuild adds the prefixes that its targets need, but leaves `light-dark()` as it is. */
const lowerLightDark = {
  name: "light-dark",
  setup: (builder) =>
    builder.onLoad({ filter: /\.css$/ }, ({ path }) => ({
      contents: transform({ filename: path, code: readFileSync(path), include: Features.LightDark }).code,
      loader: "css",
    })),
};

const bundle = (entries, splitting) =>
  build({
    absWorkingDir: folder,
    entryPoints: entries.map((name) => `./${name}`),
    outdir: ".",
    allowOverwrite: true,
    bundle: true,
    splitting,
    format: "esm",
    target: TARGETS,
    inject: ["./ponyfills.js"],
    minify: true,
    metafile: true,
    plugins: splitting ? [keepEntriesApart, keepElementWhole] : [keepEntriesApart, lowerLightDark],
  });

const sources = readdirSync(folder);
// Only the element has parts that it fetches later. Workers' scripts must stand alone.
const results = [await bundle(ENTRIES.slice(0, 1), true), await bundle(ENTRIES.slice(1), false)];
// Libraries are inputs too, and lie outside the folder.
const inputs = results.flatMap(({ metafile }) =>
  Object.keys(metafile.inputs).map((path) => path.split("/")[0]),
);
for (const name of sources) {
  if (inputs.includes(name) && !ENTRIES.includes(name)) rmSync(join(folder, name), { recursive: true });
}
