import { expect, test } from "vitest";
import { preview, toPatch } from "../../../web/policy/edits.ts";
import { startGateway } from "../../support/gateway.js";
import { startReceiver } from "../../support/receiver.js";

test.for([
  [{}, { "retry.cap": "5m", timeout: "3s" }, true],
  [{ retry: { base: "9s" } }, { "retry.preset": "patient" }, true],
  [{ retry: { base: "9s" } }, { "retry.preset": "fast", "retry.base": "9s" }, true],
  [{ retry: { preset: "fast", cap: "5s" } }, { "retry.cap": "" }, true],
  [{ retry: { preset: "fast" } }, { "retry.preset": "" }, true],
  [{ retry: { schedule: ["1s"] } }, { "retry.schedule": "1s, 2s, 3s" }, true],
  [{ retry: { schedule: ["1s"] } }, { "retry.schedule": "" }, true],
  [{}, { "limits.perSecond": "2.5", "breaker.probes": "3" }, false],
  [{ breaker: false }, {}, true],
])("the preview of %j with %j is what saving gives", async ([own, texts, hasBreaker]) => {
  const gateway = await startGateway();
  const saved = await gateway.addDestination(await startReceiver(), own);
  const edits = { texts, hasBreaker };

  const stored = await gateway.patch(`/v1/destinations/${saved.id}`, toPatch(saved, edits));

  const { timeout, retry, breaker, limits } = stored;
  expect(preview(saved, edits).settings).toEqual({ timeout, retry, breaker, limits });
});
