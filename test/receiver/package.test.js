import { spawnSync } from "node:child_process";
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/databases.js";

const ROOT = fileURLToPath(new URL("../..", import.meta.url));

function node(args, cwd) {
  const { status, stdout, stderr } = spawnSync(process.execPath, args, { cwd, encoding: "utf8" });
  return { status, output: (stdout + stderr).trim() };
}

test("loads with no dependency and none of the server on disk, and exports only these", () => {
  const folder = temporaryFolder();
  for (const path of ["package.json", "dist/receiver", "dist/signing/standard-webhooks.js"]) {
    cpSync(join(ROOT, path), join(folder, "node_modules/reknock", path), { recursive: true });
  }

  const script = 'import("reknock/receiver").then((kit) => console.log(...Object.keys(kit)))';

  expect(node(["--eval", script], folder)).toEqual({
    status: 0,
    output:
      "RejectedError RetryAfterError createReceiver memoryStore postgresStore sign sqliteStore verify",
  });
});

test("its declarations name no package", () => {
  const folder = join(ROOT, "dist/receiver");
  const imported = readdirSync(folder, { recursive: true })
    .filter((name) => name.endsWith(".d.ts"))
    .map((name) => readFileSync(join(folder, name), "utf8"))
    .flatMap((text) => [...text.matchAll(/(?:from |import\(|types=)"([^"]+)"/g)])
    .map(([, specifier]) => specifier);

  expect(imported).toContain("node:http");
  expect(imported.filter((name) => !/^(node:|\.\/|\.\.\/[\w-]+\.\w+$)/.test(name))).toEqual([]);
});

test("its types fit the real drivers, and give a handler the driver's own client", () => {
  const flags = "--ignoreConfig --noEmit --strict --skipLibCheck --module nodenext --types node";
  const tsc = ["node_modules/typescript/bin/tsc", ...flags.split(" ")];

  expect(node([...tsc, "test/receiver/support/usage.ts"], ROOT)).toEqual({ status: 0, output: "" });
});
