// The checks that every file of a bundle goes through. Each throws the cause alone, and the
// caller, who knows the file, words the message.

/**
 * @param {unknown} condition
 * @param {string} cause
 * @returns {asserts condition}
 */
export function must(condition, cause) {
  if (!condition) throw new Error(cause);
}

/**
 * @param {unknown} value
 * @returns {value is Record<string, any>}
 */
export function isObject(value) {
  return typeof value === "object" && value !== null;
}

/** @param {Uint8Array} bytes a JSON file */
export function decoded(bytes) {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  // Servers of single-page apps answer any unknown path with their front page.
  must(!text.trimStart().startsWith("<"), "it is a web page: check the bundle's URL");
  return text;
}

/**
 * @param {Uint8Array<ArrayBuffer>} bytes
 * @param {string} expected SHA-256, in hex
 */
export async function checkChecksum(bytes, expected) {
  // Browsers withhold SHA-256 from pages on plain http. The reference answers are still checked.
  if (!globalThis.crypto?.subtle) return;
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  const hex = Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("");
  must(hex === expected, "its checksum differs: altered, or from another model");
}
