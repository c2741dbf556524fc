// Loads the models one after another, smallest first, so that answers start as early as they can.
// Everything is fetched without waiting to be needed, so no request depends on what is typed.
import * as ort from "./ort/ort.wasm.bundle.min.mjs";
import { Predictor } from "./surnamer.js";

const ENGINE = "ort/ort-wasm-simd-threaded.wasm";
const STALL_MS = 15_000;
const PARTS = { origin: "the model of origins", given: "the model of given names" };
const RELOAD = "Reload the page to try again.";

export class Models {
  /** Which shipped model the site serves: its name, null for a user's own, undefined until known. */
  shipped;
  /** The best that has loaded, and those of its parts that are ready. */
  predictor;
  parts = new Set();
  /** Whether `predictor` is `tiny`, standing in for the full model. */
  isPreview = false;
  /** Whether all has loaded that ever will, and a sentence or two for each thing that did not. */
  isSettled = false;
  problems = [];

  #onChange;
  #onProgress;
  #step = "";
  #stallTimer;

  constructor(onChange, onProgress) {
    this.#onChange = onChange;
    this.#onProgress = onProgress;
  }

  /** Whether a given name counts now, or will. */
  get takesGiven() {
    if (this.predictor && !this.isPreview) return this.predictor.parts.includes("given");
    return this.shipped === undefined || this.#hasPreview;
  }

  get #hasPreview() {
    return this.shipped === "mlp" || this.shipped === "cnn";
  }

  async load() {
    if (typeof WebAssembly === "undefined") {
      this.problems.push("This page needs WebAssembly. Turn it on, or use another browser.");
    } else if (await this.#attempt("the program that runs the model", () => this.#loadEngine())) {
      // If the preview fails, the visitor only waits a little longer, and need not be told.
      if (this.#hasPreview)
        await this.#attempt("a small model", () => this.#loadPreview(), { quiet: true });
      if (
        await this.#attempt(this.isPreview ? "the full model" : "the model", () =>
          this.#loadModel(),
        )
      ) {
        await this.#loadParts();
      }
    }
    if (this.problems.length) this.problems.push(RELOAD);
    if (this.isPreview) this.problems.push("Until then, answers come from a smaller model.");
    this.isSettled = true;
    clearTimeout(this.#stallTimer);
    await this.#onChange();
    this.#onProgress(null);
  }

  /** Runs one step of loading, and says whether it worked. */
  async #attempt(what, step, { quiet = false } = {}) {
    this.#step = what;
    this.#report({ loaded: 0, total: null });
    try {
      await step();
      await this.#onChange();
      return true;
    } catch (error) {
      console.error(error); // the exact cause, for whoever runs the site
      if (!quiet) this.problems.push(`Could not load ${what}.`);
      return false;
    }
  }

  #report({ loaded, total }) {
    const progress = { what: this.#step, loaded, total };
    this.#onProgress(progress);
    clearTimeout(this.#stallTimer);
    this.#stallTimer = setTimeout(
      () => this.#onProgress({ ...progress, isStalled: true }),
      STALL_MS,
    );
  }

  /** onnxruntime would fetch its wasm file itself, but without progress, and it is the largest. */
  async #loadEngine() {
    this.shipped = (await (await fetched("site.json")).json()).shipped;
    await this.#onChange();
    const { body, headers } = await fetched(ENGINE);
    const total = headers.has("Content-Encoding") ? null : Number(headers.get("Content-Length"));
    let loaded = 0;
    const counter = new TransformStream({
      transform: (chunk, output) => {
        loaded += chunk.length;
        this.#report({ loaded, total });
        output.enqueue(chunk);
      },
    });
    ort.env.wasm.wasmBinary = await new Response(body.pipeThrough(counter)).arrayBuffer();
    ort.env.wasm.numThreads = 1;
  }

  async #loadPreview() {
    this.predictor = await this.#open("tiny");
    this.isPreview = true;
  }

  async #loadModel() {
    const preview = this.predictor;
    this.predictor = await this.#open("model");
    this.isPreview = false;
    await this.#onChange(); // after this, no answer is under way from the preview
    await preview?.release();
  }

  async #loadParts() {
    for (const [part, what] of Object.entries(PARTS)) {
      if (!this.predictor.parts.includes(part)) continue;
      await this.#attempt(what, async () => {
        await this.predictor.loadPart(part);
        this.parts.add(part);
      });
    }
  }

  #open(folder) {
    const onProgress = (progress) => progress.file.endsWith(".onnx") && this.#report(progress);
    return Predictor.load(ort, folder, { onProgress });
  }
}

async function fetched(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url}: the server answered ${response.status}.`);
  return response;
}
