import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/databases.js";
import { compile } from "../support/typescript.js";

const pathOf = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** The names of the types that a declaration file exports. */
function typesExportedBy(file) {
  const text = readFileSync(file, "utf8");
  const listed = [...text.matchAll(/^export type \{(.*?)\}/gms)].flatMap(([, list]) =>
    list.match(/\w+(?=\s*(,|$))/g),
  );
  const passedOn = [...text.matchAll(/^export type \* from "(.*)\.\w+"/gm)].flatMap(([, path]) =>
    typesExportedBy(join(dirname(file), `${path}.d.ts`)),
  );
  return [...listed, ...passedOn, ...(text.match(/(?<=^export type )\w+/gm) ?? [])];
}

/** A generic type is listed with the arguments that the methods give it. */
const INSTANCES = {
  Page: [],
  JobOf: ['api.JobOf<"purge">', 'api.JobOf<"cancel">'],
  WaitOptions: ["api.Job", 'api.JobOf<"purge">', 'api.JobOf<"cancel">'].map(
    (job) => `api.WaitOptions<${job}>`,
  ),
};

test("every type that a method of the client or of an embedded gateway uses is exported", async () => {
  const folder = temporaryFolder();
  copyFileSync(pathOf("unexported.ts"), join(folder, "unexported.mts"));

  const checks = [
    ["client", "../../dist/client/index", "api.Client"],
    ["gateway", "../../dist/index", 'Omit<api.Gateway, "confinedTo" | "receive">'],
  ].map(([name, entry, methods]) => {
    const names = typesExportedBy(pathOf(`${entry}.d.ts`));
    const types = names.flatMap((one) => INSTANCES[one] ?? `api.${one}`);
    const file = join(folder, `${name}.mts`);
    writeFileSync(
      file,
      `import type * as api from ${JSON.stringify(pathOf(`${entry}.js`))};
       import type { Unexported } from "./unexported.mjs";
       type Exported = [${types}];
       export const none: [Unexported<${methods}, Exported>] extends [never]
         ? true : Unexported<${methods}, Exported> = true;
       // The check must notice a type that is missing.
       export const noticed: Unexported<{ get(): Promise<{ id: 1 }> }, Exported> = ".get";`,
    );
    return file;
  });

  expect(await compile(...checks, "--noEmit", "--noErrorTruncation")).toBe("");
});
