// From a name's scores to its best answers, at one level and under one prior.

/** @import { Prediction } from "../surnamer.js" */
/** @import { Labels } from "./metadata.js" */

export const BASE_LEVEL = "country"; // the labels themselves, whatever they stand for

export class Ranker {
  /** @type {{nationality: string, name: string}[]} */
  #answers = [];
  /** @type {{label: number, answer: number, logShare: number}[]} those that the prior allows */
  #allowed = [];

  /**
   * @param {Labels} labels
   * @param {string} level BASE_LEVEL, or one of `labels.levels`
   * @param {number[]} shares the prior
   */
  constructor(labels, level, shares) {
    const isSummed = level !== BASE_LEVEL;
    const levelNames = new Map(Object.entries(labels.level_names?.[level] ?? {}));
    const positions = new Map();
    (isSummed ? labels.levels[level] : labels.codes).forEach((code, label) => {
      if (!shares[label]) return;
      if (!positions.has(code)) {
        positions.set(code, this.#answers.length);
        const name = isSummed ? (levelNames.get(code) ?? code) : labels.names[label];
        this.#answers.push({ nationality: code, name });
      }
      this.#allowed.push({ label, answer: positions.get(code), logShare: Math.log(shares[label]) });
    });
  }

  /**
   * @param {Float64Array} scores log-probabilities under the uniform prior, plus a constant
   * @param {number} k
   * @returns {Prediction[]} best first
   */
  top(scores, k) {
    const logits = new Float64Array(this.#allowed.length);
    this.#allowed.forEach(({ label, logShare }, at) => (logits[at] = scores[label] + logShare));
    const sums = new Float64Array(this.#answers.length);
    softmax(logits).forEach((probability, at) => (sums[this.#allowed[at].answer] += probability));
    return largestFirst(sums, k).map((answer) => {
      const { nationality, name } = this.#answers[answer];
      return { nationality, name, probability: sums[answer] };
    });
  }
}

/**
 * Turns logits into probabilities, in place.
 * @template {Float32Array | Float64Array} Values
 * @param {Values} values
 */
export function softmax(values) {
  let [largest, total] = [-Infinity, 0];
  for (let at = 0; at < values.length; at++) largest = Math.max(largest, values[at]);
  for (let at = 0; at < values.length; at++) total += values[at] = Math.exp(values[at] - largest);
  for (let at = 0; at < values.length; at++) values[at] /= total;
  return values;
}

/**
 * The positions of the k largest values. Most values fail the first test, so this beats sorting.
 * @param {Float64Array} values
 * @param {number} k
 */
function largestFirst(values, k) {
  /** @type {number[]} */
  const best = [];
  for (let position = 0; position < values.length; position++) {
    if (best.length >= k && values[position] <= values[best[k - 1]]) continue;
    const rank = best.findLastIndex((other) => values[other] >= values[position]) + 1;
    best.splice(rank, 0, position);
    if (best.length > k) best.pop();
  }
  return best;
}
