import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { backUp } from "../../../src/db/sqlite/backup.ts";
import { eventually } from "../../support/client.js";
import { temporaryFolder } from "../../support/databases.js";
import { startGateway, startProcess } from "../../support/gateway.js";

/** A gateway process with acknowledged events, which are only in the write-ahead log so far. */
async function startWithEvents() {
  const folder = join(temporaryFolder(), "data");
  mkdirSync(folder);
  const database = join(folder, "reknock.db");
  const gateway = await startProcess({ database, flags: ["--role", "api"] });
  const ids = (await gateway.sendMany(3)).map(({ id }) => id).sort();
  return { ...gateway, folder, ids };
}

function remove(database, ...suffixes) {
  for (const suffix of suffixes) rmSync(database + suffix, { force: true });
}

async function expectRefusals(gateway, reason) {
  for (const request of [
    ["POST", "/v1/events?type=a", "{}"],
    ["GET", "/readyz"],
  ]) {
    const { status, body } = await gateway.request(...request);
    expect([status, body.detail]).toEqual([503, expect.stringMatching(reason)]);
  }
}

async function copyOf({ program }) {
  const [, copy] = await program.printed(/"copy":"([^"]+)"/);
  return copy;
}

async function eventsIn(database) {
  const gateway = await startGateway({ database, role: "api" });
  const { data } = await gateway.get("/v1/events");
  await gateway.stop();
  return data.map(({ id }) => id).sort();
}

test.each([[["-wal", "-shm"]], [["-wal"]], [["-shm"]]])(
  "with %s deleted, sends are refused, and a restart finds every event",
  async (suffixes) => {
    const gateway = await startWithEvents();

    remove(gateway.database, ...suffixes);

    await expectRefusals(gateway, `${suffixes[0]} file was deleted`);
    await gateway.program.printed(/saved in the database file. Restart/);
    await gateway.program.stop("SIGKILL");
    expect(await eventsIn(gateway.database)).toEqual(gateway.ids);
  },
);

test.each([[[""]], [["", "-wal", "-shm"]]])(
  "a deleted database is copied, and a start does not make an empty one beside the copy (%j)",
  async (suffixes) => {
    const gateway = await startWithEvents();
    const { database } = gateway;

    remove(database, ...suffixes);

    await expectRefusals(gateway, "database file was deleted");
    const copy = await copyOf(gateway);
    await gateway.program.stop("SIGKILL");
    await expect(startGateway({ database })).rejects.toThrow(`saved its data in "${copy}"`);
    renameSync(copy, database);
    expect(await eventsIn(database)).toEqual(gateway.ids);
  },
);

test("two gateways that lose their log together both save it in the database file", async () => {
  const first = await startWithEvents();
  const second = await startProcess({ database: first.database, flags: ["--role", "api"] });

  remove(first.database, "-wal", "-shm");
  await Promise.all([first, second].map((one) => expectRefusals(one, "-wal file was deleted")));

  expect(readdirSync(first.folder)).toEqual(["reknock.db"]);
});

test("an idle gateway saves its data when the whole folder is deleted", async () => {
  const gateway = await startWithEvents();

  renameSync(gateway.folder, `${gateway.folder}.old`);
  rmSync(`${gateway.folder}.old`, { recursive: true });

  expect(await eventsIn(await copyOf(gateway))).toEqual(gateway.ids);
});

test.each([
  ["-wal", /saved in the database file/],
  ["", /"copy":/],
])("data that was saved after reknock.db%s was lost is saved again", async (suffix, saved) => {
  const gateway = await startWithEvents();
  const above = dirname(gateway.folder);
  remove(gateway.database, suffix);
  await gateway.program.printed(saved);

  renameSync(gateway.folder, `${gateway.folder}.old`);
  rmSync(`${gateway.folder}.old`, { recursive: true });

  await gateway.program.stop("SIGTERM");
  const copies = readdirSync(above);
  expect(copies).toHaveLength(1);
  expect(await eventsIn(join(above, copies[0]))).toEqual(gateway.ids);
});

test("a gateway that is stopped just after the deletion saves its data", async () => {
  const gateway = await startWithEvents();

  remove(gateway.database, "", "-wal", "-shm");

  expect(await gateway.program.stop("SIGTERM")).toBe(0);
  expect(await eventsIn(await copyOf(gateway))).toEqual(gateway.ids);
});

test("a backup that is moved over the database stays whole, and later events are copied", async () => {
  const gateway = await startWithEvents();
  const { database, folder, ids } = gateway;
  backUp(database, join(folder, "backup.db"));
  const later = await gateway.send();

  renameSync(join(folder, "backup.db"), database);

  await expectRefusals(gateway, "database file was replaced");
  const copy = await copyOf(gateway);
  await gateway.program.stop("SIGKILL");
  expect(await eventsIn(database)).toEqual(ids);
  expect(await eventsIn(copy)).toEqual([...ids, later.id].sort());
  const { logs } = await startGateway({ database });
  expect(logs).toMatchObject([{ level: "warn", copy }]);
});

test("when another program has started a new log, the data goes to a copy", async () => {
  const gateway = await startWithEvents();
  const { database, program } = gateway;
  const open = `require("better-sqlite3")(process.argv[1]).pragma("user_version")`;

  program.child.kill("SIGSTOP");
  remove(database, "-wal", "-shm");
  execFileSync(process.execPath, ["--eval", open, database]);
  program.child.kill("SIGCONT");

  await expectRefusals(gateway, "-wal file was replaced");
  expect(await eventsIn(await copyOf(gateway))).toEqual(gateway.ids);
});

test("storing resumes when a folder that was moved is moved back", async () => {
  const gateway = await startWithEvents();
  const { folder } = gateway;

  renameSync(folder, `${folder}.moved`);
  await expectRefusals(gateway, "deleted or moved");
  const copy = await copyOf(gateway);
  expect(dirname(copy)).toBe(dirname(folder));

  renameSync(`${folder}.moved`, folder);
  await eventually(async () => (await gateway.request("GET", "/readyz")).status === 200);
  const later = await gateway.send();
  await gateway.program.stop("SIGKILL");

  expect(existsSync(copy)).toBe(false);
  expect(await eventsIn(gateway.database)).toEqual([...gateway.ids, later.id].sort());
});

test("the files behind a symbolic link are the ones that are watched", async () => {
  const [target, link] = [temporaryFolder(), temporaryFolder()].map((one) => join(one, "a.db"));
  await (await startGateway({ database: target })).stop();
  symlinkSync(target, link);
  const gateway = await startGateway({ database: link });
  await gateway.send();

  remove(target, "-wal");

  await expectRefusals(gateway, "-wal file was deleted");
  expect(readdirSync(dirname(link))).toEqual(["a.db"]);
});
