import { expect, onTestFinished, test, vi } from "vitest";
import { loggerFrom } from "../../src/model/logger.ts";
import { LogLimiter } from "../../src/telemetry/log-limiter.ts";

test("each minute ends with a summary that names the ten worst destinations, and starts afresh", () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const lines = [];
  const target = loggerFrom((level, fields) => level !== "debug" && lines.push(fields));
  const logger = new LogLimiter(target).asLogger();

  for (let count = 1; count <= 40; count += 1) {
    logger.warn({ destinationId: `d${count}`, count }, "Swept");
  }
  logger.warn({}, "Another kind");
  expect(lines).toHaveLength(21);

  vi.advanceTimersByTime(60_000);
  expect(lines.at(-1)).toMatchObject({ count: 610, destinations: 20, most: { d40: 40, d31: 31 } });
  expect(Object.keys(lines.at(-1).most)).toHaveLength(10);

  logger.warn({ destinationId: "d1" }, "Swept");
  expect(lines.at(-1)).toEqual({ destinationId: "d1" });
});
