// Serves the page, onnxruntime-web and a bundle to this machine: node serve.js [PORT] [BUNDLE]
import { createHash } from "node:crypto";
import { existsSync, readFileSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const HERE = fileURLToPath(new URL(".", import.meta.url));
const PACKAGE = join(HERE, "../../js");
const ARTIFACTS = join(HERE, "../../artifacts");
const ORT = join(HERE, "node_modules/onnxruntime-web/dist");
const SHIPPED = ["mlp", "cnn", "tiny"];
const BUNDLE_FILES = ["metadata.json", "vectorizer.json", "model.onnx"];
const PART_FILES = ["given", "origin"].flatMap((part) =>
  BUNDLE_FILES.map((file) => `${part}/${file}`),
);
const TYPES = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".json": "application/json",
  ".wasm": "application/wasm",
};
const USAGE = "npm start --prefix examples/web -- PORT BUNDLE";

function stop(message) {
  console.error(`Error: ${message}`);
  process.exit(1);
}

/** The folder of a shipped model's name, or of a path from where the command was typed. */
function bundleFolder(bundle) {
  // npm runs this script in examples/web, and keeps the user's folder in INIT_CWD.
  const typedIn = process.env.npm_lifecycle_event === "start" ? process.env.INIT_CWD : ".";
  const folder = SHIPPED.includes(bundle)
    ? join(ARTIFACTS, bundle)
    : resolve(typedIn ?? ".", bundle);
  const missing = BUNDLE_FILES.find((file) => !existsSync(join(folder, file)));
  if (missing) {
    stop(
      `${folder} has no ${missing}. Give a folder made by sn-export, or one of: ${SHIPPED.join(", ")}.`,
    );
  }
  return folder;
}

/** Which shipped model a bundle is a copy of, or null. The page claims an accuracy only for those. */
function shippedName(folder) {
  const metadata = readFileSync(join(folder, "metadata.json"));
  const isSame = (file) => existsSync(file) && readFileSync(file).equals(metadata);
  return SHIPPED.find((name) => isSame(join(ARTIFACTS, name, "metadata.json"))) ?? null;
}

/** For each URL of the site, a function that gives its content. Nothing else is served. */
function routesFor(folder) {
  const under = (prefix, from, names) =>
    names.map((name) => [prefix + name, () => readFile(join(from, name))]);
  const site = Buffer.from(JSON.stringify({ shipped: shippedName(folder) }));
  return new Map([
    ["/site.json", async () => site],
    ...under("/", HERE, ["index.html", "page.css", "page.js", "models.js", "wording.js"]),
    ...under("/", PACKAGE, ["surnamer.js"]),
    ...under("/src/", join(PACKAGE, "src"), readdirSync(join(PACKAGE, "src"))),
    ...under("/model/", folder, [...BUNDLE_FILES, ...PART_FILES]),
    ...under("/tiny/", join(ARTIFACTS, "tiny"), BUNDLE_FILES),
    ...under("/ort/", ORT, ["ort.wasm.bundle.min.mjs", "ort-wasm-simd-threaded.wasm"]),
  ]);
}

async function answer(routes, request, response) {
  const path = request.url.split("?")[0].replace(/^\/$/, "/index.html");
  const body = await routes
    .get(path)?.()
    .catch(() => null);
  if (!body) return response.writeHead(404).end();
  // "no-cache" lets the browser keep its copy, and makes it ask whether that is still current:
  // the next run of this server may put another bundle at the same URL.
  const tag = `"${createHash("sha256").update(body).digest("hex")}"`;
  const caching = { "Cache-Control": "no-cache", ETag: tag };
  if (request.headers["if-none-match"] === tag) return response.writeHead(304, caching).end();
  const type = TYPES[extname(path)] ?? "application/octet-stream";
  response
    .writeHead(200, { ...caching, "Content-Type": type, "Content-Length": body.length })
    .end(body);
}

const [port = "8000", bundle = "mlp", ...extra] = process.argv.slice(2);
if (!/^\d+$/.test(port) || Number(port) > 65535)
  stop(`${port} is not a port number. Use: ${USAGE}`);
if (extra.length) stop(`${extra[0]} is one argument too many. Use: ${USAGE}`);
if (!existsSync(ORT))
  stop("onnxruntime-web is not installed. Start with: npm start --prefix examples/web");
const routes = routesFor(bundleFolder(bundle));
const server = createServer((request, response) => answer(routes, request, response));
server.on("error", (error) => stop(`${error.message}. Choose another port: ${USAGE}`));
server.listen(Number(port), "127.0.0.1", () =>
  console.log(`http://127.0.0.1:${server.address().port}/`),
);
