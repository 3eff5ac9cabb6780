import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import Sqlite from "better-sqlite3";
import { expect, test } from "vitest";
import { engineOf } from "../../../src/db/engine.ts";
import { openForWriting } from "../../../src/db/sqlite/file.ts";
import { markAsNewer, newDatabase, temporaryFolder } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { refusalOf } from "../../support/program.js";

const open = (path) => openForWriting(path, false).close();

test("a path in a missing folder gets one message, and nothing is created", async () => {
  const cwd = temporaryFolder();

  const refusal = await refusalOf(["serve", "--port", "0", "--database", "no/such.db"], { cwd });

  expect(refusal).toMatch(/no\/such.db": its folder does not exist. Create it/);
  expect(readdirSync(cwd)).toEqual([]);
});

test("a folder, or a path through a file, is refused with the remedy", () => {
  const folder = temporaryFolder();
  mkdirSync(join(folder, "data"));
  writeFileSync(join(folder, "file"), "");

  expect(() => open(join(folder, "data"))).toThrow("it is a folder. Give --database");
  expect(() => open(join(folder, "file", "reknock.db"))).toThrow(/Cannot open .* --database/);
});

test.each([
  ":memory:",
  "sqlite:reknock.db",
  "mysql://127.0.0.1/app",
  "host=127.0.0.1 dbname=app",
  "password=secret host=127.0.0.1",
  "app:secret@127.0.0.1:5432/app",
])("%s is not taken for the name of a file", (database) => {
  expect(() => engineOf(database)).toThrow("--database must be a plain file path");
});

test.each([
  ["a text file", "not a SQLite file", (path) => writeFileSync(path, "Dear diary, ".repeat(99))],
  [
    "another program's database",
    "belongs to another program",
    (path) => new Sqlite(path).exec("create table notes (text)").close(),
  ],
  [
    "a database that was cut short",
    "it is damaged",
    (path) => {
      open(path);
      writeFileSync(path, readFileSync(path).subarray(0, 10_000));
    },
  ],
  [
    "a database from a newer version",
    "newer version",
    (path) => {
      open(path);
      return markAsNewer(path);
    },
  ],
])("%s is refused and left as it was", async (_name, message, make) => {
  const path = await newDatabase();
  await make(path);
  const before = readFileSync(path);

  expect(() => open(path)).toThrow(message);
  expect(readFileSync(path).equals(before)).toBe(true);
});

test("only their owner can read the files, and a clean stop leaves just one", async () => {
  const folder = temporaryFolder();
  const gateway = await startGateway({ database: join(folder, "reknock.db") });
  await gateway.send();

  const modes = readdirSync(folder).map((name) => statSync(join(folder, name)).mode & 0o777);
  await gateway.stop();

  expect(modes).toEqual([0o600, 0o600, 0o600]);
  expect(readdirSync(folder)).toEqual(["reknock.db"]);
});

test("a start waits for another that is switching the same file to WAL", async () => {
  const database = await newDatabase();
  open(database);
  const other = new Sqlite(database).exec("pragma journal_mode = delete; begin immediate");
  // A start that is waiting gives no sign of it, so the lock is held for a fixed time.
  setTimeout(() => other.close(), 1000);

  const gateway = await startGateway({ database });

  expect(await gateway.get("/readyz")).toEqual({ status: "ok" });
});
