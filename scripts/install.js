// Lets `npm start` and `npm test` work on a fresh clone, and again after the lock file changes.
import { execSync } from "node:child_process";
import { statSync } from "node:fs";

const modifiedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (modifiedAt("node_modules/.package-lock.json") < modifiedAt("package-lock.json")) {
  console.error("Installing dependencies. SQLite may have to compile, which takes a few minutes.");
  execSync("npm ci --include=dev", { stdio: "inherit" });
}
