import { expect, test } from "vitest";
import { storedText } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { refusalOf, run } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";

const encryptionKey = "a passphrase for the tests";

/** Stores each kind of secret, some of which are replaced or deleted again, and returns them all. */
async function storeSecrets(gateway, receiver) {
  const sources = "/v1/sources";
  const signed = await gateway.post(sources, { name: "a", provider: "github", secret: "old-hush" });
  await gateway.post(`${sources}/${signed.id}/rotate-secret`, { secret: "new-hush" });
  const open = await gateway.post(sources, { name: "b", provider: "none" });

  const url = `${receiver.url.replace("//", "//user:url-password@")}/path-token`;
  const fields = { url, sources: [open.id], headers: { "x-token": "header-value" } };
  const { id, secret } = await gateway.addDestination(receiver, fields);
  const rotated = await gateway.post(`/v1/destinations/${id}/rotate-secret`);
  const deleted = await gateway.addDestination(receiver, { description: "long ".repeat(150) });
  await gateway.request("DELETE", `/v1/destinations/${deleted.id}`);

  await fetch(open.url, { method: "POST", headers: { "x-gitlab-token": "inbound-token" } });
  const texts = ["old-hush", "new-hush", "url-password", "path-token", "header-value"];
  return [...texts, "inbound-token", secret, rotated.secret, deleted.secret];
}

async function legibleOf(secrets, gateway) {
  await gateway.stop();
  const text = await storedText(gateway.database);
  return secrets.filter((secret) => text.includes(secret));
}

test("with a key, no secret is legible in the database, and the start needs that key", async () => {
  const gateway = await startGateway({ encryptionKey });
  const receiver = await startReceiver();
  const secrets = await storeSecrets(gateway, receiver);
  const { token } = await gateway.post("/v1/portal-links", { tenant: "acme" });

  expect((await receiver.received())[0].headers["x-token"]).toBe("header-value");
  expect(await legibleOf([...secrets, token], gateway)).toEqual([]);

  const database = ["--database", gateway.database];
  const serve = (env) => refusalOf(["serve", "--port", "0", ...database], { env });
  const [missing, wrong, keys] = await Promise.all([
    serve({}),
    serve({ REKNOCK_ENCRYPTION_KEY: "some other passphrase" }),
    run(["keys", "create", ...database]),
  ]);
  expect(missing).toContain("REKNOCK_ENCRYPTION_KEY is not set");
  expect(wrong).toContain("REKNOCK_ENCRYPTION_KEY is not the key");
  expect(keys).toMatchObject({ code: 0, stdout: expect.stringMatching(/^rk_/) });
});

test("a key that is set later encrypts what was stored before it", async () => {
  const plain = await startGateway({ role: "api" });
  const { database } = plain;
  const receiver = await startReceiver();
  const secrets = await storeSecrets(plain, receiver);
  expect(await legibleOf(secrets, plain)).toContain("inbound-token");

  const sealing = await startGateway({ database, encryptionKey, role: "api" });
  expect(await legibleOf(secrets, sealing)).toEqual([]);

  await startGateway({ database, encryptionKey });
  const [{ path, headers }] = await receiver.received();
  expect(path).toBe("/hooks/path-token");
  expect(headers).toMatchObject({ "x-token": "header-value", "x-gitlab-token": "inbound-token" });
});
