// A surnamer runtime for JavaScript, written from docs/bundle-format.md.

const FORMAT_VERSION = 1;
const SEPARATORS = " -'";
const UNKNOWN = "\uffff";
const RAW_LIMIT = 1024;
const LETTER = /\p{L}/u;

/** The first third and the last two thirds of an array that is too long. */
function ends(items, length) {
  const head = Math.floor(length / 3);
  return [...items.slice(0, head), ...items.slice(head - length)];
}

/** Turns a name into character ids by the rules of a vectorizer.json. */
export class Vectorizer {
  constructor(rules) {
    this.rules = rules;
    this.ids = new Map([...rules.alphabet].map((char, index) => [char, index + 1]));
    this.suffixes = new Set(rules.suffixes);
  }

  #normalise(text) {
    const once = (text) =>
      Array.from(text, (char) => this.rules.fold[char] ?? char).join("").normalize("NFKC");
    return once(once(text));
  }

  #spell(char) {
    if (!/[\p{L}\p{M}]/u.test(char)) return SEPARATORS.includes(char) ? char : " ";
    if (this.ids.has(char)) return char;
    if (char in this.rules.fallback) return this.rules.fallback[char];
    if (!LETTER.test(char)) return "";
    const code = char.codePointAt(0);
    const holds = ([, ranges]) => ranges.some(([first, last]) => first <= code && code <= last);
    return Object.entries(this.rules.scripts).find(holds)?.[0] ?? UNKNOWN;
  }

  /** @returns {{status: string, ids: number[]}} with no ids if the name cannot be scored */
  encode(name) {
    const none = (status) => ({ status, ids: [] });
    const whole = [...(name ?? "").trim()];
    const raw = (whole.length > RAW_LIMIT ? ends(whole, RAW_LIMIT) : whole).join("");
    const text = this.#normalise(raw).trim();
    if (!text || this.rules.missing.includes(text.toLowerCase())) return none("empty");
    if (!LETTER.test(raw) || !LETTER.test(text)) return none("no_letters");

    const spelled = Array.from(text, (char) => this.#spell(char)).join("");
    const letters = [...spelled].filter((char) => !SEPARATORS.includes(char));
    const unknown = letters.filter((char) => char === UNKNOWN).length;
    if (unknown && 2 * unknown >= letters.length) return none("unknown_script");

    const words = spelled
      .replaceAll(UNKNOWN, "")
      .replace(/[ '-]{2,}/g, (run) => [..."-' "].find((mark) => run.includes(mark)))
      .replace(/^[ '-]|[ '-]$/g, "")
      .split(" ");
    while (words.length > 1 && this.suffixes.has(words.at(-1))) words.pop();
    const ids = Array.from(words.join(" "), (char) => this.ids.get(char));
    const most = this.rules.max_surname_length;
    if (!ids.length) return none("no_letters");
    if (ids.length > most) return { status: "truncated", ids: ends(ids, most) };
    return { status: whole.length > RAW_LIMIT ? "truncated" : "ok", ids };
  }
}

export class Predictor {
  /** @param ort the onnxruntime-web module; @param folder the URL of a bundle */
  static async load(ort, folder) {
    const [metadata, rules, model] = await Promise.all(
      ["metadata.json", "vectorizer.json", "model.onnx"].map(async (file) => {
        const response = await fetch(`${folder}/${file}`);
        if (!response.ok) throw new Error(`${folder}/${file} is missing (${response.status}).`);
        return file.endsWith(".json") ? response.json() : response.arrayBuffer();
      }),
    );
    if (metadata.format_version > FORMAT_VERSION) {
      throw new Error(`${folder} has a newer format than this module reads. Upgrade surnamer.js.`);
    }
    const session = await ort.InferenceSession.create(new Uint8Array(model));
    return new Predictor(ort, session, new Vectorizer(rules), metadata);
  }

  constructor(ort, session, vectorizer, metadata) {
    Object.assign(this, { ort, session, vectorizer, metadata });
  }

  /**
   * The k most probable labels under the default prior, at "country" or another level.
   * @returns {Promise<{status: string, predictions: {nationality, name, probability}[]}>}
   */
  async predict(name, { k = 3, level = "country" } = {}) {
    const { codes, names, levels } = this.metadata.labels;
    const parents = level === "country" ? codes : levels[level];
    if (!Array.isArray(parents)) throw new Error(`This model has no level ${level}.`);
    const { status, ids } = this.vectorizer.encode(name);
    if (!ids.length) return { status, predictions: [] };

    const row = new Int32Array(this.vectorizer.rules.max_surname_length);
    row.set(ids);
    const zeros = (shape) => new this.ort.Tensor(new Float32Array(codes.length), shape);
    const { probabilities } = await this.session.run({
      ids: new this.ort.Tensor(row, [1, row.length]),
      bias: zeros([codes.length]),
      membership: zeros([codes.length, 1]),
    });
    const answers = new Map();
    parents.forEach((nationality, column) => {
      const probability = probabilities.data[column] + (answers.get(nationality)?.probability ?? 0);
      const shown = level === "country" ? names[column] : nationality;
      answers.set(nationality, { nationality, name: shown, probability });
    });
    const ranked = [...answers.values()].sort((a, b) => b.probability - a.probability);
    return { status, predictions: ranked.slice(0, k) };
  }
}
