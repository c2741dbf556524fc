// Priors: what is believed about a person before their name is seen.

/** @import { Labels, Metadata } from "./metadata.js" */
import { SurnamerError, listed, shown } from "./errors.js";

/** @typedef {string | Map<string, number>} Prior a name, or weights by label */

const NAMED_PRIORS = ["default", "uniform", "population"];

/**
 * A caller's prior, checked and copied.
 * @param {unknown} prior
 * @returns {Prior}
 */
export function asPrior(prior) {
  if (typeof prior === "string" && NAMED_PRIORS.includes(prior)) return prior;
  if (prior instanceof Map) return new Map(prior);
  if (typeof prior === "object" && prior !== null && !(Symbol.iterator in prior)) {
    return new Map(Object.entries(prior));
  }
  throw new SurnamerError(
    `The prior is ${shown(prior)}. Use ${NAMED_PRIORS.join(", ")}, or weights by label.`,
  );
}

/**
 * A share for each label, summing to 1.
 * @param {Labels} labels
 * @param {Prior} prior
 */
export function priorShares(labels, prior) {
  const weights = weightsOf(labels, prior);
  const largest = Math.max(...weights);
  if (!largest) {
    throw new SurnamerError("The prior's weights are all zero. Give at least one label a weight.");
  }
  return summingToOne(weights.map((weight) => weight / largest)); // so that no sum overflows
}

/**
 * A share for each origin. A prior over countries becomes the mix of origins in them.
 * @param {Labels} countries
 * @param {Metadata} origins the origin part's
 * @param {Prior} prior
 */
export function originShares(countries, { labels, origin_mix }, prior) {
  const isOverOrigins =
    typeof prior === "string" ? prior !== "population" : !unknownLabels(labels, prior).length;
  if (isOverOrigins || !origin_mix) return priorShares(labels, prior);
  const shares = labels.codes.map(() => 0);
  priorShares(countries, prior).forEach((countryShare, country) => {
    summingToOne(origin_mix[countries.codes[country]]).forEach((share, origin) => {
      shares[origin] += countryShare * share;
    });
  });
  return shares;
}

/** @param {number[]} weights */
function summingToOne(weights) {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

/**
 * @param {Labels} labels
 * @param {Prior} prior
 */
function weightsOf(labels, prior) {
  if (prior instanceof Map) return weightsByLabel(labels, prior);
  if (prior === "default") return labels.prior;
  if (prior === "uniform") return labels.codes.map(() => 1);
  if (labels.population) return labels.population;
  throw new SurnamerError(
    "This model stores no populations. Give sn-train --labels a file with a population " +
      "column, or pass your own weights as the prior.",
  );
}

/**
 * @param {Labels} labels
 * @param {Map<string, number>} prior
 */
function weightsByLabel(labels, prior) {
  const unknown = unknownLabels(labels, prior);
  if (unknown.length) {
    throw new SurnamerError(
      `The prior names labels that the model lacks: ${listed(unknown)}. ` +
        `Use the model's own (${listed(labels.codes, 5)}).`,
    );
  }
  const positions = positionsOf(labels);
  const weights = labels.codes.map(() => 0);
  for (const [label, weight] of prior) {
    if (!Number.isFinite(weight) || weight < 0) {
      throw new SurnamerError(
        `The prior gives ${label} ${shown(weight)}. Use a number, 0 or more.`,
      );
    }
    weights[/** @type {number} */ (positions.get(caseless(label)))] += weight;
  }
  return weights;
}

/**
 * @param {Labels} labels
 * @param {Map<string, number>} prior
 */
function unknownLabels(labels, prior) {
  const positions = positionsOf(labels);
  return [...prior.keys()].filter((label) => !positions.has(caseless(label)));
}

/**
 * Each label's position, by its code and by its name. A code wins over another label's name.
 * @param {Labels} labels
 */
function positionsOf({ codes, names }) {
  return new Map(
    [names, codes].flatMap((texts) => texts.map((text, position) => [caseless(text), position])),
  );
}

/** @param {string} label */
function caseless(label) {
  return String(label).toLowerCase().toUpperCase(); // both steps, so that ß, ẞ and ss meet
}
