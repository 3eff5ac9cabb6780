import { createPrivateKey } from "node:crypto";
import { expect, test } from "vitest";
import { expiredCopyOf, makeCertificate } from "../support/certificate.js";
import { SLOW, startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

const asText = ({ cert, key }) => ({ cert: String(cert), key: String(key) });

test("a private authority and a client certificate work, and no other destination borrows them", async () => {
  const gateway = await startGateway();
  const authority = makeCertificate();
  const ca = String(authority.cert);
  const guarded = {
    ...makeCertificate(authority),
    ca,
    requestCert: true,
    rejectUnauthorized: true,
  };
  const receiver = await startReceiver(
    ({ path }) => ({ status: 200, body: path === "/token" ? '{"access_token":"a"}' : "" }),
    guarded,
  );
  const identity = asText(makeCertificate(authority));

  async function outcomeWith(tenant, tls, fields) {
    await gateway.addDestination(receiver, { tenant, tls, retry: SLOW, ...fields });
    const { attempts } = await gateway.attempted(await gateway.send("{}", { tenant }));
    const [{ statusCode, error }] = attempts;
    return statusCode ?? `${error.kind}: ${error.message}`;
  }
  const auth = {
    type: "oauth2",
    tokenUrl: new URL("/token", receiver.url).href,
    clientId: "a",
    clientSecret: "b",
  };

  expect(await outcomeWith("both", { ca, ...identity })).toBe(200);
  expect(await outcomeWith("no certificate", { ca })).toMatch(
    /^(tls: The server wants a client certificate \([\w ]+\)\.$|reset)/,
  );
  expect(await outcomeWith("no authority", identity)).toMatch(/^tls/);
  expect(await outcomeWith("neither", null)).toMatch(/^tls/);
  expect(await outcomeWith("a stranger", { ca, ...asText(makeCertificate()) })).toMatch(
    /^(tls|reset)/,
  );
  expect(await outcomeWith("and a token", { ca, ...identity }, { auth })).toBe(200);
  expect(receiver.arrivals.map(({ path }) => path)).toEqual(["/hooks", "/token", "/hooks"]);
});

test("PEM is read as people paste it, shows its expiry, and keeps its key secret", async () => {
  const gateway = await startGateway({ role: "api" });
  const { cert, key } = asText(makeCertificate());
  const url = "https://receiver.invalid/";
  const clean = await gateway.post("/v1/destinations", { url, tls: { ca: cert, cert, key } });
  expect(clean.tls).toMatchObject({ ca: cert, cert, key: "********" });
  expect(Date.parse(clean.tls.certExpiresAt) - Date.now()).toBeGreaterThan(23 * 3600_000);

  for (const lineBreak of ["\r\n", "\\n", " ", "\n    "]) {
    const both = `\uFEFFBag Attributes\n${key}${cert}`.replaceAll("\n", lineBreak);
    const pasted = await gateway.post("/v1/destinations", {
      url,
      tls: { ca: both, cert: both, key: both },
    });
    expect(pasted.tls).toEqual(clean.tls);
  }

  const path = `/v1/destinations/${clean.id}`;
  expect((await gateway.put(path, await gateway.get(path))).tls).toEqual(clean.tls);
  expect(JSON.stringify(await gateway.get("/v1/audit-log"))).not.toContain("PRIVATE KEY");
  const portal = await openPortal(gateway, "default");
  const moved = await portal.request("PATCH", path, { url: "https://own.invalid/" });
  expect(moved.body.detail).toMatch(/^url .* private key is not carried over/);
});

test("a certificate or key that cannot work is refused when it is saved", async () => {
  const gateway = await startGateway({ role: "api" });
  const certificate = makeCertificate();
  const { cert, key } = asText(certificate);
  const expired = asText(expiredCopyOf(certificate));
  const locked = createPrivateKey(key).export({
    type: "pkcs8",
    format: "pem",
    cipher: "aes-128-cbc",
    passphrase: "a",
  });

  for (const [tls, cause, url = "https://receiver.invalid/"] of [
    [{ cert, key: String(makeCertificate().key) }, /^tls.key does not belong/],
    [expired, /^tls.cert expired at 20/],
    [{ ca: expired.cert }, /^tls.ca expired/],
    [{ cert }, /^tls.key is required/],
    [{ cert: key, key: cert }, /^tls.cert must be PEM/],
    [{ ca: "/etc/ssl/ca.pem" }, /^tls.ca must be PEM/],
    [{ ca: cert.replace(/\n.{64}/, "") }, /damaged/],
    [{ cert, key: locked }, /passphrase/],
    [{ rejectUnauthorized: false }, /Unknown field/],
    [{ ca: cert }, /must start with https/, "http://receiver.invalid/"],
  ]) {
    const { status, body } = await gateway.request("POST", "/v1/destinations", { url, tls });
    expect([status, body.detail]).toEqual([400, expect.stringMatching(cause)]);
  }
});
