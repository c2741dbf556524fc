// Reads metadata.json, of either format. Its fields keep the names of docs/bundle-format.md.

import { SurnamerError } from "./errors.js";
import { MODEL, VECTORIZER } from "./files.js";
import { decoded, isObject, must } from "./integrity.js";
import { modelProperties } from "./properties.js";
import { upgraded } from "./upgrade.js";

/**
 * @typedef {object} Labels parallel lists, in the order of the graph's outputs
 * @property {string[]} codes
 * @property {string[]} names
 * @property {number[]} prior the mix that training drew from
 * @property {number[] | null} population
 * @property {Record<string, string[]>} levels what each label sums to
 * @property {Record<string, Record<string, string>> | null} [level_names]
 *
 * @typedef {object} Reference a name with what the model must make of it
 * @property {string} surname
 * @property {string} status
 * @property {number[]} ids
 * @property {Record<string, number>} predictions
 *
 * @typedef {object} Metadata
 * @property {number} format_version
 * @property {Record<string, string>} checksums
 * @property {Record<string, string>} parts the checksum of each part's model.onnx
 * @property {Labels} labels
 * @property {{surname: number, given: number, whole: number, part: number}} evidence
 * @property {Record<string, number[]> | null} origin_mix
 * @property {number} cpu_batch_size
 * @property {Reference[]} references
 */

export const GIVEN = "given";
export const ORIGIN = "origin";
export const PARTS = /** @type {const} */ ([GIVEN, ORIGIN]);

const FORMAT_VERSION = 2;
const MOST_LABELS = 10_000;
const MOST_REFERENCES = 256;
const MOST_WEIGHT = 100;
const EVIDENCE = /** @type {const} */ (["surname", "given", "whole", "part"]);

/**
 * Throws unless the file is sound. Fields that it does not know are ignored.
 * @param {Uint8Array} bytes
 * @param {string} name the file's, for messages
 * @returns {Promise<Metadata>}
 */
export async function readMetadata(bytes, name) {
  const text = decoded(bytes);
  const fields = JSON.parse(text);
  const version = fields?.format_version;
  must(Number.isInteger(version) && version >= 1, "format_version is not a version number");
  if (version > FORMAT_VERSION) {
    throw new SurnamerError(
      `${name} has format version ${version}, and this surnamer reads up to ${FORMAT_VERSION}. ` +
        "Upgrade surnamer.",
    );
  }
  /** @type {Metadata} */
  const metadata = version === 1 ? await upgraded(fields, text) : fields;
  const { checksums, parts, labels, evidence, references } = metadata;
  must([checksums, parts, labels, evidence].every(isObject), "it lacks a field");
  checkLabels(labels);
  must(
    EVIDENCE.every((weight) => isAmount(evidence[weight]) && evidence[weight] <= MOST_WEIGHT),
    `evidence weights must be between 0 and ${MOST_WEIGHT}`,
  );
  for (const mix of Object.values(metadata.origin_mix ?? {})) {
    const isMix = mix.length === labels.codes.length && mix.every(isAmount) && mix.some(Boolean);
    must(isMix, "origin_mix must give each country a share for every origin");
  }
  must(Number.isInteger(metadata.cpu_batch_size), "cpu_batch_size must be a whole number");
  must(
    references.length > 0 && references.length <= MOST_REFERENCES,
    `it must have 1 to ${MOST_REFERENCES} references`,
  );
  must(
    references.some(({ ids }) => ids.length),
    "none of its references has an answer",
  );
  return metadata;
}

/** @param {Labels} labels */
function checkLabels({ codes, names, prior, population, levels, level_names }) {
  const texts = [codes, names, ...Object.values(levels)];
  const amounts = population ? [prior, population] : [prior];
  must(
    [...texts, ...amounts].every((list) => Array.isArray(list) && list.length === codes.length),
    "the label lists differ in length",
  );
  texts.push(...Object.values(level_names ?? {}).map((byCode) => Object.values(byCode)));
  must(
    texts.flat().every((text) => typeof text === "string" && text),
    "labels must be text",
  );
  must(
    new Set(codes).size === codes.length && codes.length >= 2 && codes.length <= MOST_LABELS,
    `it must have 2 to ${MOST_LABELS} distinct labels`,
  );
  must(
    amounts.flat().every(isAmount) && !prior.includes(0),
    "priors and populations must be positive numbers",
  );
}

/** @param {number} value */
function isAmount(value) {
  return Number.isFinite(value) && value >= 0;
}

/**
 * Format 2 has no checksum of metadata.json. Instead, model.onnx holds a copy of every field that
 * decides an answer. Throws unless the two agree.
 * @param {Metadata} metadata
 * @param {Uint8Array} model
 */
export function checkAgainstModel(metadata, model) {
  if (metadata.format_version === 1) return; // `upgraded` has checked its checksum
  const properties = modelProperties(model);
  const recorded = JSON.parse(properties.get("metadata_copy") ?? "{}");
  recorded.codes = JSON.parse(properties.get("labels") ?? "[]");
  const { codes, names, prior, population, levels, level_names } = metadata.labels;
  const { origin_mix } = metadata;
  const evidence = knownFields(metadata.evidence, EVIDENCE);
  const parts = knownFields(metadata.parts, PARTS);
  const stated = {
    ...{ codes, names, prior, population, levels, level_names, evidence, origin_mix, parts },
    [VECTORIZER]: metadata.checksums[VECTORIZER],
  };
  for (const [field, value] of Object.entries(stated)) {
    must(
      isAsRecorded(value, recorded[field]),
      `${field} is not as ${MODEL} has it: altered, or from another model`,
    );
  }
}

/**
 * @param {object} fields
 * @param {readonly string[]} known
 */
function knownFields(fields, known) {
  return Object.fromEntries(Object.entries(fields).filter(([field]) => known.includes(field)));
}

/**
 * Whether two JSON values are equal, whatever the order of their keys.
 * @param {any} stated
 * @param {any} recorded
 * @returns {boolean}
 */
function isAsRecorded(stated, recorded) {
  if (!isObject(stated) || !isObject(recorded)) return (stated ?? null) === (recorded ?? null);
  const keys = Object.keys(recorded);
  return (
    keys.length === Object.keys(stated).length &&
    keys.every((key) => isAsRecorded(stated[key], recorded[key]))
  );
}
