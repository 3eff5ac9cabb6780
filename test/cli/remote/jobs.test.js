import { request as httpRequest } from "node:http";
import { expect, test } from "vitest";
import { createClient } from "../../../src/client/index.ts";
import { KEY } from "../../support/client.js";
import { HANG, startReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json, start, withDeadLetters } = gateway;

/** A proxy that passes every request on, and drops the answers for which `shouldLose` is true. */
async function startLossyProxy(shouldLose) {
  const { url } = await startReceiver(({ path, headers, body, response }) => {
    const { method } = response.req;
    const passed = httpRequest(gateway.url + path, { method, headers }, (answer) => {
      if (!shouldLose(`${method} ${path}`)) {
        return answer.pipe(response.writeHead(answer.statusCode, answer.headers));
      }
      answer.resume();
      response.destroy();
    });
    passed.end(body);
    return HANG;
  });
  return new URL(url).origin;
}

/** Loses the first answer of a route, and every second one after it. */
function everyOther(prefix) {
  let count = 0;
  return (route) => route.startsWith(prefix) && count++ % 2 === 0;
}

const PURGE = ["purge --include-undelivered", "Erased 3 events (3B) and 3 deliveries.\n"];
const DISCARD = ["dead-letters discard", "Discarded 3 dead letters.\n"];

test.each([
  ["POST /v1/jobs", ...PURGE],
  ["GET /v1/jobs/", ...PURGE],
  ["POST /v1/jobs", ...DISCARD],
])("after lost answers to %s, %s gives the whole count", async (route, command, summary) => {
  const { tenant } = await withDeadLetters(3);
  const url = await startLossyProxy(everyOther(route));

  const result = await reknock(`${command} --tenant ${tenant} --yes --url ${url}`);

  expect(result).toMatchObject({ code: 0, stdout: summary });
  expect(await gateway.deliveries({ tenant, status: "dead" })).toEqual([]);
});

test("an interrupted command leaves its job running, and says how to follow it", async () => {
  const { tenant } = await withDeadLetters(3);
  const url = await startLossyProxy((route) => route.startsWith("GET /v1/jobs/"));
  const program = start(`dead-letters discard --tenant ${tenant} --yes --url ${url}`);
  await program.printed(/Trying again/);

  expect(await program.stop("SIGINT")).toBe(130);

  const [, follow, id] = /`reknock (jobs follow (job_\w+))`/.exec(program.stderr);
  expect(await json(follow)).toMatchObject({ status: "done", result: { total: 3 } });
  expect((await reknock("jobs list")).stdout).toMatch(new RegExp(`${id}.*done.*Discarded 3`));
  expect((await reknock(`jobs cancel ${id}`)).stderr).toContain("is already done");
});

test("the client's purge and cancelMany survive lost connections", async () => {
  const { tenant } = await withDeadLetters(3);
  const client = createClient({ url: await startLossyProxy(everyOther("")), apiKey: KEY });

  expect(await client.deliveries.cancelMany({ filter: { tenant } })).toEqual({ total: 3 });
  expect(await client.events.purge({ filter: { tenant } })).toMatchObject({ events: 3, kept: 0 });
});

test("the client reports progress, and throws if the job is cancelled", async () => {
  const job = (status, total) => ({
    status: 200,
    body: JSON.stringify({ id: "job_1", status, result: { total }, error: null }),
  });
  const { url } = await startReceiver([
    job("running", 0),
    job("running", 200),
    job("cancelled", 400),
  ]);
  const totals = [];

  const cancelling = createClient({ url, apiKey: KEY }).deliveries.cancelMany(
    { filter: {} },
    { onProgress: ({ result }) => totals.push(result.total) },
  );

  await expect(cancelling).rejects.toThrow("Job job_1 was cancelled");
  expect(totals).toEqual([200]);
});

test("the client purges and cancels on a gateway that has no jobs", async () => {
  const { url } = await startReceiver(({ path }) =>
    path.endsWith("/jobs")
      ? { status: 404, body: JSON.stringify({ code: "not_found", detail: "No such route." }) }
      : { status: 200, body: JSON.stringify({ path }) },
  );
  const { events, deliveries } = createClient({ url: new URL(url).origin, apiKey: KEY });

  expect(await events.purge({ filter: { tenant: "a" } })).toEqual({ path: "/v1/events/purge" });
  expect(await deliveries.cancelMany({ filter: {} })).toEqual({ path: "/v1/deliveries/cancel" });
});
