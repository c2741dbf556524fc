// The tiny model, which pack.js puts in the package. Its licence is CC BY-SA 4.0: see models/README.md.
// Each URL is written out, because that is the form in which bundlers find a file and copy it.
export default {
  "metadata.json": new URL("./models/tiny/metadata.json", import.meta.url),
  "vectorizer.json": new URL("./models/tiny/vectorizer.json", import.meta.url),
  "model.onnx": new URL("./models/tiny/model.onnx", import.meta.url),
};
