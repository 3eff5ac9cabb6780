import { expect, test } from "vitest";
import { CLIENT_SECRET, startAuthorizationServer } from "../support/authorization-server.js";
import { eventually } from "../support/client.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { addLane, startWorkers } from "../support/lanes.js";
import { openPortal } from "../support/portal.js";
import { HANG, startReceiver } from "../support/receiver.js";

const grant = (token, fields) => ({
  status: 200,
  body: JSON.stringify({ access_token: token, token_type: "Bearer", ...fields }),
});
const authAt = ({ url }) => ({
  type: "oauth2",
  tokenUrl: url,
  clientId: "a",
  clientSecret: CLIENT_SECRET,
});
const statusesOf = async (gateway) =>
  new Set((await gateway.deliveries()).map(({ status }) => status));

test("1,000 deliveries to ten destinations fetch one token, which no history or log shows", async () => {
  const [gateway, server] = [await startGateway(), await startAuthorizationServer()];
  const auth = { ...server.auth, scope: "hooks:write" };
  const receiver = await startReceiver(server.guard);
  for (let count = 0; count < 10; count += 1) await gateway.addDestination(receiver, { auth });

  const [event] = await gateway.sendMany(100);
  await receiver.received(1000);
  await gateway.drained();
  expect(await statusesOf(gateway)).toEqual(new Set(["succeeded"]));
  expect(server.requests).toHaveLength(1);
  expect(server.issued[0].scope).toBe("hooks:write");

  const { attempts } = await gateway.finished(event);
  expect(attempts[0].request.headers.authorization).toBe("********");
  const shown = [
    attempts,
    gateway.logs,
    await gateway.get("/v1/destinations"),
    await gateway.get("/v1/audit-log"),
  ];
  for (const secret of [CLIENT_SECRET, server.issued[0].jti]) {
    expect(JSON.stringify(shown)).not.toContain(secret);
  }
});

test("a token is renewed before it expires", async () => {
  const [gateway, server] = [
    await startGateway(),
    await startAuthorizationServer({ lifetimeSeconds: 1 }),
  ];
  const auth = { ...server.auth, clientId: "body", clientAuth: "body" };
  const { receiver } = await addLane(gateway, [200], { auth });

  await eventually(async () => {
    await gateway.finished(await gateway.send());
    return server.issued.length === 2;
  });
  const sent = new Set(receiver.arrivals.map(({ headers }) => headers.authorization));
  expect([...sent]).toEqual(server.issued.map(({ jti }) => `Bearer ${jti}`));
});

test("a revoked token loses nothing, though each of two workers holds one", async () => {
  const [workers, server] = [await startWorkers(2), await startAuthorizationServer()];
  const lane = await addLane(workers[0], server.guard, { auth: server.auth, retry: SLOW });
  await eventually(async () => {
    await Promise.all(workers.map(async (worker) => worker.finished(await worker.send())));
    return server.issued.length === 2;
  });

  await server.revokeAll();
  const events = (await Promise.all(workers.map((worker) => worker.sendMany(20)))).flat();
  await workers[0].drained();
  expect(await statusesOf(workers[0])).toEqual(new Set(["succeeded"]));
  expect(server.requests.length).toBeLessThanOrEqual(4);
  expect(await lane.transitions()).toEqual([]);

  const histories = await Promise.all(events.map((event) => workers[0].finished(event)));
  const refused = histories
    .flatMap(({ attempts }) => attempts)
    .find(({ statusCode }) => statusCode === 401);
  expect(refused.decision).toMatch(/token that is now dropped, so it is retried at once/);
  expect(refused.responseBody).toBe("Refused Bearer ********");
});

test("a 401 to a new token is final, and causes one token request a second at most", async () => {
  const [gateway, server] = [await startGateway(), await startAuthorizationServer()];
  await addLane(gateway, [401], { auth: server.auth });

  await gateway.sendMany(4);
  await gateway.drained();
  for (const delivery of await gateway.deliveries()) {
    expect(delivery).toMatchObject({ status: "dead", reason: "rejected" });
    expect(delivery.attemptCount).toBeGreaterThan(1);
  }
  const gaps = server.requests.slice(1).map((at, index) => at - server.requests[index]);
  expect(Math.min(...gaps)).toBeGreaterThan(950);
});

test("a token endpoint that fails in any way loses nothing, and gets no storm", async () => {
  const gateway = await startGateway();
  const refusal = { error: "invalid_client", error_description: `Not ${CLIENT_SECRET}` };
  const cases = [
    [503, /^The token endpoint answered 503\.$/],
    [HANG, /timeout of 1s/],
    [{ status: 200, body: "<html>Sign in</html>" }, /answered 200 without a bearer token in JSON/],
    [grant("two\r\nlines"), /without a bearer token/],
    [grant("a".repeat(9000)), /over 8 KB/],
    [{ status: 401, body: JSON.stringify(refusal) }, /401 \(invalid_client: Not \*{8}\)/],
    [{ status: 302, headers: { location: "/elsewhere" } }, /answered 302/],
  ];

  async function check([step, cause], index) {
    const tenant = `tenant-${index}`;
    const endpoint = await startReceiver([step, grant("good-token", { expires_in: "3600" })]);
    const policy = {
      timeout: "1s",
      retry: { base: "100ms", cap: "300ms", maxAttempts: 100 },
      breaker: false,
    };
    const { receiver } = await addLane(gateway, [200], {
      tenant,
      auth: authAt(endpoint),
      ...policy,
    });

    const events = await gateway.sendMany(3, () => ({ tenant }));
    const histories = await Promise.all(events.map((event) => gateway.finished(event)));
    expect(histories.map(({ status }) => status)).toEqual(Array(3).fill("succeeded"));
    expect(histories[0].attempts[0].error).toEqual({
      kind: "auth",
      message: expect.stringMatching(cause),
    });
    expect(histories[0].attempts[0].request).toBeNull();
    expect(endpoint.arrivals).toHaveLength(2);
    expect(receiver.arrivals[0].headers.authorization).toBe("Bearer good-token");
  }
  await Promise.all(cases.map(check));
});

test("the address guard covers the token URL, and a tenant cannot move stored credentials", async () => {
  const gateway = await startGateway({
    resolve: async () => [{ address: "127.0.0.2", family: 4 }],
  });
  const endpoint = await startReceiver([grant("token")]);
  const refusalOf = async (client, ...request) => (await client.request(...request)).body.detail;

  const lane = await addLane(gateway, [200], { auth: authAt({ url: "http://tokens.test/" }) });
  expect(await gateway.finished(await gateway.send())).toMatchObject({ reason: "blocked" });
  await gateway.patch(lane.path, { auth: { tokenUrl: endpoint.url } });

  const portal = await openPortal(gateway, "default");
  const patch = (fields) => refusalOf(portal, "PATCH", lane.path, fields);
  expect(await patch({ auth: { tokenUrl: `${endpoint.url}/2` } })).toMatch(/not a public address/);
  expect(await patch({ auth: { tokenUrl: "https://own.test/" } })).toMatch(
    /clientSecret is not carried over/,
  );
  expect(await patch({ url: "https://own.test/" })).toMatch(/^url .* client secret is not carried/);
  expect(await patch({ headers: { Authorization: "a" } })).toMatch(/auth cannot be combined/);

  await portal.patch(lane.path, { auth: { audience: "hooks" } });
  expect(await gateway.finished(await gateway.send())).toMatchObject({ status: "succeeded" });
  expect(endpoint.arrivals[0].text).toBe("grant_type=client_credentials&audience=hooks");
});
