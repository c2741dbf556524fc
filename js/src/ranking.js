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
    let largest = -Infinity;
    for (const { label, logShare } of this.#allowed) {
      largest = Math.max(largest, scores[label] + logShare);
    }
    const odds = new Float64Array(this.#answers.length);
    for (const { label, answer, logShare } of this.#allowed) {
      odds[answer] += Math.exp(scores[label] + logShare - largest);
    }
    const total = odds.reduce((sum, one) => sum + one);
    return largestFirst(odds, k).map((answer) => {
      const { nationality, name } = this.#answers[answer];
      return { nationality, name, probability: odds[answer] / total };
    });
  }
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
