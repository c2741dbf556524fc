// The parts of a double surname. It mirrors names/parts.py, and works on spellings as that does.

/** @import { Vectorizer } from "./vectorizer.js" */
import { PARTICLES } from "./lexicon.js";

const WORD_AND_BREAK = /([^ -]+)([ -]?)/g;

export class PartFinder {
  #particles;

  /** @param {Vectorizer} vectorizer */
  constructor(vectorizer) {
    const written = [...PARTICLES].flatMap((word) =>
      vectorizer.keepsCase ? [word, titleCase(word), word.toUpperCase()] : [word],
    );
    this.#particles = new Set(written.map((word) => vectorizer.spell(word).spelling));
  }

  /**
   * Words between spaces and hyphens. A particle stays with the word after it.
   * Words of one character, such as initials and the y of "Ortega y Gasset", are left out.
   * @param {string} spelling
   */
  parts(spelling) {
    const parts = [];
    let particles = "";
    for (const [, word, after] of spelling.matchAll(WORD_AND_BREAK)) {
      if (after && this.#particles.has(word)) {
        particles += word + after;
      } else if (particles || [...word].length > 1) {
        parts.push(particles + word);
        particles = "";
      }
    }
    return parts;
  }
}

/** @param {string} word */
function titleCase(word) {
  return word.replace(/\p{L}/u, (letter) => letter.toUpperCase());
}
