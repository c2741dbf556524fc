/** The module of onnxruntime-web. */
export interface Runtime {
  InferenceSession: { create(model: Uint8Array, options?: any): Promise<any> };
  Tensor: new (type: any, data: any, dims?: readonly number[]) => unknown;
}

/** A bundle's files by their paths in it, such as "model.onnx" and "given/model.onnx". */
export type BundleFiles = Record<string, ArrayBuffer | ArrayBufferView | URL>;

/** A bundle: its URL, its folder (in Node), or its files. */
export type Source = string | URL | BundleFiles;

/** A model inside a bundle, for given names or for origins. */
export type Part = "given" | "origin";

/** "country", "origin", or a level that sums countries, such as "group" or "continent". */
export type Level = "country" | "origin" | (string & {});

/** What is believed before the name is seen. Weights go by a label's code or name. */
export type Prior =
  | "default"
  | "uniform"
  | "population"
  | Readonly<Record<string, number>>
  | ReadonlyMap<string, number>;

/** A surname or a given name; null and undefined are missing ones. */
export type Name = string | null | undefined;

/** Only "ok" and "truncated" come with predictions. */
export type Status = "ok" | "truncated" | "empty" | "no_letters" | "unknown_script" | "uncertain";

export interface Prediction {
  /** The label's code, such as "DE". */
  nationality: string;
  /** Its display name, such as "Germany". */
  name: string;
  probability: number;
}

export interface Answer {
  status: Status;
  /** Best first. */
  predictions: Prediction[];
}

export interface Progress {
  /** The file's path in the bundle. */
  file: string;
  /** Bytes so far. */
  loaded: number;
  /** Bytes in all, or null if the server has not said. */
  total: number | null;
}

export interface LoadOptions {
  /** For the calls that name none. Default "country". */
  level?: Level;
  /** For the calls that name none. Default "default". */
  prior?: Prior;
  /** Called as each file downloads, those of the parts too. */
  onProgress?: (progress: Progress) => void;
  /** Passed to onnxruntime, such as `{ executionProviders: ["webgpu"] }`. */
  sessionOptions?: object;
}

export interface RankingOptions {
  /** How many labels to give. Default 3. */
  k?: number;
  level?: Level;
  prior?: Prior;
  /** A name whose best answer is below this gets none, and the status "uncertain". Default 0. */
  minProbability?: number;
}

export interface PredictOptions extends RankingOptions {
  /** The person's given names. */
  given?: Name;
}

export interface BatchOptions extends RankingOptions {
  /** Each person's given names, in the order of the surnames. */
  given?: Names | null;
}

/** Any list of names, but not one string. */
export type Names = Iterable<Name> & object;

/** Estimates where surnames come from. Calls may overlap. */
export class Predictor {
  private constructor();
  /** Opens a bundle, and checks its checksums and its reference answers. */
  static load(ort: Runtime, source: Source, options?: LoadOptions): Promise<Predictor>;
  /** The levels that this model answers at. */
  readonly levels: string[];
  /** The parts that this model has. */
  readonly parts: Part[];
  /** Turns surnames into this model's input. */
  readonly vectorizer: Vectorizer;
  /** The most probable labels for one surname. */
  predict(surname: Name, options?: PredictOptions): Promise<Answer>;
  /** An answer for each surname, in order. */
  predictBatch(surnames: Names, options?: BatchOptions): Promise<Answer[]>;
  /** Loads a part now, instead of when a call first needs it. */
  loadPart(part: Part): Promise<void>;
  /** Frees the model's memory. No call works afterwards. */
  release(): Promise<void>;
}

/** The content of a bundle's vectorizer.json. */
export interface VectorizerRules {
  max_surname_length: number;
  alphabet: string;
  fold: Record<string, string>;
  fallback: Record<string, string>;
  scripts: Record<string, number[][]>;
  suffixes: string[];
  missing: string[];
}

/** Turns a name into the character ids that a graph takes. */
export class Vectorizer {
  constructor(rules: VectorizerRules);
  /** The ids are without padding. There are none if the name cannot be scored. */
  encode(name: Name): { status: Status; ids: number[] };
}

/** A bad option, or a bundle that cannot be used. The message gives the cause and the way out. */
export class SurnamerError extends Error {}
