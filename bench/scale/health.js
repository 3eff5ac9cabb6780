import Sqlite from "better-sqlite3";
import { Command, Option } from "commander";
import pg from "pg";
import { startCountingReceiver } from "../speed/workload.js";
import { atMost, formatMs, printChecks } from "../support/checks.js";
import { ENGINES, newDatabase } from "../support/database.js";
import { startGateway } from "../support/gateway.js";
import { formatCount } from "../support/report.js";
import { runBenchmark } from "../support/scope.js";
import { timePaths } from "./api-timings.js";

const LIMIT_MS = 250;

const { engine, size } = new Command("node bench/scale/health.js")
  .description("Times the reads of health with 10,000 destinations and a backlog of a million.")
  .addOption(new Option("--engine <name>", "the database").choices(ENGINES).default("sqlite"))
  .option("--size <share>", "shrink both, for a trial run", Number, 1)
  .parse()
  .opts();

const [destinations, backlog] = [Math.round(10_000 * size), Math.round(1_000_000 * size)];

/** Copies the one destination and its one queue row. The whole backlog is that destination's. */
const MULTIPLY = [
  `${numbersUpTo(destinations - 1)}
   insert into reknock.destination_lanes (status, status_since, state, breaker, blocked_until, health)
   select status, status_since, state, breaker, blocked_until, health
   from numbers, reknock.destination_lanes where id = 1`,
  `insert into reknock.destinations
     (id, lane_id, tenant, config, target, api_only, search_text, version, created_at, updated_at)
   select 'copy-' || lanes.id, lanes.id, tenant, config, target, api_only, search_text, version,
     created_at, updated_at
   from reknock.destination_lanes as lanes, reknock.destinations where lane_id = 1 and lanes.id > 1`,
  `${numbersUpTo(backlog - 1)}
   insert into reknock.delivery_queue (delivery_id, lane_id, event_id, size, stage, due_at,
     run_started_at, attempts, attempts_before_run, not_before, cancelled)
   select delivery_id || n, lane_id, event_id, size, stage, due_at, run_started_at, 0, 0, 0, 0
   from numbers, (select * from reknock.delivery_queue limit 1) as first`,
];

await runBenchmark(10 * 60_000, async (scope) => {
  const database = await newDatabase(scope, engine);
  const gateway = await startGateway(scope, database, ["--role", "api"]);
  const { id } = await gateway.addDestination(await startCountingReceiver(scope));
  await gateway.send();
  await execute(database, MULTIPLY);

  const timings = await timePaths(gateway, [
    "/v1/status",
    "/v1/destinations?limit=50",
    "/v1/destinations?troubled=true",
    "/v1/destinations?health=failing",
    `/v1/destinations/${id}`,
    `/v1/destinations/${id}/lane`,
  ]);
  printChecks(
    `Engine: ${engine}. ${formatCount(destinations)} destinations, ${formatCount(backlog)} waiting.`,
    timings.map(({ path, ms }) => atMost(path, LIMIT_MS, ms, formatMs)),
  );
});

function numbersUpTo(last) {
  return `with recursive numbers (n) as (select 1 union all select n + 1 from numbers where n < ${last})`;
}

async function execute(database, statements) {
  if (engine === "sqlite") {
    const connection = new Sqlite(":memory:");
    connection.prepare("attach ? as reknock").run(database);
    connection.exec(statements.join(";")).close();
    return;
  }
  const client = new pg.Client(database);
  await client.connect();
  for (const statement of [...statements, "vacuum analyze"]) await client.query(statement);
  await client.end();
}
