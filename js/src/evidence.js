// Scores people: a weighted sum of what the graphs make of the pieces of their names.
// docs/names.md gives the formula.

/** @import { Status } from "../surnamer.js" */
/** @import { Bundle } from "./bundle.js" */
import { givenWords } from "./given.js";
import { EXACTLY_MISSING } from "./lexicon.js";
import { GIVEN } from "./metadata.js";
import { trimmed } from "./vectorizer.js";

/**
 * @typedef {{surname: string, given: string}} Person
 * @typedef {{spelling: string, weight: number}} Term one piece of a name, and how much it counts
 */

/**
 * Each person's log-probabilities under the uniform prior, plus a constant.
 * @param {Bundle} bundle
 * @param {Person[]} people
 * @returns {Promise<{status: Status, scores: Float64Array | null}[]>} null if there is no answer
 */
export async function scorePeople(bundle, people) {
  const surnames = people.map(({ surname }) => readSurname(bundle, surname));
  const scores = await summed(
    bundle,
    surnames.map(({ terms }) => terms),
  );
  if (bundle.partNames.includes(GIVEN)) {
    const words = people.map(({ given }, row) => (given && scores[row] ? givenWords(given) : []));
    if (words.some(({ length }) => length)) await addGivenNames(bundle, words, scores);
  }
  return surnames.map(({ status }, row) => ({ status, scores: scores[row] }));
}

/**
 * A double surname counts whole, and by its first and last parts.
 * @param {Bundle} bundle
 * @param {string} surname
 * @returns {{status: Status, terms: Term[]}}
 */
function readSurname({ vectorizer, partFinder, metadata: { evidence } }, surname) {
  if (EXACTLY_MISSING.has(trimmed(surname))) return { status: "empty", terms: [] };
  const { status, spelling } = vectorizer.spellInFull(surname);
  if (!spelling) return { status, terms: [] };
  const whole = vectorizer.shortened(spelling);
  const parts = evidence.part ? partFinder.parts(spelling) : [];
  const terms = [{ spelling: whole, weight: parts.length > 1 ? evidence.whole : 1 }];
  for (const part of parts.length > 1 ? firstAndLast(parts) : []) {
    terms.push({ spelling: vectorizer.shortened(part), weight: evidence.part });
  }
  return { status: whole === spelling ? status : "truncated", terms };
}

/**
 * Mixes the mean of the first and last given word into the scores of those who have any.
 * @param {Bundle} bundle
 * @param {string[][]} words each person's
 * @param {(Float64Array | null)[]} scores changed in place
 */
async function addGivenNames(bundle, words, scores) {
  const part = await bundle.part(GIVEN);
  const terms = words.map((own) => {
    const spellings = firstAndLast(own).map((word) => part.vectorizer.spell(word).spelling);
    // The first word decides whether the name is usable. An unreadable last word adds nothing.
    const usable = spellings[0] ? spellings.filter(Boolean) : [];
    return usable.map((spelling) => ({ spelling, weight: 1 / spellings.length }));
  });
  const { evidence } = bundle.metadata;
  (await summed(part, terms)).forEach((given, row) => {
    const person = scores[row];
    if (!given || !person) return;
    for (let label = 0; label < person.length; label++) {
      person[label] = evidence.surname * person[label] + evidence.given * given[label];
    }
  });
}

/** @param {string[]} items */
function firstAndLast(items) {
  return items.length > 1 ? [items[0], items[items.length - 1]] : items;
}

/**
 * Each person's sum of terms, or null without any. A spelling goes through the graph only once.
 * @param {Bundle} bundle
 * @param {Term[][]} terms each person's
 */
async function summed({ graph, vectorizer, metadata }, terms) {
  const spellings = [...new Set(terms.flat().map(({ spelling }) => spelling))];
  const rows = await graph.logits(spellings.map((spelling) => vectorizer.ids(spelling)));
  const logitsOf = new Map(spellings.map((spelling, index) => [spelling, rows[index]]));
  const logPrior = metadata.labels.prior.map(Math.log); // taking it out leaves the uniform prior
  return terms.map((own) => {
    if (!own.length) return null;
    const sum = new Float64Array(logPrior.length);
    for (const { spelling, weight } of own) {
      const logits = /** @type {Float32Array} */ (logitsOf.get(spelling));
      for (let label = 0; label < sum.length; label++) {
        sum[label] += weight * (logits[label] - logPrior[label]);
      }
    }
    return sum;
  });
}
