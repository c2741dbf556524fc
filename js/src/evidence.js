// Scores people: a weighted sum of what the graphs make of the pieces of their names.
// docs/names.md gives the formula.

/** @import { Status } from "../surnamer.js" */
/** @import { Bundle } from "./bundle.js" */
import { givenWords } from "./given.js";
import { EXACTLY_MISSING } from "./lexicon.js";
import { GIVEN } from "./metadata.js";
import { softmax } from "./ranking.js";
import { trimmed } from "./vectorizer.js";

/**
 * @typedef {{surname: string, given: string}} Person
 */

// Two surnames can come from two countries, so each by itself gets this share of the answer.
const ONE_PART_SHARE = 0.1;
const ALMOST_ZERO = 1e-37;

/**
 * Each person's log-probabilities under the uniform prior, plus a constant.
 * @param {Bundle} bundle
 * @param {Person[]} people
 * @returns {Promise<{status: Status, scores: Float64Array | null}[]>} null if there is no answer
 */
export async function scorePeople(bundle, people) {
  const surnames = people.map(({ surname }) => readSurname(bundle, surname));
  const pieces = await scored(
    bundle,
    surnames.map(({ spellings }) => spellings),
  );
  const scores = pieces.map((own) => (own.length > 1 ? double(bundle, own) : (own[0] ?? null)));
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
 * @returns {{status: Status, spellings: string[]}}
 */
function readSurname({ vectorizer, partFinder, metadata: { evidence } }, surname) {
  if (EXACTLY_MISSING.has(trimmed(surname))) return { status: "empty", spellings: [] };
  const { status, spelling } = vectorizer.spellInFull(surname);
  if (!spelling) return { status, spellings: [] };
  const whole = vectorizer.shortened(spelling);
  const parts = evidence.part ? partFinder.parts(spelling) : [];
  const ends =
    parts.length > 1 ? firstAndLast(parts).map((part) => vectorizer.shortened(part)) : [];
  return { status: whole === spelling ? status : "truncated", spellings: [whole, ...ends] };
}

/**
 * @param {Bundle} bundle
 * @param {Float64Array[]} pieces the scores of a double surname whole, and of its two ends
 */
function double({ metadata: { evidence } }, [whole, first, last]) {
  const sum = whole.map((own, at) => evidence.whole * own + evidence.part * (first[at] + last[at]));
  const [together, one, other] = [sum, first, last].map(softmax);
  const share = ONE_PART_SHARE;
  return together.map((both, at) =>
    Math.log((1 - 2 * share) * both + share * (one[at] + other[at]) + ALMOST_ZERO),
  );
}

/**
 * Mixes the mean of the first and last given word into the scores of those who have any.
 * @param {Bundle} bundle
 * @param {string[][]} words each person's
 * @param {(Float64Array | null)[]} scores changed in place
 */
async function addGivenNames(bundle, words, scores) {
  const part = await bundle.part(GIVEN);
  const spellings = words.map((own) =>
    firstAndLast(own).map((word) => part.vectorizer.spell(word).spelling),
  );
  // The first word decides whether the name is usable. An unreadable last word adds nothing.
  const usable = spellings.map((own) => (own[0] ? own.filter(Boolean) : []));
  const { evidence } = bundle.metadata;
  (await scored(part, usable)).forEach((given, row) => {
    const person = scores[row];
    if (!given.length || !person) return;
    for (let label = 0; label < person.length; label++) {
      const mean = given.reduce((sum, own) => sum + own[label], 0) / spellings[row].length;
      person[label] = evidence.surname * person[label] + evidence.given * mean;
    }
  });
}

/** @param {string[]} items */
function firstAndLast(items) {
  return items.length > 1 ? [items[0], items[items.length - 1]] : items;
}

/**
 * The scores of each person's spellings. A spelling goes through the graph only once.
 * @param {Bundle} bundle
 * @param {string[][]} pieces each person's spellings
 */
async function scored({ graph, vectorizer, metadata }, pieces) {
  const spellings = [...new Set(pieces.flat())];
  const rows = await graph.logits(spellings.map((spelling) => vectorizer.ids(spelling)));
  const logitsOf = new Map(spellings.map((spelling, index) => [spelling, rows[index]]));
  const logPrior = metadata.labels.prior.map(Math.log); // taking it out leaves the uniform prior
  return pieces.map((own) =>
    own.map((spelling) => {
      const logits = /** @type {Float32Array} */ (logitsOf.get(spelling));
      return new Float64Array(logits).map((logit, label) => logit - logPrior[label]);
    }),
  );
}
