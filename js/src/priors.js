// Priors: what is believed about a person before their name is seen.

/** @import { Prior } from "../surnamer.js" */
/** @import { Labels, Metadata } from "./metadata.js" */
import { SurnamerError, listed, shown } from "./errors.js";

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
 * A share for each origin: the mix of origins in the countries that the prior expects.
 * @param {Labels} countries
 * @param {Metadata} origins the origin part's
 * @param {Prior} prior over the countries
 */
export function originShares(countries, { labels, origin_mix }, prior) {
  if (prior === "default") return priorShares(labels, prior);
  const shares = labels.codes.map(() => 0);
  priorShares(countries, prior).forEach((countryShare, country) => {
    origin_mix?.[countries.codes[country]].forEach((share, origin) => {
      shares[origin] += countryShare * share;
    });
  });
  return summingToOne(shares);
}

/** @param {number[]} weights */
function summingToOne(weights) {
  const total = weights.reduce((sum, weight) => sum + weight);
  return weights.map((weight) => weight / total);
}

/**
 * @param {Labels} labels
 * @param {Prior} prior
 * @returns {number[]}
 */
function weightsOf(labels, prior) {
  if (prior === "default") return labels.prior;
  if (prior === "uniform") return labels.codes.map(() => 1);
  if (prior === "population") {
    if (labels.population) return labels.population;
    throw new SurnamerError(
      "This model stores no populations. Give sn-train --labels a file with a population " +
        "column, or pass your own weights as the prior.",
    );
  }
  if (prior instanceof Map) return weightsByLabel(labels, [...prior]);
  if (typeof prior === "object" && prior !== null && !(Symbol.iterator in prior)) {
    return weightsByLabel(labels, Object.entries(prior));
  }
  throw new SurnamerError(
    `The prior is ${shown(prior)}. Use default, uniform, population, or weights by label.`,
  );
}

/**
 * @param {Labels} labels
 * @param {[string, number][]} entries each a label's code or name, in any case, and its weight
 */
function weightsByLabel({ codes, names }, entries) {
  const caseless = (/** @type {string} */ text) => String(text).toLowerCase().toUpperCase();
  const positions = new Map(
    [names, codes].flatMap((texts) => texts.map((text, position) => [caseless(text), position])),
  );
  const weights = codes.map(() => 0);
  for (const [label, weight] of entries) {
    const position = positions.get(caseless(label));
    if (position === undefined) {
      throw new SurnamerError(
        `The prior names ${shown(label)}, a label that the model lacks. ` +
          `Use the model's own (${listed(codes, 5)}).`,
      );
    }
    if (!Number.isFinite(weight) || weight < 0) {
      throw new SurnamerError(
        `The prior gives ${label} ${shown(weight)}. Use a number, 0 or more.`,
      );
    }
    weights[position] += weight;
  }
  return weights;
}
