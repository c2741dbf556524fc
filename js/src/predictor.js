// The Predictor: names in, answers out. surnamer.d.ts describes its members.

/** @import * as api from "../surnamer.js" */
/** @import { Prior } from "./priors.js" */
import { Bundle } from "./bundle.js";
import { SurnamerError, listed, shown } from "./errors.js";
import { scorePeople } from "./evidence.js";
import { Files } from "./files.js";
import { ORIGIN } from "./metadata.js";
import { asText, asTexts, checkOptions, checkRanking } from "./options.js";
import { asPrior, originShares, priorShares } from "./priors.js";
import { BASE_LEVEL, Ranker } from "./ranking.js";

const LOAD_OPTIONS = ["level", "prior", "onProgress", "sessionOptions"];
const PREDICT_OPTIONS = ["given", "k", "level", "prior", "minProbability"];
const BLOCK = 4096; // people scored together: the scores of only this many are held at once

/** @implements {api.Predictor} */
export class Predictor {
  #bundle;
  #defaults;
  #isReleased = false;

  /** @type {(...parameters: Parameters<typeof api.Predictor.load>) => Promise<Predictor>} */
  static async load(ort, source, options = {}) {
    if (typeof ort?.InferenceSession?.create !== "function") {
      throw new SurnamerError(
        `The first argument of load is ${shown(ort)}. ` +
          'Give it onnxruntime: import * as ort from "onnxruntime-web".',
      );
    }
    checkOptions("load", options, LOAD_OPTIONS);
    const { level = BASE_LEVEL, onProgress, sessionOptions = {} } = options;
    const prior = asPrior(options.prior ?? "default");
    if (onProgress !== undefined && typeof onProgress !== "function") {
      throw new SurnamerError(`onProgress is ${shown(onProgress)}. Give a function.`);
    }
    const bundle = await Bundle.open({ ort, sessionOptions }, new Files(source, onProgress));
    try {
      const predictor = new Predictor(bundle, { level, prior });
      await predictor.#plan(level, prior); // a bad default fails here, not in a later call
      return predictor;
    } catch (error) {
      await bundle.release();
      throw error;
    }
  }

  /**
   * @param {Bundle} bundle
   * @param {{level: api.Level, prior: Prior}} defaults
   */
  constructor(bundle, defaults) {
    if (!(bundle instanceof Bundle)) {
      throw new SurnamerError("Make a Predictor with: await Predictor.load(ort, source).");
    }
    this.#bundle = bundle;
    this.#defaults = defaults;
  }

  get levels() {
    const summed = Object.keys(this.#bundle.metadata.labels.levels);
    return [...new Set([BASE_LEVEL, ...(this.parts.includes(ORIGIN) ? [ORIGIN] : []), ...summed])];
  }

  get parts() {
    return [...this.#bundle.partNames];
  }

  get vectorizer() {
    return this.#bundle.vectorizer;
  }

  /**
   * @param {api.Name} surname
   * @param {api.PredictOptions} options
   */
  async predict(surname, options = {}) {
    checkOptions("predict", options, PREDICT_OPTIONS);
    const given = [asText(options.given)];
    const [answer] = await this.predictBatch([asText(surname)], { ...options, given });
    return answer;
  }

  /**
   * @param {api.Names} surnames
   * @param {api.BatchOptions} options
   * @returns {Promise<api.Answer[]>}
   */
  async predictBatch(surnames, options = {}) {
    checkOptions("predictBatch", options, PREDICT_OPTIONS);
    const { level = this.#defaults.level, k = 3, minProbability = 0 } = options;
    const prior = asPrior(options.prior ?? this.#defaults.prior);
    checkRanking({ k, minProbability });
    const people = peopleOf(surnames, options.given);
    const { source, ranker } = await this.#plan(level, prior);

    const answers = [];
    for (let start = 0; start < people.length; start += BLOCK) {
      this.#checkNotReleased();
      const block = people.slice(start, start + BLOCK);
      for (const { status, scores } of await scorePeople(source, block)) {
        const predictions = scores ? ranker.top(scores, k) : [];
        const isUncertain = predictions[0]?.probability < minProbability;
        answers.push(isUncertain ? uncertain() : { status, predictions });
      }
    }
    return answers;
  }

  /** @param {api.Part} part */
  async loadPart(part) {
    this.#checkNotReleased();
    if (!this.parts.includes(part)) {
      const present = listed(this.parts) || "none";
      throw new SurnamerError(
        `This model has no part ${shown(part)} (it has: ${present}). The mlp model has both.`,
      );
    }
    await this.#bundle.part(part);
  }

  async release() {
    if (this.#isReleased) return;
    this.#isReleased = true;
    await this.#bundle.release();
  }

  /**
   * The bundle whose labels are scored at this level, and how its scores become answers.
   * @param {api.Level} level
   * @param {Prior} prior
   */
  async #plan(level, prior) {
    this.#checkNotReleased();
    if (!this.levels.includes(level)) {
      const wayOut =
        level === ORIGIN
          ? "Use a model that knows origins, such as mlp."
          : "Levels come from the file given to sn-train --labels.";
      throw new SurnamerError(
        `This model has no level ${shown(level)} (it has: ${listed(this.levels)}). ${wayOut}`,
      );
    }
    const { labels } = this.#bundle.metadata;
    if (level !== ORIGIN || !this.parts.includes(ORIGIN)) {
      return {
        source: this.#bundle,
        ranker: new Ranker(labels, level, priorShares(labels, prior)),
      };
    }
    const source = await this.#bundle.part(ORIGIN);
    const shares = originShares(labels, source.metadata, prior);
    return { source, ranker: new Ranker(source.metadata.labels, BASE_LEVEL, shares) };
  }

  #checkNotReleased() {
    if (this.#isReleased) throw new SurnamerError("This Predictor was released. Load another.");
  }
}

/** @returns {api.Answer} */
function uncertain() {
  return { status: "uncertain", predictions: [] };
}

/**
 * @param {api.Names} surnames
 * @param {api.Names | null | undefined} given
 */
function peopleOf(surnames, given) {
  const texts = asTexts("surnames", surnames);
  const givenTexts = given === undefined || given === null ? null : asTexts("given", given);
  if (givenTexts && givenTexts.length !== texts.length) {
    throw new SurnamerError(
      `There are ${texts.length} surnames and ${givenTexts.length} given names. ` +
        "Give one for each, with null where there is none.",
    );
  }
  return texts.map((surname, row) => ({ surname, given: givenTexts?.[row] ?? "" }));
}
