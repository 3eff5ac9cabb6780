import { expect, test } from "vitest";
import { effectiveSettings } from "../../src/model/effective-settings.ts";
import { PRESET_NAMES } from "../../src/model/presets.ts";
import { startGateway } from "../support/gateway.js";

const url = "http://127.0.0.1:9/hooks";
const PATH = "/v1/destinations/billing";

const inForce = (retry) => effectiveSettings({ retry }).retry;
const edited = (answer, retry) => ({ ...answer, retry: { ...answer.retry, ...retry } });

async function start() {
  const gateway = await startGateway({ role: "api" });
  const send = async (method, body, path = PATH) =>
    (await gateway.request(method, path, body)).body;
  return { send, reset: (retry) => send("PUT", { url, retry }) };
}

test.each(["PUT", "PATCH"])(
  "a preset that is changed in an answer is in force after %s",
  async (method) => {
    const { send, reset } = await start();

    for (const from of [null, ...PRESET_NAMES]) {
      for (const preset of [null, ...PRESET_NAMES]) {
        const request = edited(await reset({ preset: from }), { preset });

        expect((await send(method, request)).retry).toEqual(inForce({ preset }));
        // A request is repeated when its answer is lost.
        expect((await send(method, request)).retry).toEqual(inForce({ preset }));
      }
    }
  },
);

test("a field that is changed together with the preset overrides it", async () => {
  const { send, reset } = await start();
  const change = { preset: "patient", maxAttempts: 7 };

  const { retry } = await send("PUT", edited(await reset({ preset: "fast", base: "3s" }), change));

  expect(retry).toEqual(inForce(change));
});

test("a copy takes the preset that was changed in the original's answer", async () => {
  const { send, reset } = await start();
  const request = edited(await reset({ preset: "fast" }), { preset: "patient" });

  const copies = [
    await send("POST", request, "/v1/destinations"),
    await send("PUT", request, "/v1/destinations/copy"),
  ];

  for (const { retry } of copies) expect(retry).toEqual(inForce({ preset: "patient" }));
});

test("an older answer is restored as it was", async () => {
  const { send, reset } = await start();
  const saved = await reset({ maxAttempts: 8 });
  await reset({ preset: "fast" });

  expect((await send("PUT", saved)).retry).toEqual(saved.retry);
});

test("fields that the sender wrote out are kept when the preset changes", async () => {
  const { send, reset } = await start();
  const own = { base: "2s", factor: 3, cap: "1m", jitter: "none", jitterRatio: 0, maxAttempts: 80 };
  await reset(own);

  expect((await reset({ ...own, preset: "patient" })).retry).toMatchObject(own);
  expect((await send("PATCH", { retry: { preset: null } })).retry).toEqual(inForce(own));
});
