import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { snakeCase } from "../../src/db/column-names.ts";
import { ENCRYPTED_COLUMNS } from "../../src/operations/access/encrypted-columns.ts";
import { eventually, KEY } from "../support/client.js";
import { breakWrites, connectTo, listColumns } from "../support/databases.js";
import { startGateway, startProcess, testClock } from "../support/gateway.js";
import { run } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";

const [OLD, NEW, OTHER] = ["old", "new", "other"].map((name) => `the ${name} key of the tests`);
const BOTH = { encryptionKey: NEW, previousEncryptionKey: OLD };

const rotationOf = async (gateway) => (await gateway.get("/v1/status")).keyRotation;
const reaches = (gateway, state) =>
  eventually(async () => (await rotationOf(gateway))?.state === state);

const receive = (gateway, token) =>
  gateway.request("POST", "/in/open", "{}", { "x-gitlab-token": token });

/** Puts a value in every encrypted column, and returns the receiver of the source `open`. */
async function storeSecrets(gateway) {
  const receiver = await startReceiver();
  await gateway.post("/v1/sources", { name: "signed", provider: "github", secret: "hush" });
  await gateway.put("/v1/sources/open", { name: "open", provider: "none" });
  const fields = { url: receiver.url, sources: ["open"] };
  const { body } = await gateway.request("POST", "/v1/destinations", fields, {
    "idempotency-key": "once",
  });
  await gateway.patch(`/v1/destinations/${body.id}`, { headers: { "x-token": "header-value" } });
  await receive(gateway, "first");
  return receiver;
}

/** Every encrypted value that the database has, wherever it is, by "table.column". */
async function findEncrypted(query) {
  const found = {};
  for (const { table, name, type } of await listColumns(query)) {
    if (type !== "text") continue;
    const rows = await query(`
      select "${name}" as value from reknock.${table} where "${name}" like '%aes-256-gcm:%'`);
    if (rows.length > 0) found[`${table}.${name}`] = rows.map(({ value }) => value);
  }
  return found;
}

const LISTED = Object.entries(ENCRYPTED_COLUMNS).map((names) => snakeCase(names.join(".")));

test("processes get the new key one by one, each can read what the others write, and all of it moves", async () => {
  const oldWorker = await startGateway({ encryptionKey: OLD });
  const { database } = oldWorker;
  const query = await connectTo(database);
  const receiver = await storeSecrets(oldWorker);
  const api = await startGateway({ database, role: "api", ...BOTH });

  await api.addDestination(receiver, { sources: ["open"], headers: { "x-token": "added" } });
  await receive(api, "while waiting");
  await receiver.received(3);
  const waiting = { state: "waiting", waitingFor: [expect.stringMatching(/^all on /)] };
  expect([await rotationOf(api), await rotationOf(oldWorker)]).toEqual([waiting, waiting]);
  const before = await findEncrypted(query);
  expect(Object.keys(before).sort()).toEqual([...LISTED, "metadata.value"].sort());

  const during = Array.from({ length: 20 }, (_, index) => `during ${index}`);
  const restart = oldWorker.stop().then(() => startGateway({ database, ...BOTH }));
  for (const token of during) expect((await receive(api, token)).status).toBeLessThan(300);
  const newWorker = await restart;
  await reaches(api, "done");
  await eventually(() => api.logs.some(({ message }) => message.endsWith("may be removed")));

  const after = Object.values(await findEncrypted(query)).flat();
  const unchanged = Object.values(before)
    .flat()
    .filter((value) => after.includes(value));
  expect(unchanged).toEqual([]);
  await Promise.all([api.stop(), newWorker.stop()]);
  await expect(startGateway({ database, encryptionKey: OLD })).rejects.toThrow("is not the key");

  const last = await startGateway({ database, encryptionKey: NEW });
  await last.drained();
  expect(await rotationOf(last)).toBeNull();
  const deliveries = await last.deliveries();
  expect(deliveries).toHaveLength(3 + 2 * during.length);
  for (const { id } of deliveries) {
    expect(await last.get(`/v1/deliveries/${id}`)).toMatchObject({
      status: "succeeded",
      attemptCount: 1,
    });
  }
});

test("after a kill in the middle both keys are needed, and the next start finishes", async () => {
  const first = await startGateway({ encryptionKey: OLD, role: "api" });
  const { database } = first;
  const receiver = await storeSecrets(first);
  await first.sendMany(1000);
  await first.sendMany(1000);
  await Promise.all(Array.from({ length: 210 }, (_, index) => receive(first, `token ${index}`)));
  await first.stop();

  const mend = await breakWrites(database, "update", "events");
  const env = { REKNOCK_ENCRYPTION_KEY: NEW, REKNOCK_PREVIOUS_ENCRYPTION_KEY: OLD };
  const killed = await startProcess({ database, env, flags: ["--role", "api"] });
  await killed.program.printed(/Changing the encryption key is interrupted/);
  const status = await run(["status", "--url", killed.url], { env: { REKNOCK_API_KEY: KEY } });
  expect(status.stdout).toContain("Stored secrets are moving to the new encryption key.");
  await killed.program.stop("SIGKILL");
  await mend();

  const start = (keys) => startGateway({ database, role: "api", ...keys });
  await expect(start({ encryptionKey: NEW })).rejects.toThrow("has not finished");
  await expect(start({ encryptionKey: OTHER, previousEncryptionKey: NEW })).rejects.toThrow(
    "has not finished",
  );
  const resumed = await start(BOTH);
  await reaches(resumed, "done");
  await resumed.stop();

  await startGateway({ database, encryptionKey: NEW });
  const tokens = (await receiver.received(211)).map(({ headers }) => headers["x-gitlab-token"]);
  expect(new Set(tokens).size).toBe(211);
});

test("a process that was not waited for stores no secret under the old key, and turns unready", async () => {
  const straggler = await startGateway({ encryptionKey: OLD, role: "api" });
  const { database } = straggler;
  await storeSecrets(straggler);
  const query = await connectTo(database);
  await query("update reknock.events set headers = 'aes-256-gcm:damaged'");
  const clock = testClock();
  clock.advance("2m");

  const rotating = await startGateway({ database, clock, role: "api", ...BOTH });
  await reaches(rotating, "done");

  const refused = await receive(straggler, "late");
  expect(refused.status).toBe(503);
  expect((await straggler.request("GET", "/readyz")).status).toBe(503);
  expect((await rotating.get("/v1/events")).data).toHaveLength(1);
  expect(rotating.logs.filter(({ level }) => level === "warn")).toMatchObject([
    { table: "events", message: expect.stringContaining("Neither encryption key") },
  ]);
});

test("keys that are missing, equal or both wrong are refused", async () => {
  const { database, stop } = await startGateway({ encryptionKey: OLD, role: "api" });
  await stop();
  const start = (encryptionKey, previousEncryptionKey) =>
    startGateway({ database, encryptionKey, previousEncryptionKey });

  await expect(start(undefined, OLD)).rejects.toThrow("encryptionKey must be set");
  await expect(start(OLD, `${OLD}\n`)).rejects.toThrow("is the same as the new key");
  await expect(start(NEW, OTHER)).rejects.toThrow("nor is REKNOCK_PREVIOUS_ENCRYPTION_KEY");
});

/** Each call of `encrypt`, and its column. A new one must be added to `ENCRYPTED_COLUMNS` too. */
const ENCRYPTING = [
  ["access/audit-log.ts", "audit_entries.changes"],
  ["access/encrypted-columns.ts"],
  ["access/encryption.ts"],
  ["access/key-rotation.ts"],
  ["access/request-keys.ts", "idempotency_keys.fingerprint"],
  ["destinations/changes.ts", "destination_changes.target"],
  ["destinations/save-destination.ts", "destinations.target"],
  ["ingest/accept-events.ts", "events.headers"],
  ["ingest/sources.ts", "inbound_sources.keyring"],
];

test("a rotation covers every place that encrypts", () => {
  const folder = new URL("../../src/operations/", import.meta.url);
  const files = readdirSync(folder, { recursive: true }).filter((file) => file.endsWith(".ts"));
  const calls = files.flatMap((file) =>
    Array.from(readFileSync(new URL(file, folder), "utf8").matchAll(/\.encrypt\(/g), () => file),
  );

  expect(calls.sort()).toEqual(ENCRYPTING.map(([file]) => file).sort());
  expect(new Set(ENCRYPTING.flatMap(([, column]) => column ?? []))).toEqual(new Set(LISTED));
});
