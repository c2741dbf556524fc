// Runs a bundle's ONNX graph: character ids in, logits out.

/** @import { Runtime } from "../surnamer.js" */
/** @import { Metadata } from "./metadata.js" */
import { SurnamerError, causeOf } from "./errors.js";
import { must } from "./integrity.js";
import { softmax } from "./ranking.js";

/**
 * @typedef {{ort: Runtime, sessionOptions: object}} Engine
 * @typedef {{name: string, metadata: Metadata, width: number}} Shape `width` ids make a row
 */

const ERRORS_ONLY = 3; // onnxruntime would print a warning for each optional input
const MOST_BATCH = 4096;
const REFERENCE_TOLERANCE = 1e-3;
const LEAST_PROBABILITY = 1e-37; // keeps the logarithm of a float32 zero finite

/** The last job given to onnxruntime. Its WebGPU builds fail if two overlap, in any sessions. */
let lastJob = Promise.resolve();

/**
 * @template T
 * @param {() => Promise<T>} job
 */
function inTurn(job) {
  const result = lastJob.then(job);
  lastJob = result.then(
    () => {},
    () => {},
  );
  return result;
}

/** A session that has given the bundle's reference answers. */
export class Graph {
  #session;
  #shape;
  #labelCount;

  /**
   * @param {Engine} engine
   * @param {Uint8Array} model
   * @param {Shape} shape
   */
  static async open(engine, model, shape) {
    /** @type {Graph | undefined} */
    let graph;
    try {
      const options = { logSeverityLevel: ERRORS_ONLY, ...engine.sessionOptions };
      const create = () => engine.ort.InferenceSession.create(model, options);
      graph = new Graph(engine, await inTurn(create), shape);
      await graph.#checkReferences();
      return graph;
    } catch (error) {
      await graph?.release();
      throw failure(shape.name, error);
    }
  }

  /**
   * @param {Engine} engine
   * @param {any} session
   * @param {Shape} shape
   */
  constructor(engine, session, shape) {
    this.engine = engine;
    this.#session = session;
    this.#shape = shape;
    this.#labelCount = shape.metadata.labels.codes.length;
  }

  /**
   * For each name, its log-probabilities under the training prior, plus a constant.
   * @param {number[][]} names the ids of each; none is empty
   */
  async logits(names) {
    const size = Math.min(Math.max(this.#shape.metadata.cpu_batch_size, 1), MOST_BATCH);
    // A graph skips what is padding in a whole batch, so names of like length go together.
    const order = [...names.keys()].sort((a, b) => names[a].length - names[b].length);
    /** @type {Float32Array[]} */
    const rows = new Array(names.length);
    for (let start = 0; start < order.length; start += size) {
      const batch = order.slice(start, start + size);
      const found = await this.#run(batch.map((index) => names[index])).catch((error) => {
        throw failure(this.#shape.name, error);
      });
      batch.forEach((index, row) => (rows[index] = found[row]));
    }
    return rows;
  }

  release() {
    return inTurn(() => this.#session.release());
  }

  /**
   * @param {number[][]} names
   * @returns {Promise<Float32Array[]>} the logits of each
   */
  async #run(names) {
    const { Tensor } = this.engine.ort;
    const [width, count] = [this.#shape.width, this.#labelCount];
    const ids = new Int32Array(names.length * width);
    names.forEach((name, row) => ids.set(name, row * width));
    /** @type {Record<string, unknown>} */
    const feed = { ids: new Tensor("int32", ids, [names.length, width]) };
    const data = await inTurn(async () => {
      if (this.#session.outputNames.includes("logits")) {
        return (await this.#session.run(feed, ["logits"])).logits.data;
      }
      // A graph of format 1 gives only probabilities, and requires two inputs that zeros turn off.
      feed.bias = new Tensor("float32", new Float32Array(count), [count]);
      feed.membership = new Tensor("float32", new Float32Array(count), [count, 1]);
      const { probabilities } = await this.#session.run(feed, ["probabilities"]);
      return probabilities.data.map((/** @type {number} */ p) => Math.log(p + LEAST_PROBABILITY));
    });
    must(data.length === names.length * count, "it does not give one answer for each label");
    return names.map((_, row) => data.subarray(row * count, (row + 1) * count));
  }

  async #checkReferences() {
    const { labels, references } = this.#shape.metadata;
    const answered = references.filter(({ ids }) => ids.length);
    const rows = await this.#run(answered.map(({ ids }) => ids));
    answered.forEach(({ predictions }, index) => {
      const found = softmax(rows[index]);
      for (const [code, expected] of Object.entries(predictions)) {
        const difference = Math.abs(found[labels.codes.indexOf(code)] - expected);
        must(difference < REFERENCE_TOLERANCE, "it does not give the reference answers");
      }
    });
  }
}

/**
 * @param {string} name the model file's
 * @param {unknown} error
 */
function failure(name, error) {
  return new SurnamerError(
    `onnxruntime cannot run ${name} (${causeOf(error)}). ` +
      "Check that its wasm files load, or try another of its execution providers.",
    { cause: error },
  );
}
