// The surnamer runtime for browsers and Node. surnamer.d.ts describes it.
export { SurnamerError } from "./src/errors.js";
export { Predictor } from "./src/predictor.js";
export { Vectorizer } from "./src/vectorizer.js";
