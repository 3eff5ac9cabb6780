import { expect, test } from "vitest";
import { svixOf } from "../../gateway/svix/sdk.js";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";
import { importing, startFront } from "../../support/svix-import.js";
import { sharedGateway } from "./shared-gateway.js";

const target = sharedGateway();

test("a dry run changes nothing, what is not copied is listed, and a later run updates", async () => {
  const source = await startGateway({ role: "api", allowNetwork: ["127.0.0.0/8"] });
  const svix = svixOf(source);
  await svix.application.create({ name: "Acme", uid: "acme", rateLimit: 5 });
  await svix.application.create({ name: "Theirs", uid: "taken" });
  await svixOf(target).application.create({ name: "Ours", uid: "taken" });
  const url = "http://127.0.0.1/hooks";
  const { id } = await svix.endpoint.create("acme", { url, headers: { Authorization: "s3cret" } });
  await svix.endpoint.create("acme", { url: "http://127.0.0.2/hooks" });
  const troubles = [429, 429, 429, 429, 502];
  const from = await startFront(source, (path) => {
    if (troubles.length > 0) return { status: troubles.shift(), headers: { "retry-after": "0" } };
    return path.endsWith(`${id}/transformation`) ? { status: 200, body: '{"enabled":true}' } : null;
  });

  const dry = await target.reknock(...importing(from, { flags: ["--dry-run"] }));
  expect(dry.stdout).toMatch(/applications +1 +0 +0 +1\n.*Nothing was changed/s);
  expect((await target.request("GET", "/v1/tenants/acme")).status).toBe(404);

  const first = await target.reknock(...importing(` ${from}/api/v1/ `));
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

test("a missing or refused token, and a URL that is down or not Svix's, each get one line", async () => {
  const page = await startReceiver([{ status: 200, body: "<html>whsec_" }]);
  const down = await startReceiver([{ status: 503, headers: { "retry-after": "0" } }]);

  for (const [from, options, code, cause] of [
    [target.url, { token: "" }, 4, "SVIX_AUTH_TOKEN is not set"],
    [target.url, { token: "mistyped" }, 4, "refused SVIX_AUTH_TOKEN (401)"],
    [page.url, {}, 3, "answered 200, and not as Svix's API does"],
    [down.url, {}, 3, "it answered 503"],
    ["127.0.0.1", {}, 1, "--from must be like"],
  ]) {
    const result = await target.reknock(...importing(from, options));
    expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^error: .*\n$/) });
    expect(result.stderr).toContain(cause);
  }
});
