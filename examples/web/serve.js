// Serves the page, onnxruntime-web and a bundle to this machine: node serve.js [PORT] [BUNDLE]
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { fileURLToPath } from "node:url";

const here = fileURLToPath(new URL(".", import.meta.url));
const [port = 8000, bundle = join(here, "../../artifacts/mlp")] = process.argv.slice(2);
const types = {
  ".html": "text/html; charset=utf-8",
  ".css": "text/css",
  ".js": "text/javascript",
  ".mjs": "text/javascript",
  ".wasm": "application/wasm",
};
const under = (prefix, folder, names) => names.map((name) => [prefix + name, join(folder, name)]);
const files = new Map([
  ["/", join(here, "index.html")],
  ...under("/", here, ["page.js", "page.css", "surnamer.js"]),
  ...under("/model/", bundle, ["model.onnx", "vectorizer.json", "metadata.json"]),
  ...under("/ort/", join(here, "node_modules/onnxruntime-web/dist"), [
    "ort.wasm.bundle.min.mjs",
    "ort-wasm-simd-threaded.wasm",
  ]),
]);

const server = createServer(async (request, response) => {
  const file = files.get(request.url.split("?")[0]);
  const body = file && (await readFile(file).catch(() => null));
  if (!body) return response.writeHead(404).end();
  response.writeHead(200, { "Content-Type": types[extname(file)] ?? "application/octet-stream" });
  response.end(body);
});
server.on("error", (error) => {
  console.error(`${error.message}. Choose another port: npm start -- 8001`);
  process.exitCode = 1;
});
server.listen(port, "127.0.0.1", () => console.log(`http://127.0.0.1:${server.address().port}/`));
