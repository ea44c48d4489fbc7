// Builds the WebGPU viewer into the given folder, as its core and its annex. Trunk cannot: the two
// must be parted between the linker and wasm-bindgen.

import assert from "node:assert";
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { copyFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

const NAME = "skybrick-viewer";
const CARGO = `rustc --locked --profile web --target wasm32-unknown-unknown --package skybrick-wasm
  --bin ${NAME} --features split --message-format json-render-diagnostics
  -- -C link-arg=--emit-relocs -C target-feature=+simd128`;
// Small functions in the order of their names compress best. The lowest memory is the stack's far end.
const WASM_OPT = `-Oz -Oz --enable-bulk-memory --enable-nontrapping-float-to-int --enable-sign-ext
  --enable-reference-types --enable-multivalue --enable-simd --one-caller-inline-max-function-size=15
  --low-memory-unused --zero-filled-memory --reorder-functions-by-name --strip-producers`;
const CUSTOM_SECTION = 0;

const run = (command, flags, ...paths) =>
  execFileSync(command, [...(flags.match(/\S+/g) ?? []), ...paths], {
    encoding: "utf8",
    maxBuffer: Number.POSITIVE_INFINITY,
    // The others' messages come with their failure.
    stdio: ["ignore", "pipe", command === "cargo" ? "inherit" : "pipe"],
  });

function optimised(file) {
  run("wasm-opt", WASM_OPT, file, "--output", file);
  return readFileSync(file);
}

/** As of a dataset's object, so that the viewer can check it. */
const checksumOf = (bytes) => createHash("sha256").update(bytes).digest("hex").slice(0, 24);
const leb128 = (number) => (number < 128 ? [number] : [128 | (number % 128), ...leb128(number >> 7)]);
const sized = (bytes) => [...leb128(bytes.length), ...bytes];
const name = (text) => sized(Buffer.from(text));

/** wasm-bindgen imports `Math` as a module, once for each function. It is a global. */
const withGlobalMath = (script) =>
  script
    .replaceAll(/^import .* from "Math";?$|^ +"Math": .*$/gm, "")
    .replace(`"./${NAME}_bg.js":`, "Math, $&");

/**
 * wgpu names every limit that it knows, and a browser refuses the device for one that it does not. The
 * viewer needs only the defaults, which every device has.
 */
function withoutLimits(script) {
  const mended = script.replaceAll(
    /\.requestDevice\((.+)\);/g,
    ".requestDevice({ ...$1, requiredLimits: {} });",
  );
  assert.ok(mended !== script, "wgpu asks for its device in a new way");
  return mended;
}

const [folder, work] = [process.argv[2], mkdtempSync(join(tmpdir(), "skybrick-split-"))];
try {
  const messages = run("cargo", CARGO).trim().split("\n");
  const { executable } = messages.map((line) => JSON.parse(line)).findLast((message) => message.executable);
  run("wasm-split-cli", "", executable, work);
  const main = join(work, "main.wasm");
  run("wasm-bindgen", `--target web --keep-lld-exports --out-name ${NAME} --out-dir`, work, main);

  const annex = optimised(join(work, "split_annex.wasm"));
  // The two share addresses, so the core must know its own annex from any other.
  const seal = [CUSTOM_SECTION, ...sized([...name("annex"), ...Buffer.from(checksumOf(annex))])];
  const core = Buffer.concat([optimised(join(work, `${NAME}_bg.wasm`)), Buffer.from(seal)]);
  writeFileSync(join(folder, "skybrick-annex.wasm"), annex);
  writeFileSync(join(folder, `${NAME}_bg.wasm`), core);
  const script = readFileSync(join(work, `${NAME}.js`), "utf8");
  writeFileSync(join(folder, `${NAME}.js`), withoutLimits(withGlobalMath(script)));
  copyFileSync(join(work, `${NAME}.d.ts`), join(folder, `${NAME}.d.ts`));
} finally {
  rmSync(work, { recursive: true });
}
