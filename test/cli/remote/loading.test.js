import { readdirSync, readFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { expect, test } from "vitest";
import { BIN } from "../../support/program.js";

const DIST = dirname(BIN);

/** The built files and the packages that loading `entries` loads. */
function loadedBy(entries) {
  const loaded = new Set(entries);
  for (const file of loaded) {
    if (!file.endsWith(".js")) continue;

    const source = readFileSync(join(DIST, file), "utf8");
    for (const [, name] of source.matchAll(/^(?:import|export .+ from)[^"]*"(.+)";$/gm)) {
      loaded.add(name.startsWith(".") ? relative(DIST, join(DIST, dirname(file), name)) : name);
    }
  }
  return [...loaded];
}

test("the client loads only its own files, and the check of a trace's headers", () => {
  const loaded = loadedBy(["client/index.js"]);

  expect(loaded).toContain("client/transport.js");
  expect(loaded.filter((name) => !name.startsWith("client/"))).toEqual(["model/trace-context.js"]);
});

test("the commands on the client load no server code, and no package but commander", () => {
  const commands = readdirSync(join(DIST, "cli/remote"), { recursive: true })
    // `import` is left out, because it shares the Svix API's schemas.
    .filter((file) => !file.startsWith("import/"))
    .map((file) => `cli/remote/${file}`);

  const loaded = loadedBy(["cli/main.js", ...commands]);

  const isLight = (name) => /^(cli\/|client\/|model\/|policy\/|node:)/.test(name);
  expect(loaded.filter((name) => !isLight(name))).toEqual(["commander"]);
});
