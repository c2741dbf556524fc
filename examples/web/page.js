// Shows the answers for what is typed, from the best model that has loaded so far.
import { Models } from "./models.js";
import { ACCURACY, NO_ANSWER, OWN_MODEL, wholeNameHint } from "./wording.js";

const ROWS = 5;
const LEAST_SHOWN = 0.0005; // anything less would read 0.0%

const byId = (id) => document.getElementById(id);
const models = new Models(refresh, showProgress);
let lastTurn = Promise.resolve();

/** One turn at a time, so that an earlier name's answers never replace a later one's. */
function refresh() {
  lastTurn = lastTurn.then(showAll).catch((error) => {
    console.error(error);
    showRows("country", []);
    showRows("origin", []);
    showStatus("The model stopped working. Reload the page.", "problem");
  });
  return lastTurn;
}

async function showAll() {
  showModelFacts();
  const problems = models.problems.join(" ");
  if (!models.predictor) {
    if (models.isSettled) showStatus(problems, "problem");
    return;
  }
  setText("problem", problems);
  await showAnswers();
}

function showModelFacts() {
  const { shipped } = models;
  byId("given-field").hidden = !models.takesGiven;
  byId("licence").hidden = !shipped;
  setText(
    "accuracy",
    models.predictor ? (ACCURACY[models.isPreview ? "tiny" : shipped] ?? "") : "",
  );
  if (shipped === null) {
    setText("labels-heading", OWN_MODEL.heading);
    setText("meaning", OWN_MODEL.meaning);
  }
}

async function showAnswers() {
  const { predictor, parts } = models;
  const surname = byId("surname").value.trim();
  const typedGiven = byId("given").value.trim();
  const given = parts.has("given") ? typedGiven : "";
  const { status, predictions } = await predictor.predict(surname, { k: ROWS, given });
  const origins =
    parts.has("origin") && (await predictor.predict(surname, { k: ROWS, level: "origin" }));

  showRows("country", predictions);
  showRows("origin", origins ? origins.predictions : []);
  const hint = predictions.length ? wholeNameHint(surname, typedGiven, models.takesGiven) : "";
  setText("hint", hint);
  byId("hint").hidden = !hint;
  if (!predictions.length) return showStatus(NO_ANSWER[status]);

  const sentences = [`Likeliest for ${`${given} ${surname}`.trim()}: ${predictions[0].name}.`];
  if (status === "truncated") sentences.push("The name was too long to read whole.");
  if (models.isPreview && !models.isSettled)
    sentences.push("This is a first answer, from a small model.");
  if (typedGiven && !given) sentences.push("The given name has not been counted.");
  showStatus(sentences.join(" "));
}

function showRows(id, predictions) {
  const rows = predictions.filter(({ probability }) => probability >= LEAST_SHOWN).map(row);
  byId(id).replaceChildren(...rows);
  byId(id).parentElement.hidden = !rows.length;
}

function row({ name, probability }) {
  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const percent = `${(100 * probability).toFixed(1)}%`;
  const bar = element("div", { className: "bar" });
  bar.style.setProperty("--share", percent);
  const item = element("li");
  const texts = [name, percent === "100.0%" ? ">99.9%" : percent]; // no name makes it certain
  item.append(...texts.map((textContent) => element("span", { textContent })), bar);
  return item;
}

/** @param progress of the step that is loading, or null when all are over */
function showProgress(progress) {
  byId("loading").hidden = !progress;
  if (!progress) return;
  const { what, loaded, total, isStalled } = progress;
  const megabytes = (bytes) => (bytes / 1e6).toFixed(1);
  const amount = total
    ? `${megabytes(loaded)} of ${megabytes(total)} MB`
    : `${megabytes(loaded)} MB`;
  byId("progress").labels[0].textContent = isStalled
    ? `The download of ${what} has stopped. Check your connection, or reload the page.`
    : `Downloading ${what}${loaded ? `: ${amount}` : "…"}`;
  if (total) byId("progress").value = loaded / total;
  else byId("progress").removeAttribute("value");
}

function showStatus(text, className = "") {
  setText("status", text);
  byId("status").className = className;
}

/** Screen readers announce each change, so text that is the same is left alone. */
function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

for (const id of ["surname", "given"]) byId(id).addEventListener("input", refresh);
models.load();
