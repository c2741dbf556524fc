// The one kind of error that this package throws, and the wording that its messages share.

export class SurnamerError extends Error {
  name = "SurnamerError";
}

/**
 * A caller's value, as a message quotes it.
 * @param {unknown} value
 */
export function shown(value) {
  if (typeof value === "string") return JSON.stringify(value.slice(0, 40));
  if (Array.isArray(value)) return "an array";
  if (typeof value === "function") return "a function";
  return typeof value === "object" && value !== null ? "an object" : String(value);
}

/**
 * The first few items, with a count of the rest.
 * @param {readonly string[]} items
 */
export function listed(items, most = 8) {
  const rest = items.length > most ? ` and ${items.length - most} more` : "";
  return items.slice(0, most).join(", ") + rest;
}

/**
 * What another library's error says, on one line. onnxruntime also throws bare strings and numbers.
 * @param {unknown} error
 */
export function causeOf(error) {
  const message = error instanceof Error ? error.message : String(error);
  return message.split(/\s+/).join(" ").slice(0, 300);
}
