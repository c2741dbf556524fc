import type { BundleFiles } from "./surnamer.js";

/** The tiny model, to give to `Predictor.load`. */
declare const tiny: BundleFiles;
export default tiny;
