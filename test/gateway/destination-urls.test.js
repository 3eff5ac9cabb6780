import { expect, onTestFinished, test } from "vitest";
import { openConfiguredStore } from "../../src/gateway/open-store.ts";
import { startGateway } from "../support/gateway.js";
import { openPortal } from "../support/portal.js";
import { startReceiver } from "../support/receiver.js";

/** Every name leads to this machine, so nothing can be sent out. */
const resolve = async () => [{ address: "127.0.0.1", family: 4 }];

const UNESCAPED_PASSWORDS = [
  "http://ops:2024#canary@host/",
  "http://ops:2024/canary@example.com/",
  "http://ops:2024/canary@app:3000",
  "http://ops:2024/canary@10.0.0.1/hooks",
  "http://ops:2024?canary@example.com/",
  "http://ops:2024\\canary@example.com/",
  "http://ops:#canary@example.com/",
  "http://ops:/can/ary@host",
  "http://ops:word#canary@example.com/",
  "http://ops:word/canary@example.com/",
  "http://ops:p@ss#canary@example.com/",
  "http://ops:p@ss/canary@example.com/",
  "http://jo@example.com:2024?canary@example.com/",
  "http://token#canary@example.com/",
];

const MEANT_AS_TYPED = [
  "http://ops:2024%23canary@example.com/",
  "http://ops:p@ss@example.com/",
  "http://app:3000/a@b",
  "http://app:3000/@ops/hooks",
  "http://app:3000/users/@me",
  "http://app:3000/ops@example.com",
  "http://app:3000/users/ops@example.com/hooks",
  "http://app:3000/package@1.2.3/hooks",
  "http://app:3000/hooks?ops@example.com",
  "http://app:3000?to=ops@example.com",
  "http://localhost:3000/ops@example.com/hooks",
  "http://127.0.0.1:3000/ops@example.com/hooks",
  "https://host:8443/hook?email=a@b.example",
  "https://example.com/ops@example.com/",
  "https://example.com:8443/ops@example.com/hooks",
  "https://ops:word@example.com/a@b/c",
  "https://example.com/hooks#part",
];

test("a URL with a password stays as typed when it is read, written back and used", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver();
  const rest = `127.0.0.1:${receiver.port}/hooks?shop=o'neil`;
  const shown = await gateway.addDestination({ url: `http://ops:2024%23canary@${rest}` });

  await gateway.patch(`/v1/destinations/${shown.id}`, { url: shown.url });
  await gateway.send();

  const [{ path, headers }] = await receiver.received();
  expect(shown.url).toBe(`http://ops:********@${rest}`);
  expect(path).toBe("/hooks?shop=o'neil");
  expect(headers.authorization).toBe(`Basic ${btoa("ops:2024#canary")}`);
});

test("a URL whose password is not escaped is not saved, and the password is not repeated", async () => {
  const gateway = await startGateway({ resolve });
  const path = "/v1/destinations/shop";
  await gateway.request("PUT", path, { url: "http://receiver.test/" });
  const writes = { POST: "/v1/destinations", PUT: path, PATCH: path };

  for (const url of UNESCAPED_PASSWORDS) {
    for (const [method, route] of Object.entries(writes)) {
      const { status, body } = await gateway.request(method, route, { url });

      expect([url, status, body.detail]).toEqual([url, 400, expect.stringContaining("# as %23")]);
      expect(JSON.stringify([body, gateway.logs])).not.toContain("canary");
    }
  }
});

test("a URL with an @ in its path or query is saved", async () => {
  const gateway = await startGateway({ resolve });

  for (const url of MEANT_AS_TYPED) {
    const { status } = await gateway.request("POST", "/v1/destinations", { url });

    expect([url, status]).toEqual([url, 201]);
  }
});

test("a stored URL that would be refused as a new one can be kept and sent back", async () => {
  const gateway = await startGateway({ resolve });
  const store = await openConfiguredStore(gateway.runtime.configuration, { clock: gateway.clock });
  onTestFinished(() => store.close());
  const url = "http://ops:word@app:3000/hooks#team@example.com";
  const { id } = await gateway.addDestination({ url: "http://app:3000/hooks" });
  const stored = await store.findDestination(id);
  await store.updateDestination({ ...stored, target: { ...stored.target, url } }, stored, {
    action: "destination.update",
    requestKey: null,
  });
  const path = `/v1/destinations/${id}`;

  const shown = await gateway.patch(path, { description: "Orders" });
  const answers = [
    await gateway.request("PATCH", path, { url: shown.url }),
    await gateway.request("PUT", path, shown),
    await gateway.request("POST", "/v1/destinations", { ...shown, url }),
  ];

  expect(answers.map(({ status }) => status)).toEqual([200, 200, 201]);
  expect((await store.findDestination(id)).target.url).toBe(url);
});

test("a tenant cannot reach another path of a private receiver through escaped dots", async () => {
  const gateway = await startGateway({ resolve });
  const receiver = await startReceiver();
  const origin = `http://receiver.test:${receiver.port}`;
  const { id } = await gateway.addDestination({ url: `${origin}/hooks` }, { tenant: "acme" });
  const portal = await openPortal(gateway, "acme");

  await portal.patch(`/v1/destinations/${id}`, { url: `${origin}/admin/%2e%2e/hooks` });
  const delivery = await portal.finished(await portal.post(`/v1/destinations/${id}/test`));

  expect(receiver.arrivals.map(({ path }) => path)).toEqual([]);
  expect(delivery).toMatchObject({ status: "dead", reason: "blocked" });
});
