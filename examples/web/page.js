import * as ort from "./ort/ort.wasm.bundle.min.mjs";
import { Predictor } from "./surnamer.js";

const input = document.getElementById("surname");
const message = document.getElementById("status");
const REASONS = {
  empty: "Type a surname.",
  no_letters: "That has no letters.",
  unknown_script: "The model has not seen that script.",
};

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function bar({ name, probability }) {
  const percent = `${(100 * probability).toFixed(1)}%`;
  const fill = element("div", { className: "bar" });
  fill.style.setProperty("--share", percent);
  const item = element("li");
  item.append(...[name, percent].map((textContent) => element("span", { textContent })), fill);
  return item;
}

async function show(predictor) {
  const name = input.value;
  for (const level of ["group", "country"]) {
    if (level !== "country" && !(level in predictor.metadata.labels.levels)) continue;
    const { status, predictions } = await predictor.predict(name, { k: 5, level });
    const list = document.getElementById(level);
    list.replaceChildren(...predictions.map(bar));
    list.parentElement.hidden = !predictions.length;
    if (level === "country") {
      const cut = status === "truncated" ? " The name was too long to read whole." : "";
      message.textContent = REASONS[status] ?? `Likeliest for ${name}: ${predictions[0].name}.${cut}`;
    }
  }
}

const fail = (error) => (message.textContent = `The model did not run: ${error.message}`);
ort.env.wasm.numThreads = 1;
Predictor.load(ort, "model").then((predictor) => {
  let turn = show(predictor).catch(fail); // one run at a time, so answers appear in order
  input.addEventListener("input", () => (turn = turn.then(() => show(predictor)).catch(fail)));
}, fail);
