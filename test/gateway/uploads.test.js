import { expect, onTestFinished, test, vi } from "vitest";
import { eventually, KEY } from "../support/client.js";
import { startGateway } from "../support/gateway.js";
import { addSource, beginPost, post } from "../support/sources.js";

const MEGABYTE = 1024 * 1024;

/** Announces more than it sends. Resolves once that much has left this side. */
async function stall(url, bytes, headers) {
  const upload = beginPost(url, { ...headers, "content-length": bytes + 1 });
  await new Promise((resolve) => upload.outgoing.write(Buffer.alloc(bytes), resolve));
  return upload;
}

test("an upload that stalls is refused once others wait for the memory that it holds", async () => {
  const gateway = await startGateway({ role: "api" });
  const source = await addSource(gateway, "none");
  const keyed = { authorization: `Bearer ${KEY}`, "content-type": "application/octet-stream" };

  async function outlastStall(url, headers) {
    const small = await stall(url, 100_000, headers);
    const large = await stall(url, 24 * MEGABYTE, headers);
    const waiting = await post(url, Buffer.alloc(MEGABYTE), headers);
    small.outgoing.end("!");
    return [(await large.answer).status, waiting.status, (await small.answer).status];
  }

  const [open, api] = await Promise.all([
    outlastStall(source.url),
    outlastStall(`${gateway.url}/v1/events?type=a`, keyed),
  ]);
  expect(open).toEqual([408, 200, 200]);
  expect(api).toEqual([408, 202, 202]);
  expect((await source.refusals()).lastCause).toContain("too slowly");
});

test("the public route gives up on a body that is cut short, too large, or takes 30 seconds", async () => {
  const gateway = await startGateway({ role: "api" });
  const source = await addSource(gateway, "none");
  // The deadline's timer is rung by hand. Faking every timer would stop the database driver too.
  const timers = vi.spyOn(globalThis, "setTimeout");
  onTestFinished(() => timers.mockRestore());
  const deadlines = () => timers.mock.calls.filter(([, ms]) => ms === 30_000);

  const slow = await stall(source.url, 10);
  const [expire] = await eventually(() => deadlines().find(([run]) => /tooSlow/.test(run)));
  expire();
  expect((await slow.answer).body).toMatchObject({ status: 408, code: "too_slow" });

  const huge = beginPost(source.url, { "content-length": 1024 * MEGABYTE });
  huge.outgoing.flushHeaders();
  expect((await huge.answer).status).toBe(413);

  (await stall(source.url, 10)).outgoing.destroy();
  await eventually(async () => (await source.refusals()).lastCause.includes("not arrive whole"));
  expect((await gateway.get("/v1/events")).data).toEqual([]);
});
