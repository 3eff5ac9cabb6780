import { expect, test } from "vitest";
import { addPager } from "../support/alerts.js";
import { eventually } from "../support/client.js";
import { connectTo, insertInOutbox } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { addSource, post, signedByGitHub } from "../support/sources.js";

const scrape = async (gateway) => (await gateway.request("GET", "/metrics")).bytes.toString();

test("a source that refuses everything is shown and alerted, until it accepts a request", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const source = await addSource(gateway, "github", { tenant: "acme" });
  async function stateAfter(...secrets) {
    for (const secret of secrets) await source.post("{}", await signedByGitHub("{}", secret));
    return (await gateway.get(source.path)).health.state;
  }
  const [RIGHT, WRONG] = [undefined, "wrong"];

  expect(await stateAfter(WRONG, WRONG, RIGHT, WRONG, WRONG)).toBe("healthy");
  expect(await stateAfter(WRONG)).toBe("refusing");
  expect(await stateAfter(WRONG)).toBe("refusing");
  expect(await pager.heard(source, 1)).toMatchObject([
    {
      type: "source.refusing",
      summary: expect.stringMatching(/refused its last 3 requests: .*could not be verified/),
      data: { tenant: "acme", count: 3 },
    },
  ]);
  expect((await gateway.get("/v1/events?source=system")).data).toHaveLength(1);
  expect((await gateway.get("/v1/sources?troubled=true")).data).toMatchObject([{ id: source.id }]);
  expect((await gateway.get("/v1/status")).sources).toEqual({ refusing: 1, unrouted: 0 });
  expect(await scrape(gateway)).toMatch(/^reknock_inbound_refused_total 6$/m);
  expect(await scrape(gateway)).toMatch(/^reknock_refusing_sources 1$/m);
  const portal = await openPortal(gateway, "acme");
  expect((await portal.get("/v1/status")).sources.refusing).toBe(0);

  gateway.clock.advance("1h");
  await stateAfter(WRONG);
  expect((await pager.heard(source, 2))[1].data.count).toBe(5);
  expect(await stateAfter(RIGHT)).toBe("healthy");
});

test("a source that feeds no destination is shown, and alerted once an event comes", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const source = await gateway.post("/v1/sources", { id: "crm", name: "CRM", provider: "none" });
  const picky = await gateway.post("/v1/sources", { id: "crm2", name: "Two", provider: "none" });
  await addLane(gateway, [200], { sources: [picky.id], eventTypes: ["other"] });
  expect(source.health.state).toBe("unrouted");

  for (const { id, url } of [picky, source, source]) {
    await post(url, "{}");
    await gateway.get(`/v1/sources/${id}`);
  }
  expect(await pager.heard(source, 1)).toMatchObject([{ type: "source.unrouted" }]);
  expect((await gateway.get("/v1/events?source=system")).data).toHaveLength(1);
  expect((await gateway.get("/v1/status")).sources).toEqual({ refusing: 0, unrouted: 1 });

  await addLane(gateway, [200], { sources: [source.id] });
  expect((await gateway.get("/v1/sources?troubled=true")).data).toEqual([]);
});

test("outbox rows that are set aside are counted until they go, and alerted once a minute", async () => {
  const gateway = await startGateway();
  const pager = await addPager(gateway);
  const query = await connectTo(gateway.database);
  const outbox = async () => (await gateway.get("/v1/status")).outbox;
  const insertBadRow = () => insertInOutbox(query, { type: "not a type" });

  await insertBadRow();
  await pager.receiver.received(1);
  await insertBadRow();
  await insertBadRow();
  await eventually(async () => (await outbox()).setAside === 3);
  expect((await outbox()).lastProblem).toMatch(/^type /);
  expect(await scrape(gateway)).toMatch(/^reknock_outbox_set_aside 3$/m);

  gateway.clock.advance("1m");
  await pager.receiver.received(2);
  expect(pager.all()).toMatchObject([
    { type: "outbox.set-aside", summary: expect.stringMatching(/^Outbox row 1 was set aside/) },
    { type: "outbox.set-aside", data: { count: 2, lastId: 3 } },
  ]);

  await query("delete from reknock.outbox");
  expect(await outbox()).toEqual({ setAside: 0, lastProblem: null });
});
