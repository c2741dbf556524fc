// Runs the tests' snippets in one Node process, because onnxruntime takes seconds to start.
// Each line in is {code, input}; each line out is {value} or {error, isOurs}.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import * as ort from "onnxruntime-web";
import * as surnamer from "surnamer";
import tiny from "surnamer/tiny";

ort.env.wasm.numThreads = 1;
const opened = new Map();

/** A Predictor for each folder, kept between snippets. */
async function open(folder) {
  if (!opened.has(folder)) opened.set(folder, await surnamer.Predictor.load(ort, folder));
  return opened.get(folder);
}

const AsyncFunction = open.constructor;
for await (const line of createInterface({ input: process.stdin })) {
  const { code, input } = JSON.parse(line);
  const scope = { ...surnamer, ort, tiny, open, readFileSync, ...input };
  try {
    const value = await new AsyncFunction(...Object.keys(scope), code)(...Object.values(scope));
    console.log(JSON.stringify({ value: value ?? null }));
  } catch (error) {
    const isOurs = error instanceof surnamer.SurnamerError;
    console.log(JSON.stringify({ error: isOurs ? error.message : error.stack, isOurs }));
  }
}
