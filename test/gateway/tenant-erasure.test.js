import { expect, test } from "vitest";
import { addPager } from "../support/alerts.js";
import { eventually } from "../support/client.js";
import { breakInserts, connectTo, insertInOutbox, listColumns } from "../support/databases.js";
import { addDeadLetters, ended } from "../support/dead-letters.js";
import { SLOW, startGateway, startProcess } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal, withKey } from "../support/portal.js";
import { addSource, beginPost } from "../support/sources.js";

/** In the tenant's name, and in each URL, key and payload of its own. */
const MARK = "canary";
const tenant = `${MARK}-ltd`;
const path = `/v1/tenants/${tenant}`;

const erased = (gateway) =>
  eventually(async () => (await gateway.request("GET", path)).status === 404);

/** The columns that hold the mark, as "table.column". */
async function columnsWithMark(database) {
  const query = await connectTo(database);
  const tables = new Set((await listColumns(query)).map(({ table }) => table));
  const found = new Set();
  for (const table of tables) {
    for (const row of await query(`select * from reknock.${table}`)) {
      for (const [column, value] of Object.entries(row)) {
        if (String(value).includes(MARK)) found.add(`${table}.${column}`);
      }
    }
  }
  return [...found].sort();
}

test("an erasure shuts a tenant out at once, and leaves its name in the audit log alone", async () => {
  const gateway = await startGateway({ destinationDefaults: { retry: SLOW } });
  const query = await connectTo(gateway.database);
  await addPager(gateway);
  const ownPager = await addPager(gateway, { tenant, id: `${MARK}-pager` });
  const other = await addDeadLetters(gateway, "globex", 2);
  const eventOf = (index) => ({
    body: `"${MARK}"`,
    idempotencyKey: `${MARK}${index}`,
    orderingKey: MARK,
  });
  const dead = await addDeadLetters(gateway, tenant, 3, { eventOf });
  await ownPager.heard(other, 1);

  await gateway.put(path, { displayName: MARK, metadata: { [MARK]: 1 } });
  await gateway.patch(dead.path, { url: `${dead.receiver.url}?${MARK}` });
  const unresolved = { id: `${MARK}-shop`, url: `http://${MARK}.invalid/`, tenant };
  await gateway.request("POST", "/v1/destinations", unresolved, { "idempotency-key": "a" });
  const source = await addSource(gateway, "none", { tenant, name: MARK });
  await source.post(MARK);
  const [portal, key] = [
    await openPortal(gateway, tenant),
    await withKey(gateway, "admin", { tenant, name: "a" }),
  ];
  await ended(portal, await portal.post("/v1/replays", { filter: {} }));
  await ended(gateway, await gateway.post("/v1/replays", { filter: { tenant } }));
  await gateway.post("/v1/jobs", { kind: "cancel", filter: { tenant } });
  await gateway.send(`"${MARK.repeat(200_000)}"`, { tenant, orderingKey: MARK });
  await gateway.send("{}", { tenant, orderingKey: MARK });
  await insertInOutbox(query, { tenant, type: "not a type", payload: MARK });
  await eventually(async () => (await gateway.get("/v1/status")).outbox.setAside === 1);
  await eventually(
    async () => (await gateway.get(`/v1/destinations/${MARK}-shop`)).health.lastFailure,
  );
  await eventually(async () =>
    (await columnsWithMark(gateway.database)).includes("outcome_counts.subject"),
  );
  const slowUpload = beginPost(source.url);
  slowUpload.outgoing.write(MARK);
  const slowSend = beginPost(`${gateway.url}/v1/events?type=a`, {
    authorization: `Bearer ${key.apiKey.key}`,
  });
  slowSend.outgoing.write(MARK);
  await key.get("/v1/caller");

  // Its first step logs the change of a destination, so the erasure cannot get anywhere yet.
  const mend = await breakInserts(gateway.database, "destination_changes");
  expect(await gateway.request("DELETE", path)).toMatchObject({
    status: 202,
    body: { status: "erasing" },
  });
  const answers = await Promise.all([
    portal.request("GET", "/v1/caller"),
    key.request("GET", "/v1/caller"),
    source.post("{}"),
    gateway.request("POST", `/v1/events?type=a&tenant=${tenant}`, "{}"),
    gateway.request("POST", "/v1/destinations", unresolved),
    gateway.request("POST", "/v1/portal-links", { tenant }),
    gateway.request("PATCH", path, { displayName: "a" }),
    gateway.request("DELETE", path),
  ]);
  expect(answers.map(({ status }) => status)).toEqual([401, 401, 404, 409, 409, 409, 409, 202]);
  await mend();
  gateway.clock.advance("10s");
  await erased(gateway);
  slowUpload.outgoing.end();
  expect((await slowUpload.answer).status).not.toBe(200);
  slowSend.outgoing.end();
  expect((await slowSend.answer).status).toBe(401);

  expect(await columnsWithMark(gateway.database)).toEqual([
    "audit_entries.resource_id",
    "audit_entries.tenant",
  ]);
  expect(await gateway.deliveries({ tenant: "globex" })).toHaveLength(2);
  const newcomer = await withKey(gateway, "read", { tenant });
  expect((await newcomer.get("/v1/audit-log")).data).toMatchObject([{ action: "key.create" }]);
});

test("an erasure goes on in another process after a kill in the middle", async () => {
  const first = await startProcess({ flags: ["--role", "api"] });
  await addLane(first, [200], { tenant });
  for (let count = 0; count < 3; count += 1) await first.sendMany(1000, () => ({ tenant }));
  const query = await connectTo(first.database);
  const countEvents = async () =>
    Number((await query("select count(*) as count from reknock.events"))[0].count);

  await first.delete(path);
  await eventually(async () => (await countEvents()) < 3000);
  await first.program.stop("SIGKILL");
  expect(await query("select id from reknock.tenant_erasures")).toEqual([{ id: tenant }]);

  await erased(await startGateway({ database: first.database, role: "api" }));
  expect(await columnsWithMark(first.database)).toEqual([
    "audit_entries.resource_id",
    "audit_entries.tenant",
  ]);
  expect(await query("select delivery_id from reknock.delivery_queue")).toEqual([]);
});
