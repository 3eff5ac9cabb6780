import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { Webhook } from "svix";
import { expect, onTestFinished, test } from "vitest";
import { sharedGateway } from "../../cli/remote/shared-gateway.js";
import { KEY } from "../../support/client.js";
import { startGateway } from "../../support/gateway.js";
import { withKey } from "../../support/portal.js";
import { HANG, startReceiver } from "../../support/receiver.js";
import { svixOf } from "./sdk.js";

const target = sharedGateway();

const APPLICATIONS = 1000;
const WITH_ENDPOINT_EVERY = 50;

function importing(from, { token = KEY, flags = [], env } = {}) {
  const line = ["import", "svix", "--from", from, ...flags];
  return [line, { env: { SVIX_AUTH_TOKEN: token, ...env } }];
}

/** Stands before a gateway. `intercept` may give a request's answer, or `HANG`, in its place. */
async function startFront(gateway, intercept) {
  const server = createServer((request, response) => {
    const answer = intercept(request.url);
    if (answer === HANG) return;
    if (answer) return void response.writeHead(answer.status, answer.headers).end(answer.body);

    const options = { headers: request.headers };
    httpRequest(gateway.url + request.url, options, (upstream) =>
      upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers)),
    ).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}

async function listAll(gateway, path) {
  return (await gateway.get(`${path}?limit=1000`)).data;
}

test("1,000 applications arrive once each, through paging, 429s and an interruption", async () => {
  const source = await startGateway({ role: "api" });
  const svix = svixOf(source);
  const receiver = await startReceiver();
  function addApplication(index) {
    const alias = `app_${String(index).padStart(27, "0")}`;
    return source.runtime.createTenant(`c${index}`, { alias, displayName: `C ${index}` }, {});
  }
  for (let first = 0; first < APPLICATIONS; first += 10) {
    await Promise.all(Array.from({ length: 10 }, (_, offset) => addApplication(first + offset)));
  }
  for (let index = 0; index < APPLICATIONS; index += WITH_ENDPOINT_EVERY) {
    await svix.endpoint.create(`c${index}`, {
      url: receiver.url,
      uid: "main",
      filterTypes: ["bill.paid"],
      metadata: { index: String(index) },
      headers: { "X-Api-Key": "a-header-secret" },
      disabled: index === WITH_ENDPOINT_EVERY,
    });
  }
  await svix.eventType.create({ name: "bill.paid", description: "Paid", archived: true });
  const { key: oldSecret } = await svix.endpoint.getSecret("c950", "main");
  const { apiKey } = await withKey(source, "admin");

  const seen = { all: 0, applications: 0 };
  let hangsAfter = APPLICATIONS / 2;
  const from = await startFront(source, (url) => {
    if (++seen.all % 400 === 3) return { status: 429, headers: { "retry-after": "1" } };
    return url.includes("/endpoint?") && ++seen.applications > hangsAfter ? HANG : null;
  });

  const interrupted = target.start(...importing(from, { token: apiKey.key }));
  await interrupted.printed(/Read 1 event type, 50\d applications, \d+ endpoints/);
  expect(await interrupted.stop("SIGINT")).toBe(130);
  expect(interrupted.stderr).toContain("Run the same command again");
  const copied = (await listAll(target, "/v1/tenants")).length;
  expect(copied).toBeLessThan(APPLICATIONS);

  hangsAfter = Infinity;
  const finished = await target.reknock(...importing(from, { token: apiKey.key }));
  expect(finished.code).toBe(0);
  expect(finished.stdout).toMatch(
    new RegExp(`applications +${APPLICATIONS - copied} +0 +${copied} +0`),
  );
  const printed = [interrupted, finished].map(({ stdout, stderr }) => stdout + stderr).join("");
  for (const secret of ["whsec_", "a-header-secret", apiKey.key])
    expect(printed).not.toContain(secret);

  for (const path of ["/v1/tenants", "/v1/destinations", "/v1/event-types"]) {
    const [before, after] = await Promise.all(
      [source, target].map(async (gateway) =>
        (await listAll(gateway, path))
          .map(({ createdAt, updatedAt, health, ...rest }) => JSON.stringify(rest))
          .sort(),
      ),
    );
    expect(after).toEqual(before);
  }

  const { id: oldId } = await svix.application.get("c950");
  await svixOf(target).message.create(oldId, { eventType: "bill.paid", payload: { total: 5 } });
  const [{ body, headers }] = await receiver.received();
  expect(new Webhook(oldSecret).verify(body, headers)).toEqual({ total: 5 });
  expect(headers["x-api-key"]).toBe("a-header-secret");
}, 180_000);

test("a dry run changes nothing, what is not copied is listed, and a later run updates", async () => {
  const source = await startGateway({ role: "api", allowNetwork: ["127.0.0.0/8"] });
  const svix = svixOf(source);
  await svix.application.create({ name: "Acme", uid: "acme", rateLimit: 5 });
  await svix.application.create({ name: "Theirs", uid: "taken" });
  await svixOf(target).application.create({ name: "Ours", uid: "taken" });
  const url = "http://127.0.0.1/hooks";
  const { id } = await svix.endpoint.create("acme", { url, headers: { Authorization: "s3cret" } });
  await svix.endpoint.create("acme", { url: "http://127.0.0.2/hooks" });
  const from = await startFront(source, (path) =>
    path.endsWith(`${id}/transformation`) ? { status: 200, body: '{"enabled":true}' } : null,
  );

  const dry = await target.reknock(...importing(from, { flags: ["--dry-run"] }));
  expect(dry.stdout).toMatch(/applications +1 +0 +0 +1\n.*Nothing was changed/s);
  expect((await target.request("GET", "/v1/tenants/acme")).status).toBe(404);

  const first = await target.reknock(...importing(from));
  expect(first.code).toBe(6);
  for (const cause of [
    "rate limit",
    "header Authorization",
    "JavaScript",
    "127.0.0.2",
    "Its uid",
  ]) {
    expect(first.stdout).toContain(cause);
  }

  await target.patch(`/v1/destinations/${id}`, {
    headers: { Authorization: "by hand" },
    timeout: "3s",
  });
  await svix.endpoint.patch("acme", id, { description: "Moved", disabled: true });
  const again = await target.reknock(...importing(from, { flags: ["--json"] }));
  expect(JSON.parse(again.stdout).counts.endpoints).toMatchObject({ updated: 1, refused: 1 });
  expect(again.stdout).not.toContain("Authorization");
  expect(await target.get(`/v1/destinations/${id}`)).toMatchObject({
    description: "Moved",
    status: "disabled",
    timeout: "3s",
    headers: { Authorization: expect.any(String) },
  });
});

test("a missing or refused token, and a URL that is not Svix's, each get one line", async () => {
  const page = await startReceiver([{ status: 200, body: "<html>whsec_" }]);

  for (const [from, options, code, cause] of [
    [target.url, { token: "" }, 4, "SVIX_AUTH_TOKEN is not set"],
    [target.url, { token: "mistyped" }, 4, "refused SVIX_AUTH_TOKEN (401)"],
    [page.url, {}, 3, "answered 200, and not as Svix's API does"],
    ["127.0.0.1", {}, 1, "--from must be like"],
  ]) {
    const result = await target.reknock(...importing(from, options));
    expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(result.stderr).toContain(cause);
  }
});
