import { setImmediate as nextTurn } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { expect, onTestFinished, test, vi } from "vitest";
import { SILENT } from "../../src/model/logger.ts";
import { PayloadLoader } from "../../src/worker/payload-loader.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

const TIME_TO_START_MS = 4000;

/** A loader on a database so slow that no payload is read in time. */
function slowLoader() {
  let now = 0;
  const clock = vi.spyOn(performance, "now").mockImplementation(() => now);
  onTestFinished(() => clock.mockRestore());

  async function readPayloadPart(eventId) {
    now += TIME_TO_START_MS + 1;
    return Buffer.from(eventId);
  }
  const loader = new PayloadLoader({ readPayloadPart }, SILENT);
  return async (id) => (await loader.load({ id, size: 1 }, now + TIME_TO_START_MS))?.toString();
}

test("a payload that takes longer to read than a lease allows is ready for the next claim", async () => {
  const load = slowLoader();
  expect(await load("a")).toBeUndefined();

  await nextTurn();
  collectGarbage();

  expect(await load("a")).toBe("a");
});

test("a payload that is in memory does not wait for another to be read", async () => {
  const load = slowLoader();
  await load("a");

  expect(await Promise.all([load("b"), load("a")])).toEqual([undefined, "a"]);
});
