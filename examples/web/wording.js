// What the page says about names and models.
import { PARTICLES } from "./src/lexicon.js";

export const NO_ANSWER = {
  empty: "Type a surname.",
  no_letters: "That has no letters.",
  unknown_script: "The model has not seen that script.",
};

// These round the figures on the shipped models' cards, in artifacts/.
const FULL_ACCURACY =
  "In tests on athletes from many countries, the first country was right about half the time " +
  "from a surname alone, and more often with a given name.";
export const ACCURACY = {
  mlp: FULL_ACCURACY,
  cnn: FULL_ACCURACY,
  tiny:
    "In tests on athletes from many countries, this small model's first country was right " +
    "about half the time.",
};

// A user's own model may have any labels, and the page knows nothing of its accuracy.
export const OWN_MODEL = {
  heading: "Answers",
  meaning:
    "Each percentage is the model's estimate of the chance that this answer is the right one.",
};

// Chinese, Japanese and Korean names have no spaces, and few of their surnames are this long.
const UNSPACED_WHOLE_NAME = /^[\p{sc=Han}\p{sc=Hangul}]{3,}$/u;

/** A hint if the surname's box may hold a whole name, else "". It may be a double surname. */
export function wholeNameHint(surname, given, hasGivenBox) {
  const words = surname.split(/[\s,.]+/).filter(Boolean);
  // A particle belongs to the word after it: "van der Berg" is one name.
  const names = words.filter(
    (word, at) => at === words.length - 1 || !PARTICLES.has(word.toLowerCase()),
  );
  if (given || (names.length < 2 && !UNSPACED_WHOLE_NAME.test(surname))) return "";
  const wayOut = hasGivenBox ? "move the given name to its own box" : "type only the surname";
  return `All of this is being read as a surname. If it is a whole name, ${wayOut}.`;
}
