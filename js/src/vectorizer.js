// Text to character ids, by the rules in a vectorizer.json. The numbered steps are those of
// docs/bundle-format.md. Lengths count code points, not the UTF-16 units of a JavaScript string.

/** @import * as api from "../surnamer.js" */
import { must } from "./integrity.js";
import { asText } from "./options.js";

const SEPARATORS = " -'"; // every alphabet starts with these, so they have ids 1 to 3
const UNKNOWN = "\uffff";
const MAX_LENGTH = 256;
const RAW_LIMIT = 1024; // Unicode normalisation is quadratic in a run of combining marks
const LETTER = /\p{L}/u;
const LETTER_OR_MARK = /[\p{L}\p{M}]/u;
const WHITE_SPACE = /[\p{White_Space}\x1c-\x1f]/u; // Python's, which `trim` differs from

/** @implements {api.Vectorizer} */
export class Vectorizer {
  #ids;
  #rules;
  #fold;
  #fallback;
  #suffixes;
  #missing;

  /** @param {api.VectorizerRules} rules */
  constructor(rules) {
    const { max_surname_length: length, alphabet } = rules;
    must(
      Number.isInteger(length) && length >= 1 && length <= MAX_LENGTH,
      `max_surname_length must be between 1 and ${MAX_LENGTH}`,
    );
    must(
      alphabet.startsWith(SEPARATORS),
      "the alphabet must start with a space, a hyphen and an apostrophe",
    );
    this.maxLength = length;
    this.keepsCase = !("A" in rules.fold);
    this.#rules = rules;
    this.#ids = new Map(Array.from(alphabet, (char, index) => [char, index + 1]));
    this.#fold = new Map(Object.entries(rules.fold));
    this.#fallback = new Map(Object.entries(rules.fallback));
    this.#suffixes = new Set(rules.suffixes.map((suffix) => this.#inAlphabet(suffix)));
    this.#missing = new Set(rules.missing);
  }

  /**
   * @param {api.Name} name
   * @returns {{status: api.Status, ids: number[]}}
   */
  encode(name) {
    const { status, spelling } = this.spell(asText(name));
    return { status, ids: this.ids(spelling) };
  }

  /** @param {string} spelling */
  ids(spelling) {
    return Array.from(spelling, (char) => /** @type {number} */ (this.#ids.get(char)));
  }

  /**
   * A name's spelling is its text in the model's alphabet, or "" if it cannot be scored.
   * @param {string} name
   * @returns {{status: api.Status, spelling: string}}
   */
  spell(name) {
    const { status, spelling: full } = this.spellInFull(name);
    const spelling = this.shortened(full); // step 9
    return { status: spelling === full ? status : "truncated", spelling };
  }

  /** @param {string} spelling */
  shortened(spelling) {
    return shortened(spelling, this.maxLength);
  }

  /**
   * As `spell`, but not shortened to `max_surname_length`.
   * @param {string} name
   * @returns {{status: api.Status, spelling: string}}
   */
  spellInFull(name) {
    const whole = trimmed(name); // step 1
    const raw = shortened(whole, RAW_LIMIT);
    const text = trimmed(this.#normalised(raw)); // step 2
    if (!text || this.#missing.has(text.toLowerCase())) return unscorable("empty"); // step 3
    if (!LETTER.test(raw) || !LETTER.test(text)) return unscorable("no_letters"); // step 4
    const letters = this.#inAlphabet(text); // step 5
    if (isMostlyUnknown(letters)) return unscorable("unknown_script"); // step 6
    const words = withSingleSeparators(letters.replaceAll(UNKNOWN, "")).split(" "); // step 7
    while (words.length > 1 && this.#suffixes.has(words[words.length - 1])) words.pop(); // step 8
    const spelling = words.join(" ");
    if (!spelling) return unscorable("no_letters");
    return { status: raw === whole ? "ok" : "truncated", spelling };
  }

  /**
   * Twice: NFKC uncovers letters to fold, and folding leaves some to compose.
   * @param {string} text
   */
  #normalised(text) {
    for (let pass = 0; pass < 2; pass++) {
      let folded = "";
      for (const char of text) folded += this.#fold.get(char) ?? char;
      text = folded.normalize("NFKC");
    }
    return text;
  }

  /** @param {string} text */
  #inAlphabet(text) {
    let letters = "";
    for (const char of text) letters += this.#replacement(char);
    return letters;
  }

  /** @param {string} char */
  #replacement(char) {
    if (!LETTER_OR_MARK.test(char)) return SEPARATORS.includes(char) ? char : " ";
    if (this.#ids.has(char)) return char;
    const isLetter = LETTER.test(char);
    const others = this.#fallback.get(char) ?? (isLetter ? this.#standIn(char) : "");
    return others === undefined
      ? UNKNOWN
      : [...others].filter((one) => this.#ids.has(one)).join("");
  }

  /** @param {string} letter */
  #standIn(letter) {
    const code = letter.codePointAt(0) ?? 0;
    const script = Object.entries(this.#rules.scripts).findLast(([, ranges]) =>
      ranges.some(([first, last]) => first <= code && code <= last),
    );
    return script?.[0];
  }
}

/** @param {api.Status} status */
function unscorable(status) {
  return { status, spelling: "" };
}

/** @param {string} text */
export function trimmed(text) {
  let [start, end] = [0, text.length];
  while (start < end && WHITE_SPACE.test(text[start])) start++;
  while (start < end && WHITE_SPACE.test(text[end - 1])) end--;
  return text.slice(start, end);
}

/**
 * The first third and the last two thirds: a surname's ending tells more than its start.
 * @param {string} text
 * @param {number} length
 */
function shortened(text, length) {
  if (text.length <= length) return text;
  // A code point is at most two units, so the middle of a huge text need never be split up.
  const start = [...text.slice(0, 2 * length + 1)];
  if (start.length <= length) return text;
  const head = Math.floor(length / 3);
  return [...start.slice(0, head), ...[...text.slice(-2 * length)].slice(head - length)].join("");
}

/** @param {string} text */
function isMostlyUnknown(text) {
  if (!text.includes(UNKNOWN)) return false;
  const letters = [...text].filter((char) => !SEPARATORS.includes(char));
  return 2 * letters.filter((char) => char === UNKNOWN).length >= letters.length;
}

/**
 * Each run of separators becomes its strongest, and those at the ends go.
 * @param {string} text
 */
function withSingleSeparators(text) {
  const strongest = (/** @type {string} */ run) =>
    ["-", "'"].find((one) => run.includes(one)) ?? " ";
  return text.replace(/[ '-]{2,}/g, strongest).replace(/^[ '-]|[ '-]$/g, "");
}
