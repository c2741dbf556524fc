// Opens and verifies a bundle. Its parts are fetched when first asked for.

/** @import { Part } from "../surnamer.js" */
/** @import { Files } from "./files.js" */
/** @import { Engine } from "./graph.js" */
/** @import { Metadata } from "./metadata.js" */
import { SurnamerError, causeOf } from "./errors.js";
import { METADATA, MODEL, VECTORIZER } from "./files.js";
import { Graph } from "./graph.js";
import { checkChecksum, decoded, must } from "./integrity.js";
import { GIVEN, PARTS, checkAgainstModel, readMetadata } from "./metadata.js";
import { PartFinder } from "./parts.js";
import { Vectorizer } from "./vectorizer.js";

export class Bundle {
  /** @type {Map<Part, Promise<Bundle>>} */
  #parts = new Map();
  #files;

  /**
   * Everything is checked before this returns.
   * @param {Engine} engine
   * @param {Files} files
   * @param {{part: Part, parent: Metadata}} [within] for a part: which, and of what
   */
  static async open(engine, files, within) {
    const path = (/** @type {string} */ file) => (within ? `${within.part}/${file}` : file);
    const name = (/** @type {string} */ file) => files.name(path(file));

    // The small file goes first, so that a wrong or too new bundle costs no large download.
    const description = await files.read(path(METADATA));
    const metadata = await blaming(name(METADATA), async () => {
      const metadata = await readMetadata(description, name(METADATA));
      if (within) checkBelongs(metadata, within);
      return metadata;
    });
    const [rules, model] = await Promise.all(
      [VECTORIZER, MODEL].map((file) => files.read(path(file))),
    );

    const vectorizer = await blaming(name(VECTORIZER), async () => {
      await checkChecksum(rules, metadata.checksums[VECTORIZER]);
      const vectorizer = new Vectorizer(JSON.parse(decoded(rules)));
      checkSpellings(vectorizer, metadata);
      return vectorizer;
    });
    await blaming(name(MODEL), () => checkChecksum(model, metadata.checksums[MODEL]));
    await blaming(name(METADATA), () => checkAgainstModel(metadata, model));
    const graph = await Graph.open(engine, model, {
      name: name(MODEL),
      metadata,
      width: vectorizer.maxLength,
    });
    return new Bundle(files, { metadata, vectorizer, graph });
  }

  /**
   * @param {Files} files
   * @param {{metadata: Metadata, vectorizer: Vectorizer, graph: Graph}} contents
   */
  constructor(files, { metadata, vectorizer, graph }) {
    this.#files = files;
    this.metadata = metadata;
    this.vectorizer = vectorizer;
    this.partFinder = new PartFinder(vectorizer);
    this.graph = graph;
    this.partNames = PARTS.filter((part) => part in metadata.parts);
  }

  /**
   * Opens a part once. After a failure, such as a dropped connection, the next call tries again.
   * @param {Part} part one of `partNames`
   */
  part(part) {
    let opening = this.#parts.get(part);
    if (!opening) {
      opening = Bundle.open(this.graph.engine, this.#files, { part, parent: this.metadata });
      opening.catch(() => this.#parts.delete(part));
      this.#parts.set(part, opening);
    }
    return opening;
  }

  async release() {
    await Promise.allSettled([...this.#parts.values()].map(async (part) => (await part).release()));
    await this.graph.release();
  }
}

/**
 * Runs `check`, and reports whatever goes wrong as damage to the file called `name`.
 * @template T
 * @param {string} name
 * @param {() => T | Promise<T>} check
 */
async function blaming(name, check) {
  try {
    return await check();
  } catch (error) {
    if (error instanceof SurnamerError) throw error;
    const message = `${name} is damaged (${causeOf(error)}). Copy or export the bundle again.`;
    throw new SurnamerError(message, { cause: error });
  }
}

/**
 * @param {Metadata} metadata a part's
 * @param {{part: Part, parent: Metadata}} within
 */
function checkBelongs({ checksums, labels, origin_mix }, { part, parent }) {
  must(
    checksums[MODEL] === parent.parts[part],
    `it is not the ${part} part that its bundle was exported with`,
  );
  const countries = parent.labels.codes;
  if (part === GIVEN) {
    const isSame = JSON.stringify(labels.codes) === JSON.stringify(countries);
    must(isSame, "its labels are not those of the surname model");
  } else {
    const hasAll = countries.every((country) => Object.hasOwn(origin_mix ?? {}, country));
    must(hasAll, "its origin_mix lacks a label of the surname model");
  }
}

/**
 * @param {Vectorizer} vectorizer
 * @param {Metadata} metadata
 */
function checkSpellings(vectorizer, { references }) {
  for (const { surname, status, ids } of references) {
    const found = vectorizer.encode(surname);
    must(
      found.status === status && found.ids.join() === ids.join(),
      "it misspells the reference names",
    );
  }
}
