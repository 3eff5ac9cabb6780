import { createHmac } from "node:crypto";
import { expect, test } from "vitest";
import { clientOf } from "../../support/client.js";
import { SLOW } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json, newTenant } = gateway;

test("a destination is created, changed, tested and deleted", async () => {
  const receiver = await startReceiver([200]);
  const { id } = await json(
    `destinations create ${receiver.url} --type a.*,b --header X-Token:t:1 --preset fast`,
  );

  const settings = '--settings {"retry":{"base":"2s"}} --max-attempts 3';
  expect(await json(`destinations update ${id} --to ${receiver.url}/v2 ${settings}`)).toMatchObject(
    {
      eventTypes: ["a.*", "b"],
      retry: { preset: "fast", base: "2s", maxAttempts: 3 },
    },
  );
  expect(await json(`destinations test ${id}`)).toMatchObject({ status: "succeeded" });
  expect(receiver.arrivals).toMatchObject([{ path: "/hooks/v2", headers: { "x-token": "t:1" } }]);

  await json(`destinations delete ${id} --yes`);
  expect((await gateway.request("GET", `/v1/destinations/${id}`)).status).toBe(404);
});

test("a paused destination says so when shown, and fails its test", async () => {
  const { id } = await newTenant();

  await json(`destinations pause ${id}`);

  expect((await reknock(`destinations show ${id}`)).stdout).toMatch(/State +paused/);
  expect(await reknock(`destinations test ${id}`)).toMatchObject({ code: 6 });
  expect(await json(`destinations resume ${id}`)).toMatchObject({ status: "active" });
});

test("a destination's secret is printed alone, and its policy as a page", async () => {
  const { id } = await newTenant();

  const { secret } = await json(`destinations rotate-secret ${id} --overlap 1h`);

  expect((await reknock(`destinations secret ${id}`)).stdout).toBe(`${secret}\n`);
  expect((await reknock(`destinations policy ${id}`)).stdout).toMatch(/^#.+\n\n/);
});

test("a source takes its secret, and the next, from standard input", async () => {
  const { id, url } = await json("sources create --name n --provider hmac --secret -", {
    input: "first\r\n",
  });
  const post = async (secret) => {
    const signature = createHmac("sha256", secret).update("{}").digest("hex");
    const headers = { "x-signature": signature };
    return (await fetch(url, { method: "POST", body: "{}", headers })).status;
  };
  expect(await post("first")).toBe(200);

  await json(`sources rotate-secret ${id} --overlap 0s`, { input: "second\n" });
  expect([await post("first"), await post("second")]).toEqual([401, 200]);

  const settings = await json(`sources update ${id} --id-path data.id --per-second 0.5`);
  expect(settings).toMatchObject({ idPath: "data.id", limits: { perSecond: 0.5 } });
  const cleared = await json(
    `sources update ${id} --name renamed --id-path none --per-second none`,
  );
  expect(cleared).toMatchObject({ idPath: null, limits: { perSecond: null } });
  expect((await reknock("sources list")).stdout).toMatch(new RegExp(`${id} +renamed +hmac`));
  expect(await json(`sources delete ${id} --yes`)).toEqual({ id, deleted: true });
});

test("tail prints each step of a delivery that is retried, cancelled and replayed", async () => {
  const { tenant } = await newTenant([500, 502, 200], { retry: SLOW });
  const tail = gateway.start(`tail --tenant ${tenant}`);
  await tail.printed(/Waiting/);

  await gateway.send("{}", { tenant });
  const [id] = await tail.printed(/dlv_\w+/);
  await json(`deliveries retry ${id}`);
  await tail.printed(/502 {2}attempt 2/);
  await json(`deliveries cancel ${id}`);
  await tail.printed(/cancelled/);
  await json(`deliveries replay ${id}`);
  await tail.printed(/succeeded/);

  // A poll may also see the replayed delivery while it is pending.
  const steps = tail.stdout.match(/\w+ +\d{3}(?= )/g).map((step) => step.replace(/ +/, " "));
  expect(steps.slice(0, 3)).toEqual(["pending 500", "pending 502", "cancelled 502"]);
  expect(steps.at(-1)).toBe("succeeded 200");
});

test("status counts the dead letters, and names a destination in trouble", async () => {
  const { id } = await gateway.withDeadLetters(1, [410]);

  const { stdout } = await reknock("status");

  expect(stdout).toMatch(/Dead letters .*1 gone/);
  expect(stdout).toMatch(new RegExp(`${id} .* disabled`));
});

test("status says why a destination is failing, and --also-retry takes 4xx", async () => {
  const { id } = await gateway.withDeadLetters(3, [404]);

  const { stdout } = await reknock("status");
  const updated = await json(`destinations update ${id} --also-retry 4xx`);

  expect(stdout).toMatch(new RegExp(`${id} .* failing .* answered 404 Not Found`));
  expect(updated.retry.alsoRetry).toEqual(["4xx"]);
});

test("a portal link opens its tenant until it is revoked", async () => {
  const { id, token } = await json("portal-link --tenant acme --expires-in 5m");
  const portal = clientOf(gateway.url, token);
  expect(await portal.get("/v1/caller")).toMatchObject({ tenant: "acme" });

  await json(`portal-link revoke ${id}`);

  expect((await portal.request("GET", "/v1/caller")).status).toBe(401);
});
