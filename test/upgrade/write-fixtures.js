// Writes the files in `fixtures/`: for each engine, a database that the released commit has filled,
// and that release's own API responses about it. Run with `node test/upgrade/write-fixtures.js`.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { sign } from "@octokit/webhooks-methods";
import { clientOf, eventually, KEY } from "../support/client.js";
import { findPostgres, startCluster } from "../support/postgres-cluster.js";
import { launch, readyAt, run } from "../support/program.js";
import { buildReleased } from "./released.js";

const ENCRYPTION_KEY = "the fixtures' encryption key";
const SOURCE_SECRET = "the fixtures' source secret";

const folder = mkdtempSync(join(tmpdir(), "reknock-fixtures-"));
const bin = buildReleased(folder);
const cluster = await startCluster();

// Answers with the status that the path names.
const receiver = createServer((request, response) =>
  request.resume().on("end", () => response.writeHead(Number(request.url.slice(1))).end("answer")),
);
await once(receiver.listen(0, "127.0.0.1"), "listening");
const urlFor = (status) => `http://127.0.0.1:${receiver.address().port}/${status}`;

try {
  const file = join(folder, "reknock.db");
  save("sqlite.json", JSON.stringify(await fill(file)));
  save("sqlite.db", readFileSync(file));

  save("postgres.json", JSON.stringify(await fill(cluster.url)));
  const flags = ["--schema=reknock", "--inserts", "--no-owner", cluster.url];
  const dump = execFileSync(join(findPostgres(), "pg_dump"), flags, { encoding: "utf8" });
  // Lines that start with a backslash are commands for psql, not SQL.
  save("postgres.sql", dump.replace(/^\\.*$/gm, ""));
} finally {
  receiver.close();
  await cluster.destroy();
  rmSync(folder, { recursive: true });
}

function save(name, content) {
  writeFileSync(new URL(`fixtures/format-1.${name}.gz`, import.meta.url), gzipSync(content));
}

async function fill(database) {
  const env = { REKNOCK_API_KEY: KEY, REKNOCK_ENCRYPTION_KEY: ENCRYPTION_KEY };
  const flags = ["--port", "0", "--allow-network", "127.0.0.1", "--database", database];
  const program = launch(["serve", ...flags], { bin, env });

  try {
    const api = clientOf(await readyAt(program));
    await addFinishedDeliveries(api);
    await addPendingDeliveries(api);

    const { token } = await api.post("/v1/portal-links", { tenant: "acme", expiresIn: "1d" });
    const created = await run(["keys", "create", "--scope", "read", "--database", database], {
      bin,
    });
    await eventually(async () => (await api.get("/v1/counts")).data.some(({ dead }) => dead > 0));

    return {
      writtenAt: Date.now(),
      encryptionKey: ENCRYPTION_KEY,
      sourceSecret: SOURCE_SECRET,
      portalToken: token,
      readKey: created.stdout.trim(),
      responses: await readEverything(api),
    };
  } finally {
    await program.stop("SIGTERM");
  }
}

function addDestination(api, id, status, fields) {
  const destination = { url: urlFor(status), eventTypes: [id], ...fields };
  return api.request("PUT", `/v1/destinations/${id}`, destination);
}

async function addFinishedDeliveries(api) {
  await addDestination(api, "healthy", 200, { tenant: "acme", headers: { "X-Token": "hunter22" } });
  await api.post("/v1/destinations/healthy/rotate-secret", {});
  const once = { "idempotency-key": "once" };
  await api.send('{"name":"Zoë"}', { type: "healthy", tenant: "acme" }, once);
  await api.send(Buffer.of(0, 255, 1), { type: "unrouted" }, { "content-type": "image/png" });

  const source = { name: "GitHub", provider: "github", secret: SOURCE_SECRET };
  await api.request("PUT", "/v1/sources/github", source);
  await addDestination(api, "push", 200, { sources: ["github"] });
  await api.request("POST", "/in/github", "{}", {
    "x-github-event": "push",
    "x-github-delivery": "first",
    "x-hub-signature-256": await sign(SOURCE_SECRET, "{}"),
  });

  await addDestination(api, "rejecting", 400);
  await api.sendMany(2, () => ({ type: "rejecting" }));
  await api.drained();
  const { id } = await api.post("/v1/replays", { filter: { destinationId: "rejecting" } });
  await eventually(async () => (await api.get(`/v1/replays/${id}`)).status === "done");
  await api.drained();
}

async function addPendingDeliveries(api) {
  await addDestination(api, "paused", 200);
  await api.post("/v1/destinations/paused/pause");
  await api.sendMany(3, () => ({ type: "paused", orderingKey: "order-1" }));

  await addDestination(api, "down", 503, {
    retry: { base: "1h", jitter: "none" },
    breaker: { failures: 1, cooldown: "1h" },
  });
  await api.attempted(await api.send("0", { type: "down" }));
  await api.send("1", { type: "down" });
}

async function readEverything(api) {
  const responses = {};
  async function read(path) {
    responses[path] = await api.get(path);
    return responses[path].data;
  }

  for (const list of ["events", "replays", "portal-links"]) await read(`/v1/${list}`);
  for (const { id } of await read("/v1/deliveries")) await read(`/v1/deliveries/${id}`);
  for (const { id } of await read("/v1/destinations")) {
    await read(`/v1/destinations/${id}/secret`);
    await read(`/v1/destinations/${id}/transitions`);
  }
  return responses;
}
