import { randomBytes } from "node:crypto";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";
import { addSource, post, signedByGitHub } from "../support/sources.js";

const idsOf = (events) => events.map(({ id }) => id);

/** Every page of a search. */
async function pagesOf(client, query) {
  const pages = [];
  do {
    const cursor = pages.at(-1)?.nextCursor;
    const parameters = new URLSearchParams({ ...query, ...(cursor && { cursor }) });
    pages.push(await client.get(`/v1/events?${parameters}`));
  } while (pages.at(-1).nextCursor);
  return pages;
}

const search = async (client, q, filter) =>
  (await pagesOf(client, { q, ...filter })).flatMap(({ data }) => data);

test("a search finds each kind of key and payloads, newest first, with any page size", async () => {
  const gateway = await startGateway({ role: "api" });
  const q = "order-1042";
  const matches = [
    await gateway.send("{}", {}, { "idempotency-key": q }),
    await gateway.send(`{"order":"${q}"}`, { tenant: "acme" }),
    await gateway.send(`{"both":"${q}"}`, { orderingKey: q }),
    await gateway.send(JSON.stringify({ padding: "deflated ".repeat(100), q })),
    await gateway.send("{}", { orderingKey: q, type: "order.paid" }),
  ].reverse();
  await gateway.send('{"order":"ORDER-1042"}', { orderingKey: "order-10420" });
  const source = await addSource(gateway, "github");
  const headers = { ...(await signedByGitHub("{}")), "x-github-delivery": "the-providers-id" };
  await post(source.url, "{}", headers);

  for (const limit of [1, 2, 50]) {
    expect(idsOf(await search(gateway, q, { limit }))).toEqual(idsOf(matches));
  }
  expect(idsOf(await search(gateway, matches[2].id))).toEqual([matches[2].id]);
  expect(await search(gateway, "the-providers-id")).toMatchObject([{ source: source.id }]);
  expect(idsOf(await search(gateway, q, { tenant: "acme" }))).toEqual([matches[3].id]);
  expect(idsOf(await search(gateway, q, { type: "order.paid" }))).toEqual([matches[0].id]);
  expect(await search(gateway, q, { until: "2001-01-01" })).toEqual([]);
  expect(await search(gateway, "%")).toEqual([]);
  expect((await search(gateway, q))[1].preview).toMatch(/^….*"q":"order-1042"}$/);

  for (const query of ["q=", "q=%00", `q=a&cursor=${matches[0].id}`]) {
    expect((await gateway.request("GET", `/v1/events?${query}`)).status, query).toBe(400);
  }
  const purge = await gateway.request("POST", "/v1/events/purge", { filter: { q } });
  expect(purge.status).toBe(400);
});

test("one call reads a bounded amount, and an old key is still in the first answer", async () => {
  const gateway = await startGateway({ role: "api" });
  const byPayload = await gateway.send('"needle"');
  const byKey = await gateway.send("{}", { orderingKey: "old-key" });
  gateway.clock.advance("1h");
  await gateway.sendMany(700);
  const newest = (await gateway.get("/v1/events?limit=1")).data[0];

  const [first, ...later] = await pagesOf(gateway, { q: "needle" });
  expect(first).toMatchObject({ data: [], nextCursor: expect.any(String) });
  expect(Math.abs(Date.parse(first.searchedUntil) - Date.parse(newest.createdAt))).toBeLessThan(
    1000,
  );
  expect(later).toMatchObject([{ data: [{ id: byPayload.id }], searchedUntil: null }]);

  const pages = await pagesOf(gateway, { q: "old-key" });
  expect(pages.map(({ data }) => idsOf(data))).toEqual([[byKey.id], []]);
});

test("text is found however the payload is stored, compressed or spelled", async () => {
  const gateway = await startGateway({ role: "api" });
  const q = "müller/a@b";
  const filler = (bytes) => randomBytes(bytes / 2).toString("hex");
  const send = (body, type, encoding = null) =>
    gateway.send(body, {}, { "content-type": type, "content-encoding": encoding });

  const matches = [
    await send(String.raw`{"name":"m\u00fcller\/a@b"}`, "application/json"),
    await send("name=m%C3%BCller%2Fa%40b", "application/x-www-form-urlencoded"),
    await send(Buffer.from(q, "latin1"), "text/plain; charset=ISO-8859-1"),
    await send(gzipSync(q), "text/plain", "gzip"),
    await send(brotliCompressSync(q), "text/plain", "br"),
    await send(`mislabelled ${q}`, "text/plain", "gzip"),
    await send(gzipSync(" ".repeat(600_000) + q), "text/plain", "gzip"),
    await send(filler(400_000) + q, "text/plain"),
    // The text lies across the end of a part.
    await send(filler(1024 * 1024 - 4) + q, "text/plain"),
    await send(gzipSync(filler(2_200_000) + q, { level: 1 }), "text/plain", "gzip"),
  ].reverse();
  await send(filler(300_000), "text/plain", "gzip");
  await send(filler(300_000), "text/plain", "br");
  const binary = await send(Buffer.from([0, 1, 2, 255]), "image/png");

  const found = await search(gateway, q);
  expect(idsOf(found)).toEqual(idsOf(matches));
  expect(found.slice(0, 8).filter(({ preview }) => preview.endsWith(q))).toHaveLength(8);

  const keyed = await gateway.send("{}", { orderingKey: q });
  expect(idsOf(await search(gateway, q))).toEqual(idsOf([keyed, ...matches]));

  const { data } = await gateway.get("/v1/events?preview=true");
  const previews = new Map(data.map(({ id, preview }) => [id, preview]));
  expect([keyed, binary, matches[0], matches[6]].map(({ id }) => previews.get(id))).toEqual([
    "{}",
    null,
    null,
    q,
  ]);
});

test("a portal neither sees nor counts what went to destinations hidden from it", async () => {
  const gateway = await startGateway({ role: "api" });
  const receiver = await startReceiver();
  const tenant = "acme";
  const own = await gateway.addDestination(receiver, { tenant, eventTypes: ["both"] });
  const hiding = { sources: ["api", "system"] };
  await gateway.addDestination(receiver, { tenant, eventTypes: ["both", "internal"], ...hiding });
  const send = (type, to = tenant) =>
    gateway.send('"word"', { tenant: to, type, orderingKey: "k" });
  const [both, hidden, unrouted] = [await send("both"), await send("internal"), await send("none")];
  await send("both", "other");
  const portal = await openPortal(gateway, tenant);

  const outcomes = { succeeded: 0, pending: 1, dead: 0, cancelled: 0 };
  const expected = [
    { id: unrouted.id, deliveries: 0 },
    { id: both.id, deliveries: 1, outcomes },
  ];
  expect((await portal.get("/v1/events?preview=true")).data).toMatchObject(expected);
  expect(await search(portal, "word")).toMatchObject(expected);
  expect(await search(portal, "k")).toMatchObject(expected);
  expect(await search(portal, hidden.id)).toEqual([]);
  expect(await portal.get(`/v1/events/${both.id}`)).toMatchObject({ deliveries: 1 });
  for (const path of [hidden.id, `${hidden.id}/payload`]) {
    expect((await portal.request("GET", `/v1/events/${path}`)).status).toBe(404);
  }
  expect(await search(gateway, both.id)).toMatchObject([
    { deliveries: 2, outcomes: { pending: 2 } },
  ]);

  await gateway.patch(`/v1/destinations/${own.id}`, hiding);
  expect(idsOf((await portal.get("/v1/events")).data)).toEqual([unrouted.id]);
});
