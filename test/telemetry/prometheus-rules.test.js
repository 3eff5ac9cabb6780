import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { temporaryFolder } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { hasPromtool } from "../support/programs.js";

const RULES = fileURLToPath(new URL("../../examples/prometheus-rules.yml", import.meta.url));

/** An hour of a healthy process, in promtool's notation, with one sample a minute. */
const HEALTHY = {
  up: "1x60",
  reknock_ready: "1x60",
  reknock_store_up: "1x60",
  reknock_stuck_lanes: "0x60",
  reknock_oldest_due_age_seconds: "2x60",
  reknock_given_up_total: "0+1x60",
  reknock_open_breakers: "0x60",
  reknock_failing_destinations: "0x60",
  reknock_refusing_sources: "0x60",
  reknock_inbound_refused_total: "0x60",
  reknock_unrouted_sources: "0x60",
  reknock_outbox_set_aside: "0x60",
};

/** What the first of two processes reports, and the alerts that fire at the end of the hour. */
const SCENARIOS = [
  [{}, []],
  [{ up: "1x58 0 0", reknock_ready: "1x58 0 0", reknock_open_breakers: "0x40 1x19" }, []],
  [{ up: "1x50 0x9" }, ["ReknockTargetDown"]],
  [{ reknock_store_up: "1x50 0x9", reknock_ready: "1x50 0x9" }, ["ReknockStoreDown"]],
  [{ reknock_ready: "1x50 0x9" }, ["ReknockNotReady"]],
  [{ reknock_stuck_lanes: "0x50 1x9" }, ["ReknockLanesStuck"]],
  [{ reknock_oldest_due_age_seconds: "0+60x60" }, ["ReknockFallingBehind"]],
  [{ reknock_given_up_total: "0x55 500x4" }, ["ReknockGivingUp"]],
  [{ reknock_open_breakers: "1x60" }, ["ReknockBreakerOpen"]],
  [{ reknock_failing_destinations: "0x57 1x2", reknock_inbound_refused_total: "0+1x60" }, []],
  [{ reknock_failing_destinations: "0x50 1x9" }, ["ReknockDestinationFailing"]],
  [
    { reknock_refusing_sources: "0x50 1x9", reknock_inbound_refused_total: "0x50 3x9" },
    ["ReknockSourceRefusing"],
  ],
  [{ reknock_unrouted_sources: "1x60" }, ["ReknockSourceUnrouted"]],
  [{ reknock_outbox_set_aside: "0x58 2x1" }, ["ReknockOutboxSetAside"]],
];

function seriesOf(instance, metrics) {
  return Object.entries(metrics).map(([name, values]) => ({
    series: `${name}{job="reknock",instance="${instance}"}`,
    values,
  }));
}

function expectAlerts(series, alerts) {
  const firing = {
    expr: 'count by (alertname) (ALERTS{alertstate="firing"})',
    eval_time: "60m",
    exp_samples: alerts.map((name) => ({ labels: `{alertname="${name}"}`, value: 1 })),
  };
  return { interval: "1m", input_series: series, promql_expr_test: [firing] };
}

test.runIf(hasPromtool)("each shipped rule fires for its own trouble and for no other", () => {
  const tests = SCENARIOS.map(([changes, alerts]) =>
    expectAlerts([...seriesOf("a", { ...HEALTHY, ...changes }), ...seriesOf("b", HEALTHY)], alerts),
  );
  tests.push(expectAlerts(seriesOf("a", { up: "1x50 stale" }), ["ReknockTargetMissing"]));
  const file = join(temporaryFolder(), "tests.json");
  writeFileSync(file, JSON.stringify({ rule_files: [RULES], tests }));

  const { status, stderr } = spawnSync("promtool", ["test", "rules", file], { encoding: "utf8" });

  expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
});

test.runIf(hasPromtool)(
  "the metrics pass promtool's lint, and have all that the rules name",
  async () => {
    const gateway = await startGateway();
    const input = (await gateway.request("GET", "/metrics")).bytes.toString();

    const { status, stderr } = spawnSync("promtool", ["check", "metrics"], { input });

    expect([status, stderr.toString()]).toEqual([0, ""]);
    for (const name of readFileSync(RULES, "utf8").match(/reknock_\w+/g)) {
      expect(input).toContain(`# TYPE ${name} `);
    }
  },
);
