// The usable words of a given name. It mirrors names/given.py.

import * as lexicon from "./lexicon.js";
import { trimmed } from "./vectorizer.js";

const ASIDE = /\([^()]*\)/g;
const BETWEEN_WORDS = /[\p{White_Space}\x1c-\x1f.,;/&]+/u;
const NO_VOWEL = /^[b-df-hj-np-tv-xz]{1,4}$/i;
const ADDRESS_MARK = /@|:\/\//;
const PATRONYMIC = new RegExp(`(?:${[...lexicon.PATRONYMIC_ENDINGS].join("|")})$`);

/**
 * Without initials, titles, later particles and patronymics; none if it is no given name.
 * @param {string} value
 */
export function givenWords(value) {
  const whole = trimmed(value);
  if (isTooLong(whole) || lexicon.STAND_INS.has(whole)) return [];
  if (lexicon.DAMAGE.test(whole) || ADDRESS_MARK.test(whole)) return [];
  const text = whole.normalize("NFC").replace(ASIDE, " ");
  /** @type {string[]} */
  const words = [];
  for (const word of text.split(BETWEEN_WORDS)) {
    const lower = word.toLowerCase();
    const isTitle =
      lexicon.NEVER_GIVEN.has(lower) ||
      (lexicon.DOTTED_TITLES.has(lower) && text.includes(`${word}.`));
    const isAddition = lexicon.PARTICLES.has(lower) || PATRONYMIC.test(lower);
    if (!(isTitle || isInitials(word) || (words.length && isAddition))) words.push(word);
  }
  return words;
}

/**
 * In code points, of which each is one or two of a string's units.
 * @param {string} text
 */
function isTooLong(text) {
  return [...text.slice(0, 2 * lexicon.LONGEST_NAME + 1)].length > lexicon.LONGEST_NAME;
}

/**
 * J, J-P, JA or JRR; also what has no letter. One Han or Hangul character is a name.
 * @param {string} word
 */
function isInitials(word) {
  const pieces = word.split("-").map((piece) => piece.match(/\p{L}/gu) ?? []);
  if (pieces.every((letters) => letters.length <= 1 && letters.join("") < lexicon.FIRST_UNSPACED)) {
    return true;
  }
  const isCapitals = /\p{Uppercase}/u.test(word) && !/[\p{Lowercase}\p{Lt}]/u.test(word);
  return ([...word].length === 2 && isCapitals) || NO_VOWEL.test(word);
}
