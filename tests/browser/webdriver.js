// Starts Firefox and WebKit, which Playwright drives only in builds of its own, through WebDriver.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, readdirSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { onPath, PATIENCE_MS, scratch } from "./harness.js";
import { bareEnvironment, freePorts, start } from "./servers.js";

const START_MS = 90_000;
const VULKAN_DRIVERS = "/usr/share/vulkan/icd.d";
/** Beyond what geckodriver turns off, which includes updates and telemetry. */
const QUIET_FIREFOX = {
  "app.normandy.enabled": false,
  "browser.newtabpage.enabled": false,
  "browser.region.network.url": "",
  "browser.safebrowsing.provider.mozilla.updateURL": "",
  "dom.push.connection.enabled": false,
  "extensions.systemAddon.update.enabled": false,
  "media.gmp-manager.updateEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.trr.mode": 5,
  "services.settings.server": "data:,#remote-settings-dummy/v1",
};

/** The environment of a browser, with a screen of its own and a GPU in software. */
async function desktop(test) {
  const home = mkdtempSync(join(scratch, "home-"));
  const env = { ...bareEnvironment(home), XDG_RUNTIME_DIR: home };
  if (process.platform !== "linux") return env;
  const screen = spawn("Xvfb", ["-displayfd", "1", "-nolisten", "tcp"], {
    stdio: ["ignore", "pipe", "ignore"],
  });
  await once(screen, "spawn");
  test.after(() => screen.kill());
  const [number] = await once(createInterface(screen.stdout), "line");
  const lavapipe = existsSync(VULKAN_DRIVERS) && readdirSync(VULKAN_DRIVERS).find((it) => /^lvp/.test(it));
  return {
    ...env,
    DISPLAY: `:${number}`,
    ...(lavapipe && { VK_ICD_FILENAMES: join(VULKAN_DRIVERS, lavapipe) }),
  };
}

/** A proxy that passes nothing on, and notes which other hosts were asked for. */
async function deadEnd(test) {
  const asked = [];
  const refuse = ({ url, socket }) => asked.push(url) && socket.destroy();
  const server = createServer(refuse).on("connect", refuse);
  await once(server.listen(0, "127.0.0.1"), "listening");
  test.after(() => server.close());
  const address = `127.0.0.1:${server.address().port}`;
  return {
    asked,
    proxy: { proxyType: "manual", httpProxy: address, sslProxy: address, noProxy: ["127.0.0.1"] },
  };
}

/** Runs in the page. */
async function cutOut(base64) {
  const { x, y, width, height } = viewer.getBoundingClientRect();
  const canvas = new OffscreenCanvas(width, height);
  const png = new Blob([Uint8Array.from(atob(base64), (letter) => letter.charCodeAt(0))]);
  canvas.getContext("2d").drawImage(await createImageBitmap(png), -x, -y);
  return [...new Uint8Array(await (await canvas.convertToBlob()).arrayBuffer())];
}

/** A browser's one page, for the length of a test. `evaluate` is as Playwright's. */
async function session(test, driver, capabilities, variables) {
  let url;
  async function call(method, path, body, signal) {
    const headers = { "content-type": "application/json" };
    const answer = await fetch(url + path, { method, headers, body: JSON.stringify(body), signal });
    const { value } = await answer.json();
    if (!answer.ok) throw new Error(`${path}: ${value.error}: ${value.message}`);
    return value;
  }
  // First, since the browser would outlive its driver.
  test.after(() => url?.includes("/session/") && call("DELETE", ""));
  const [env, { asked, proxy }] = [{ ...(await desktop(test)), ...variables }, await deadEnd(test)];
  const ports = await freePorts(2);
  url = await start(test, ports[0], driver(...ports), { env });
  const alwaysMatch = { ...capabilities, proxy, timeouts: { script: PATIENCE_MS } };
  const started = call("POST", "/session", { capabilities: { alwaysMatch } }, AbortSignal.timeout(START_MS));
  url += `/session/${(await started).sessionId}`;

  const evaluate = (run, argument) =>
    call("POST", "/execute/sync", {
      script: `const viewer = document.querySelector("skybrick-viewer"); return (${run})(arguments[0]);`,
      args: [argument ?? null],
    });
  return {
    outsideRequests: asked,
    evaluate,
    goto: (url) => call("POST", "/url", { url }),
    /** Of the viewer. It is cut from the page's, since WebKit's of an element is black. */
    screenshot: async () => Buffer.from(await evaluate(cutOut, await call("GET", "/screenshot"))),
    /** From the middle of the viewer, through places that are counted from there. */
    async drag(...places) {
      const origin = await call("POST", "/element", { using: "css selector", value: "skybrick-viewer" });
      const [first, ...moves] = [[0, 0], ...places].map(([x, y]) => ({
        type: "pointerMove",
        origin,
        x,
        y,
        duration: 50,
      }));
      const actions = [first, { type: "pointerDown", button: 0 }, ...moves, { type: "pointerUp", button: 0 }];
      await call("POST", "/actions", { actions: [{ type: "pointer", id: "mouse", actions }] });
    },
  };
}

export function firefox(test, { hasWebGpu }) {
  const prefs = {
    ...QUIET_FIREFOX,
    "dom.webgpu.enabled": hasWebGpu,
    "gfx.webgpu.ignore-blocklist": true,
    "webgl.force-enabled": true,
  };
  const binary = process.env.SKYBRICK_FIREFOX ?? onPath("firefox");
  return session(
    test,
    (port, socketPort) => ["geckodriver", "--port", port, "--websocket-port", socketPort],
    { "moz:firefoxOptions": { binary, prefs } },
    // Only with this does a release build heed another server of its settings.
    { MOZ_REMOTE_SETTINGS_DEVTOOLS: "1" },
  );
}

/** Now and then its driver never finds the browser that it has started, before any page is loaded. */
export function webkit(test) {
  const launch = () => session(test, (port) => ["WebKitWebDriver", `--port=${port}`], {});
  return launch().catch((error) => (error.name === "TimeoutError" ? launch() : Promise.reject(error)));
}
