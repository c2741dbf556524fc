// Gets a bundle's files as bytes: from a URL, from a folder, or from the caller's hands.

/** @import { BundleFiles, Progress, Source } from "../surnamer.js" */
import { SurnamerError, causeOf, shown } from "./errors.js";

export const METADATA = "metadata.json";
export const VECTORIZER = "vectorizer.json";
export const MODEL = "model.onnx";

const MIB = 2 ** 20;
const MODEL_LIMIT = 1024 * MIB;
const JSON_LIMIT = 8 * MIB;
const WHOLE_BUNDLE = "Give the place of a whole bundle, as sn-export makes it.";

// Asked for in this way, and not imported, so that bundlers leave them out of web builds.
const disk = globalThis.process?.getBuiltinModule?.("node:fs/promises");
const paths = globalThis.process?.getBuiltinModule?.("node:path");

export class Files {
  #source;
  #onProgress;

  /**
   * @param {Source} source
   * @param {(progress: Progress) => void} [onProgress]
   */
  constructor(source, onProgress = () => {}) {
    this.#source = resolved(source);
    this.#onProgress = onProgress;
  }

  /**
   * Where a file is, for messages.
   * @param {string} file its path in the bundle
   */
  name(file) {
    const place = this.#place(file);
    if (place instanceof URL) return place.protocol === "data:" ? file : place.href.split("?")[0];
    return typeof place === "string" ? place : file;
  }

  /**
   * @param {string} file its path in the bundle
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  async read(file) {
    const place = this.#place(file);
    try {
      if (typeof place === "string") return await this.#fromDisk(file, place);
      if (!(place instanceof URL)) return this.#fromMemory(file, place);
      if (disk && place.protocol === "file:") return await this.#fromDisk(file, place);
      return await this.#fromServer(file, place);
    } catch (error) {
      if (error instanceof SurnamerError) throw error;
      const message = `Cannot read ${this.name(file)} (${causeOf(error)}). ${WHOLE_BUNDLE}`;
      throw new SurnamerError(message, { cause: error });
    }
  }

  /** @param {string} file */
  #place(file) {
    if (typeof this.#source === "string") return paths.join(this.#source, file);
    if (!(this.#source instanceof URL)) return this.#source[file];
    const url = new URL(this.#source); // keeps a query, such as ?v=2
    url.pathname = `${url.pathname.replace(/\/$/, "")}/${file}`;
    return url;
  }

  /**
   * @param {string} file
   * @param {ArrayBuffer | ArrayBufferView | undefined} bytes
   */
  #fromMemory(file, bytes) {
    if (!bytes) throw new SurnamerError(`${file} is not among the files given to load. Add it.`);
    this.#checkSize(file, bytes.byteLength);
    const view = ArrayBuffer.isView(bytes)
      ? new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength)
      : new Uint8Array(bytes);
    return view.slice(); // onnxruntime's proxy worker would take the caller's buffer away
  }

  /**
   * @param {string} file
   * @param {string | URL} path
   */
  async #fromDisk(file, path) {
    const facts = await disk.stat(path);
    if (!facts.isFile()) throw new Error("it is not a plain file");
    this.#checkSize(file, facts.size);
    return disk.readFile(path);
  }

  /**
   * @param {string} file
   * @param {URL} url
   */
  async #fromServer(file, url) {
    const response = await fetch(url);
    if (!response.ok || !response.body) throw new Error(`the server answered ${response.status}`);
    // The length of a compressed answer is not that of the file.
    const isCompressed = response.headers.has("Content-Encoding");
    const total = (!isCompressed && Number(response.headers.get("Content-Length"))) || null;
    const reader = response.body.getReader();
    const chunks = [];
    let loaded = 0;
    try {
      for (let step = await reader.read(); !step.done; step = await reader.read()) {
        chunks.push(step.value);
        loaded += step.value.length;
        this.#checkSize(file, Math.max(loaded, total ?? 0));
        this.#onProgress({ file, loaded, total: total && loaded <= total ? total : null });
      }
    } finally {
      await reader.cancel(); // stops the download of a file that is refused
    }
    return new Uint8Array(await new Blob(chunks).arrayBuffer());
  }

  /**
   * @param {string} file
   * @param {number} size in bytes
   */
  #checkSize(file, size) {
    const limit = file.endsWith(MODEL) ? MODEL_LIMIT : JSON_LIMIT;
    if (size > limit) {
      throw new SurnamerError(
        `${this.name(file)} is over the limit of ${limit / MIB} MiB. Export a smaller model.`,
      );
    }
  }
}

/**
 * A string is a URL in a browser. In Node it is a folder, unless it starts as a URL does.
 * @param {Source} source
 * @returns {Source} in which a string is a folder
 */
function resolved(source) {
  if (source instanceof URL) return source;
  if (typeof source === "string" && source) {
    const page = globalThis.document?.baseURI ?? globalThis.location?.href;
    const isFolder = disk && !page && !/^(https?|file):\/\//i.test(source);
    if (isFolder) return paths.resolve(source); // parts load later, perhaps from another folder
    try {
      return new URL(source, page);
    } catch {
      throw new SurnamerError(`${shown(source)} is not a URL. ${WHOLE_BUNDLE}`);
    }
  }
  if (typeof source === "object" && source && METADATA in source) {
    const [wrong] = Object.entries(source).filter(([, file]) => !isFile(file));
    if (wrong) throw new SurnamerError(`${wrong[0]} is ${shown(wrong[1])}. Give bytes or a URL.`);
    return { ...source };
  }
  throw new SurnamerError(
    `The bundle is ${shown(source)}. Give its URL, its folder, or an object with ` +
      `the bytes of "${METADATA}", "${VECTORIZER}" and "${MODEL}".`,
  );
}

/** @param {BundleFiles[string]} file */
function isFile(file) {
  return file instanceof URL || typeof file?.byteLength === "number";
}
