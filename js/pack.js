// Lends the package the project's licence, and the tiny model with its card and credits, for as
// long as `npm pack` runs. The repository holds one copy of each.
import { cpSync, rmSync } from "node:fs";

const LENT = {
  LICENSE: "../LICENSE",
  "models/README.md": "../artifacts/README.md",
  "models/tiny": "../artifacts/tiny",
};

for (const path of ["LICENSE", "models"]) rmSync(path, { recursive: true, force: true });
if (process.argv[2] === "add") {
  for (const [path, original] of Object.entries(LENT)) cpSync(original, path, { recursive: true });
}
