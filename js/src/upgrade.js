// Brings format 1's metadata to today's layout, so that nothing else needs to know of format 1.

/** @import { Metadata } from "./metadata.js" */
import { METADATA } from "./files.js";
import { checkChecksum } from "./integrity.js";

const STRING_OR_NUMBER = /"(?:[^"\\]|\\.)*"|(-?\d[\d.eE+-]*)/g;
const NUMBER = "\0number";

/**
 * Throws unless the file has its own checksum. The fields added keep its answers as they were.
 * @param {any} fields
 * @param {string} text the file that they were parsed from
 * @returns {Promise<Metadata>}
 */
export async function upgraded(fields, text) {
  const { checksums, ...content } = parseKeepingNumbers(text);
  await checkChecksum(new TextEncoder().encode(pythonJson(content)), checksums[METADATA]);
  const evidence = { surname: 1, given: 0, whole: 1, part: 0 };
  return { ...fields, parts: {}, evidence, origin_mix: null };
}

/**
 * Each number becomes {[NUMBER]: its text}, because JavaScript would write Python's 1.0 as 1.
 * @param {string} text
 */
function parseKeepingNumbers(text) {
  const wrapped = text.replace(STRING_OR_NUMBER, (token, number) =>
    number ? JSON.stringify({ [NUMBER]: number }) : token,
  );
  return JSON.parse(wrapped);
}

/**
 * What Python's `json.dumps(value, sort_keys=True)` writes, over which the checksum was taken.
 * @param {any} value from `parseKeepingNumbers`
 * @returns {string}
 */
function pythonJson(value) {
  if (Array.isArray(value)) return `[${value.map(pythonJson).join(", ")}]`;
  if (typeof value !== "object" || value === null) {
    return JSON.stringify(value).replace(/[^ -~]/g, (unit) => `\\u${hex(unit, 4)}`);
  }
  if (NUMBER in value) return value[NUMBER];
  const keys = Object.keys(value).sort((a, b) => (hex(a, 6) < hex(b, 6) ? -1 : 1)); // by code point
  return `{${keys.map((key) => `${pythonJson(key)}: ${pythonJson(value[key])}`).join(", ")}}`;
}

/**
 * The code points of a text in hex, each with the same number of digits.
 * @param {string} text
 * @param {number} digits
 */
function hex(text, digits) {
  return Array.from(text, (char) => char.codePointAt(0)?.toString(16).padStart(digits, "0")).join(
    "",
  );
}
