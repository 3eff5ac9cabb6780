import { Command, Option } from "commander";
import { startCountingReceiver } from "../speed/workload.js";
import { atMost, formatMs, printChecks, withDetail } from "../support/checks.js";
import { ENGINES } from "../support/database.js";
import { timedDestination } from "../support/delays.js";
import { residentMegabytes } from "../support/memory.js";
import { formatCount } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { percentile } from "../support/statistics.js";
import { until } from "../support/traffic.js";
import { listPaths, summaryPaths, timeFirstPages, timePaths } from "./api-timings.js";
import { DELIVERIES, startWithHistory } from "./dataset.js";
import { keySearchPaths, payloadSearch } from "./search.js";

const LIVE_MS = 10_000;

const { engine, size, onlySearch } = new Command("npm run bench:scale --")
  .description(
    "Times searches, lists, the summary and a bulk replay with a million deliveries stored.",
  )
  .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
  .option("--size <share>", "shrink the history, for a trial run", Number, 1)
  .option("--only-search", "leave out the lists, the summary and the replay")
  .parse()
  .opts();

await runBenchmark(20 * 60_000, async (scope) => {
  const receiver = await startCountingReceiver(scope);
  const { gateway, destinations } = await startWithHistory(scope, engine, receiver, size);
  const [lists, summaries] = [listPaths(destinations), summaryPaths(destinations)];

  const searches = await keySearchPaths(gateway, destinations);

  const checks = [
    checkSlowest("A search by key", 50, await timeFirstPages(gateway, searches)),
    await payloadSearch(scope, gateway, DELIVERIES * size),
  ];
  if (!onlySearch) {
    checks.push(
      checkSlowest("Any list page", 50, await timePaths(gateway, lists)),
      checkSlowest("The summary", 500, await timePaths(gateway, summaries)),
      await liveDelivery(scope, gateway, [...lists, ...summaries]),
      await replay(scope, gateway, receiver),
    );
  }
  printChecks(`Engine: ${engine}. ${formatCount(size * 1e6)} deliveries.`, checks);
});

function checkSlowest(what, limitMs, timings) {
  for (const { path, ms } of timings.slice(0, 8)) console.error(formatMs(ms), path);

  const times = timings.map(({ ms }) => ms);
  const over = times.filter((ms) => ms > limitMs).length;
  return withDetail(
    atMost(what, limitMs, times[0], formatMs),
    `slowest of ${times.length}; ${over} over; median ${formatMs(percentile(times, 0.5))}`,
  );
}

async function liveDelivery(scope, gateway, paths) {
  const live = await timedDestination(scope, gateway, "live");
  await live.measure(LIVE_MS / 2);
  const aloneMs = percentile(await live.measure(LIVE_MS), 0.99);

  let isBrowsing = true;
  const browsing = (async () => {
    for (let index = 0; isBrowsing; index += 1) await gateway.get(paths[index % paths.length]);
  })();
  const busyMs = percentile(await live.measure(LIVE_MS), 0.99);
  isBrowsing = false;
  await browsing;

  const check = atMost("Live p99 while they run without pause", 2 * aloneMs, busyMs, formatMs);
  return withDetail(check, `${formatMs(aloneMs)} alone`);
}

async function replay(scope, gateway, receiver) {
  const startedAt = performance.now();
  const { id, total } = await gateway.post("/v1/replays", { filter: {}, perSecond: 1_000_000 });
  const arriving = receiver.reached(total);

  const peakAt = async (share) => {
    await until(
      scope,
      async () => (await gateway.get(`/v1/replays/${id}`)).replayed >= share * total,
    );
    return residentMegabytes(gateway.program.child.pid);
  };
  const [early, late] = [await peakAt(0.25), await peakAt(1)];
  await arriving;

  const megabytes = (value) => `${formatCount(value)} MB`;
  const seconds = Math.round((performance.now() - startedAt) / 1000);
  return withDetail(
    atMost(
      "Peak memory of a replay, within a tenth of that at a quarter",
      1.1 * early,
      late,
      megabytes,
    ),
    `${megabytes(early)} at a quarter; ${formatCount(total)} arrived in ${seconds} s`,
  );
}
