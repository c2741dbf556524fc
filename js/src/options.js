// Checks what callers pass. JavaScript would otherwise ignore a misspelt option in silence.

import { SurnamerError, shown } from "./errors.js";

/**
 * @param {string} call the method's name, for the message
 * @param {unknown} options
 * @param {string[]} known
 */
export function checkOptions(call, options, known) {
  const allowed = `Its options are: ${known.join(", ")}.`;
  if (typeof options !== "object" || options === null || Symbol.iterator in options) {
    throw new SurnamerError(
      `${call} takes an object of options, not ${shown(options)}. ${allowed}`,
    );
  }
  const unknown = Object.keys(options).find((key) => !known.includes(key));
  if (unknown !== undefined) {
    throw new SurnamerError(`${call} has no option ${shown(unknown)}. ${allowed}`);
  }
}

/** @param {{k: number, minProbability: number}} ranking */
export function checkRanking({ k, minProbability }) {
  if (!(Number.isInteger(k) || k === Infinity) || k < 1) {
    throw new SurnamerError(`k is ${shown(k)}. Use a whole number, 1 or more.`);
  }
  if (typeof minProbability !== "number" || !(minProbability >= 0 && minProbability <= 1)) {
    throw new SurnamerError(`minProbability is ${shown(minProbability)}. Use a value from 0 to 1.`);
  }
}

/**
 * One name as text. As in Python, a number has no letters, and NaN is a missing value.
 * @param {unknown} name
 */
export function asText(name) {
  if (typeof name === "string") return name;
  if (name === null || name === undefined || Number.isNaN(name)) return "";
  if (Number.isFinite(name) || typeof name === "bigint") return String(name);
  const wayOut = Array.isArray(name) ? "For several, use predictBatch." : "Give a string.";
  throw new SurnamerError(`A name is ${shown(name)}. ${wayOut}`);
}

/**
 * A list of names as text.
 * @param {string} what the argument's name, for the message
 * @param {unknown} names
 */
export function asTexts(what, names) {
  if (typeof names !== "object" || names === null || !(Symbol.iterator in names)) {
    throw new SurnamerError(`${what} is ${shown(names)}. Give a list of names, or use predict.`);
  }
  return Array.from(/** @type {Iterable<unknown>} */ (names), (name) => asText(name));
}
