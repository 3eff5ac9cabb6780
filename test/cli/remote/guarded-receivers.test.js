import { verify } from "@octokit/webhooks-methods";
import { expect, test } from "vitest";
import { makeCertificate } from "../../support/certificate.js";
import { startReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json } = gateway;

test("flags set signing, OAuth2 and TLS, and no secret is shown", async () => {
  const [server, client] = [makeCertificate(), makeCertificate()];
  const receiver = await startReceiver([200], { ...server, ca: client.cert, requestCert: true });
  const tokens = await startReceiver([{ status: 200, body: '{"access_token":"the-token"}' }]);
  const flags = [
    "--tenant guarded --channel project-1 --signing github --signing-secret -",
    `--token-url ${tokens.url} --client-id me --client-secret client-s3cret`,
    `--tls-ca ${server.file} --tls-cert ${client.file} --tls-key ${client.keyFile}`,
  ];
  const { id } = await json(`destinations create ${receiver.url} ${flags.join(" ")}`, {
    input: "signing-s3cret\n",
  });

  await json("send {} --type a.b --tenant guarded --channel project-1");

  const [{ text, headers }] = await receiver.received();
  expect(await verify("signing-s3cret", text, headers["x-hub-signature-256"])).toBe(true);
  expect(headers.authorization).toBe("Bearer the-token");
  const { stdout } = await reknock(`destinations show ${id}`);
  expect(stdout).toMatch(/github/);
  expect(stdout).toMatch(/expires/i);
  expect(stdout).not.toMatch(/s3cret|PRIVATE KEY/);
});

test("a preview says where an expression is wrong, and which field was missing", async () => {
  const preview = (filter) => reknock(["destinations", "preview", "{}", "--filter", filter]);

  const [broken, missing] = await Promise.all([preview("body.a >"), preview("body.amount > 1")]);

  expect(broken).toMatchObject({ code: 6, stderr: expect.stringMatching(/line 1, column 9/) });
  expect(missing).toMatchObject({ code: 0, stderr: expect.stringMatching(/no field "amount"/) });
});
