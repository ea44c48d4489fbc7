// Starts real web hosts on 127.0.0.1, and stops them after the tests of a file.

import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { createServer as createWebServer, request } from "node:http";
import { createServer } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";

const HOST = "127.0.0.1";
const START_MS = 120_000;

/** No proxy, account or other setting of the user's reaches a server or its clients. */
export const bareEnvironment = (home) => ({ PATH: process.env.PATH, HOME: home, TMPDIR: home });

export async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, HOST));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

/** Gives the server's origin, once it answers there. It runs for the length of `test`. */
export async function start(test, port, [command, ...args], options) {
  const server = spawn(command, args, { stdio: ["ignore", "ignore", "pipe"], ...options });
  let messages = "";
  server.stderr.on("data", (text) => (messages = (messages + text).slice(-4000)));
  await once(server, "spawn");
  const ended = once(server, "exit");
  test.after(() => server.kill("SIGKILL") && ended);
  const origin = `http://${HOST}:${port}`;
  for (const deadline = Date.now() + START_MS; server.exitCode === null && Date.now() < deadline; ) {
    if (await fetch(origin).then(Boolean, () => false)) return origin;
    await pause(100);
  }
  throw new Error(`${command} did not start: ${messages}`);
}

export async function python(test, folder) {
  const [port] = await freePorts(1);
  return start(test, port, ["python3", "-m", "http.server", "--bind", HOST, port], { cwd: folder });
}

/** Serves `locations` over HTTP, and over HTTPS with a certificate of its own. */
export async function nginx(test, home, locations) {
  mkdirSync(home);
  const [[port, securePort], certificate, key] = [await freePorts(2), join(home, "crt"), join(home, "key")];
  const request = `req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=${HOST}
    -addext subjectAltName=IP:${HOST} -addext basicConstraints=CA:FALSE`;
  execFileSync("openssl", [...request.split(/\s+/), "-out", certificate, "-keyout", key], { stdio: "pipe" });
  const buffers = ["client_body", "proxy", "fastcgi", "scgi", "uwsgi"].map(
    (use) => `${use}_temp_path ${use};`,
  );
  writeFileSync(
    join(home, "nginx.conf"),
    `${process.getuid?.() === 0 ? "user root root;" : ""} daemon off; master_process off; pid pid; events {}
    http {
      access_log off; ${buffers.join(" ")}
      server {
        listen ${HOST}:${port}; listen ${HOST}:${securePort} ssl;
        ssl_certificate ${certificate}; ssl_certificate_key ${key};
        ${locations}
      }
    }`,
  );
  const command = ["nginx", "-p", home, "-c", join(home, "nginx.conf"), "-e", "stderr"];
  const origin = await start(test, port, command, { env: bareEnvironment(home) });
  return { origin, secureOrigin: `https://${HOST}:${securePort}`, certificate };
}

/** Serves over HTTP with the `directives` of a site's block. */
export async function caddy(test, home, directives) {
  mkdirSync(home);
  const [[port], file] = [await freePorts(1), join(home, "Caddyfile")];
  writeFileSync(file, `{\nadmin off\n}\nhttp://${HOST}:${port} {\nbind ${HOST}\n${directives}\n}\n`);
  return start(test, port, ["caddy", "run", "--config", file], { env: bareEnvironment(home) });
}

/**
 * Stands before a server, and lists its requests. `meddle` may hold one up, or give an answer of its
 * own as `[status, body]`.
 */
export async function relay(test, target, meddle = () => {}) {
  const requests = [];
  const pass = async (asked, reply) => {
    const [{ method, headers }, url, body] = [asked, new URL(asked.url, target), await buffer(asked)];
    const forward = async () => (await once(request(url, { method, headers }).end(body), "response"))[0];
    const seen = { method, headers, url, forward };
    requests.push(seen);
    const own = await meddle(seen);
    if (own) return reply.writeHead(own[0]).end(own[1]);
    const answer = await forward();
    answer.pipe(reply.writeHead(answer.statusCode, answer.headers));
  };
  const server = createWebServer((asked, reply) => pass(asked, reply).catch(() => reply.destroy()));
  await once(server.listen(0, HOST), "listening");
  test.after(() => server.close().closeAllConnections());
  return { origin: `http://${HOST}:${server.address().port}`, requests };
}

/** SeaweedFS, where nothing is public at first. `keys` may do all. */
export async function s3(test, home) {
  mkdirSync(home);
  const keys = { accessKey: "tester", secretKey: crypto.randomUUID() };
  const identities = [{ name: "tester", credentials: [keys], actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(home, "s3.json"), JSON.stringify({ identities }));
  const listeners = ["s3", "master", "volume", "filer"].flatMap((part) => [
    `${part}.port`,
    `${part}.port.grpc`,
  ]);
  const ports = await freePorts(listeners.length);
  const settings = {
    ...Object.fromEntries(listeners.map((name, n) => [name, ports[n]])),
    ip: HOST,
    "ip.bind": HOST,
    dir: home,
    "master.telemetry": false,
    "master.peers": "none",
    "master.volumeSizeLimitMB": 64,
    "volume.max": 32,
    "volume.minFreeSpace": 0,
    "filer.localSocket": "filer.sock",
    s3: true,
    "s3.config": "s3.json",
    "s3.localSocket": "s3.sock",
    "s3.port.iceberg": 0,
    // As on AWS, only a bucket's own rule lets other origins read.
    "s3.allowedOrigins": "https://none.example",
  };
  const flags = Object.entries(settings).map(([name, value]) => `-${name}=${value}`);
  const options = { cwd: home, env: bareEnvironment(home) };
  const origin = await start(test, ports[0], ["weed", "server", ...flags], options);
  // No flag moves these.
  const sockets = listeners.map((name, n) => `/tmp/seaweedfs-${name.split(".")[0]}-grpc-${ports[n]}.sock`);
  test.after(() => sockets.map((path) => rmSync(path, { force: true })));
  return { origin, ...keys };
}
