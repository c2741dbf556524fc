// Reads the text properties of an ONNX file, which onnxruntime's JavaScript API does not show.
//
// The file is a protobuf message: a run of fields, each a tag (8 * field number + kind) and then a
// value. Kind 0 is a number, and kind 2 is a length followed by that many bytes. So the property
// a=b is 72 06 0a 01 61 12 01 62: field 14, of 6 bytes, holding field 1 "a" and field 2 "b".

import { must } from "./integrity.js";

const PROPERTY_FIELD = 14;
const KEY_FIELD = 1;
const VALUE_FIELD = 2;
const NUMBER_KIND = 0;
const BYTES_KIND = 2;

/**
 * @param {Uint8Array} model
 * @returns {Map<string, string>}
 */
export function modelProperties(model) {
  const decoder = new TextDecoder();
  const properties = new Map();
  for (const [field, bytes] of byteFields(model)) {
    if (field !== PROPERTY_FIELD) continue;
    const entry = new Map(byteFields(bytes));
    properties.set(decoder.decode(entry.get(KEY_FIELD)), decoder.decode(entry.get(VALUE_FIELD)));
  }
  return properties;
}

/**
 * The number and content of each field of a message that holds bytes.
 * @param {Uint8Array} message
 * @returns {Generator<[number, Uint8Array]>}
 */
function* byteFields(message) {
  let position = 0;

  /** Seven bits a byte, lowest first. The top bit says that another byte follows. */
  function nextNumber() {
    for (let number = 0, scale = 1; ; scale *= 128) {
      must(position < message.length, "model.onnx ends too soon");
      const byte = message[position++];
      number += (byte % 128) * scale;
      if (byte < 128) return number;
    }
  }

  while (position < message.length) {
    const tag = nextNumber();
    must([NUMBER_KIND, BYTES_KIND].includes(tag % 8), "model.onnx is not an ONNX file");
    const value = nextNumber();
    if (tag % 8 === BYTES_KIND) {
      yield [Math.floor(tag / 8), message.subarray(position, position + value)];
      position += value;
    }
  }
}
