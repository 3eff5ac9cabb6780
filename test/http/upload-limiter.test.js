import { EventEmitter } from "node:events";
import { PassThrough } from "node:stream";
import { setImmediate as nextTick } from "node:timers/promises";
import { expect, test } from "vitest";
import { UploadLimiter } from "../../src/http/upload-limiter.ts";

const MEGABYTE = 1024 * 1024;
const CHUNK = Buffer.alloc(64 * 1024);

test("forty bodies of 20 MB that arrive at once all finish, and hold the memory of about two", async () => {
  const uploads = new UploadLimiter();
  let held = 0;
  let mostHeld = 0;

  async function upload() {
    const request = Object.assign(new PassThrough(), {
      headers: { "transfer-encoding": "chunked" },
    });
    const response = new EventEmitter();
    uploads.track(request, response, () => "one tenant");
    request.on("data", ({ length }) => {
      held += length;
      mostHeld = Math.max(mostHeld, held);
    });

    for (let sent = 0; sent < 20 * MEGABYTE; sent += CHUNK.length) {
      request.write(CHUNK);
      await nextTick();
    }
    await new Promise((resolve) => request.end().on("end", resolve));
    held -= 20 * MEGABYTE;
    response.emit("close");
  }
  await Promise.all(Array.from({ length: 40 }, upload));

  expect(held).toBe(0);
  expect(mostHeld).toBeLessThan(45 * MEGABYTE);
});

test("a tenant within its share is read while another's uploads are paused", async () => {
  const uploads = new UploadLimiter();

  async function isPausedAfter(tenant, bytes) {
    const request = Object.assign(new PassThrough(), { headers: { "content-length": bytes + 1 } });
    uploads.track(request, new EventEmitter(), () => tenant);
    request.write(Buffer.alloc(bytes));
    await nextTick();
    return request.isPaused();
  }

  expect(await isPausedAfter("flood", 20 * MEGABYTE)).toBe(false);
  expect(await isPausedAfter("flood", MEGABYTE)).toBe(true);
  expect(await isPausedAfter("other", 7 * MEGABYTE)).toBe(false);
  expect(await isPausedAfter("other", 2 * MEGABYTE)).toBe(true);
});
