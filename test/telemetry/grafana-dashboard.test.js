import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { temporaryFolder } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { hasPromtool } from "../support/programs.js";

const DASHBOARD = new URL("../../examples/grafana-dashboard.json", import.meta.url);

const VARIABLES = { $job: "reknock", $instance: ".*", $__rate_interval: "5m" };

const QUERIES = JSON.parse(readFileSync(DASHBOARD, "utf8"))
  .panels.flatMap(({ targets }) => targets)
  .map(({ expr, legendFormat = "" }) => ({
    expr: expr.replace(/\$\w+/g, (name) => VARIABLES[name]),
    legendLabel: /{{(\w+)}}/.exec(legendFormat)?.[1],
  }));

const scrape = async (gateway) => (await gateway.request("GET", "/metrics")).bytes.toString();

/** Every series of a scrape, in promtool's notation, as one that rises for ten minutes. */
function risingSeriesOf(text) {
  return [...`${text}\nup 1`.matchAll(/^(\w+)(?:{(.*)})? /gm)].map(([, name, labels = ""]) => ({
    series: `${name}{job="reknock",instance="a",${labels}}`,
    values: "1+1x10",
  }));
}

test.runIf(hasPromtool && process.platform === "linux")(
  "each query of the Grafana dashboard finds a gateway's metrics, with the label of its legend",
  async () => {
    const checks = QUERIES.map(({ expr, legendLabel }) => ({
      expr: `count(count by (${legendLabel ?? ""}) (${expr}) ${withLabel(legendLabel)}) > bool 0`,
      eval_time: "10m",
      exp_samples: [{ labels: "{}", value: 1 }],
    }));
    const series = risingSeriesOf(await scrape(await startGateway({ role: "api" })));
    const tests = [{ interval: "1m", input_series: series, promql_expr_test: checks }];
    const file = join(temporaryFolder(), "tests.json");
    writeFileSync(file, JSON.stringify({ tests }));

    const { status, stderr } = spawnSync("promtool", ["test", "rules", file], { encoding: "utf8" });

    expect(checks.length).toBeGreaterThan(15);
    expect({ status, stderr }).toEqual({ status: 0, stderr: "" });
  },
);

/** Drops the one series that is left when a result lacks the label. */
function withLabel(label) {
  return label ? "unless vector(1)" : "";
}

test("a blocked event loop shows in the metrics, beside memory and processor time", async () => {
  const gateway = await startGateway({ role: "api" });
  const read = async (name) =>
    Number(new RegExp(`^${name} (.+)$`, "m").exec(await scrape(gateway))[1]);
  const delayBefore = await read("nodejs_eventloop_delay_seconds_sum");

  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 400);

  await eventually(
    async () => (await read("nodejs_eventloop_delay_seconds_sum")) > delayBefore + 0.1,
  );
  expect(await read("process_resident_memory_bytes")).toBeGreaterThan(10e6);
  expect(await read("process_cpu_seconds_total")).toBeGreaterThan(0);
});
