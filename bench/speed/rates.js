import { newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { writeHistory } from "../support/history.js";
import { formatCount } from "../support/report.js";
import { sendBacklog } from "../support/traffic.js";
import { startReknock } from "./contenders.js";
import { steadyRate } from "./race.js";
import { ORDERS, startCountingReceiver } from "./workload.js";

const DESTINATION_COUNT = 1000;
const BACKLOG = 40_000;
const HISTORY_DELIVERIES = 1_000_000;

/** An strace command that delays every fsync by 5 ms, and intercepts no other system call. */
const SLOW_DISK = [
  ...["strace", "-D", "-f", "-qq", "--seccomp-bpf", "-o", "/dev/null"],
  ...["-e", "trace=fsync,fdatasync", "-e", "inject=fsync,fdatasync:delay_exit=5000"],
];

const perSecond = (rate) => `${formatCount(rate)}/s`;

function rateWith(scope, engine, options, delayMs = 0) {
  return scope.within(300_000, async (childScope) => {
    const receiver = await startCountingReceiver(childScope, delayMs);
    return steadyRate(
      await startReknock(childScope, await newDatabase(childScope, engine), receiver, options),
    );
  });
}

export async function manyDestinations(scope, engine) {
  const one = await rateWith(scope, engine, {});
  const compared = (rate) => `${perSecond(rate)} (${(rate / one).toFixed(2)})`;

  const database = await newDatabase(scope, engine);
  const receiver = await startCountingReceiver(scope);
  const fresh = await startReknock(scope, database, receiver, { tenants: DESTINATION_COUNT });
  const many = await steadyRate(fresh);

  const { data: destinations } = await fresh.get(`/v1/destinations?limit=${DESTINATION_COUNT}`);
  await fresh.program.stop("SIGTERM");
  await writeHistory(database, HISTORY_DELIVERIES, (index) => ({
    destination: destinations[index % DESTINATION_COUNT],
  }));
  const withHistory = {
    ...(await startGateway(scope, database)),
    receiver,
    tenants: DESTINATION_COUNT,
  };

  return {
    "One destination": perSecond(one),
    "1,000 destinations": compared(many),
    "The same with 1M deliveries of history": compared(await steadyRate(withHistory)),
  };
}

/** Sending alone: the time from resuming a paused destination until its backlog has arrived. */
export async function backlogRate(scope, engine) {
  const receiver = await startCountingReceiver(scope);
  const gateway = await startGateway(scope, await newDatabase(scope, engine));
  const { id } = await gateway.addDestination(receiver);
  await gateway.post(`/v1/destinations/${id}/pause`);
  await sendBacklog(gateway, BACKLOG, (index) => ({ body: String(ORDERS[index % ORDERS.length]) }));

  const startedAt = performance.now();
  await Promise.all([receiver.reached(BACKLOG), gateway.post(`/v1/destinations/${id}/resume`)]);
  const rate = (BACKLOG * 1000) / (performance.now() - startedAt);
  return { "Draining one destination's backlog": perSecond(rate) };
}

export async function slowReceivers(scope, engine) {
  const rate = await rateWith(scope, engine, { tenants: DESTINATION_COUNT }, 200);
  return { "1,000 receivers that take 200 ms": perSecond(rate) };
}

export async function slowDisk(scope, engine) {
  if (engine !== "sqlite") return {};
  return {
    "5 ms for each fsync": perSecond(await rateWith(scope, engine, { wrapper: SLOW_DISK })),
  };
}
