import { execFile } from "node:child_process";
import { createHmac } from "node:crypto";
import { readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { eventually, KEY } from "../../support/client.js";
import { SLOW, startGateway } from "../../support/gateway.js";
import { addLane } from "../../support/lanes.js";
import { BIN } from "../../support/program.js";
import { startReceiver } from "../../support/receiver.js";

const ROOT = new URL("../../../", import.meta.url);

function samplesIn(page, language) {
  const text = readFileSync(new URL(`docs/${page}`, ROOT), "utf8");
  return [...text.matchAll(/^```(\w+)\n(.*?)^```/gms)]
    .filter((match) => match[1] === language)
    .map((match) => match[2]);
}

function run(gateway, command, args, env) {
  const all = { ...process.env, REKNOCK_URL: gateway.url, REKNOCK_API_KEY: KEY, ...env };
  return promisify(execFile)(command, args, { cwd: ROOT, env: all });
}

const runShell = (gateway, script, env) =>
  run(gateway, "sh", ["-ec", `reknock() { "$NODE" "$BIN" "$@"; }\n${script}`], {
    NODE: process.execPath,
    BIN,
    ...env,
  });

test("after the guide to moving, a receiver of the old sender accepts an event and its retry", async () => {
  const gateway = await startGateway();
  const receiver = await startReceiver([404, 200]);
  const endpoint = {
    id: 7,
    customerId: "customer-1",
    url: receiver.url,
    eventTypes: ["invoice.*"],
    secret: "their old secret",
  };
  const event = { id: "81734", customerId: "customer-1", type: "invoice.paid", json: '{"n": 1.0}' };
  const given = `const [endpoints, event] = ${JSON.stringify([[endpoint, endpoint], event])};`;
  const script = [given, ...samplesIn("moving.md", "js")].join("\n");

  await run(gateway, process.execPath, ["--input-type=module", "--eval", script]);

  for (const { text, headers } of await receiver.received(2)) {
    const [, time, signature] = /^t=(\d+),v1=(\w+)$/.exec(headers["x-acme-signature"]);
    const hmac = createHmac("sha256", endpoint.secret).update(`${time}.${event.json}`);
    expect([text, signature]).toEqual([event.json, hmac.digest("hex")]);
    expect(headers).toMatchObject({
      "x-acme-event": "invoice.paid",
      "x-acme-delivery": "81734",
      "user-agent": "Acme-Hooks/2.0",
    });
  }
  expect(await gateway.deliveries()).toHaveLength(1);
});

test("the recipes post alerts to Slack, and open and resolve PagerDuty's incidents", async () => {
  const gateway = await startGateway();
  const [slack, pagerDuty] = [await startReceiver(), await startReceiver([202])];
  const env = { SLACK_URL: slack.url, PAGERDUTY_URL: pagerDuty.url, PAGERDUTY_KEY: "the-key" };
  const [preview] = await Promise.all(
    samplesIn("filters.md", "sh").map((sample) => runShell(gateway, sample, env)),
  );
  expect(preview).toEqual({
    stdout: '{"text":"Paid by Acme"}\n',
    stderr: "The filter lets it through.\n",
  });

  const down = await addLane(gateway, [500], {
    description: "<!channel> & co",
    retry: SLOW,
    breaker: { failures: 1, cooldown: "1h", maxCooldown: "1h" },
  });
  const failing = await addLane(gateway, [500], { retry: SLOW, breaker: false });
  await gateway.sendMany(3);
  await down.breakerIs("open");
  await eventually(async () => (await failing.health()).state === "failing");
  gateway.clock.advance("1m");
  await pagerDuty.received(2);
  for (const { receiver, path } of [down, failing]) {
    receiver.script = [200];
    await gateway.post(`${path}/retry`);
  }

  const incidents = (await pagerDuty.received(4)).map(({ text }) => JSON.parse(text));
  for (const key of [`${down.id}/breaker`, `${failing.id}/failing`]) {
    expect(incidents.filter(({ dedup_key }) => dedup_key === key)).toMatchObject([
      {
        routing_key: "the-key",
        event_action: "trigger",
        payload: { summary: expect.stringMatching(/500/), source: "reknock", severity: "error" },
      },
      { routing_key: "the-key", event_action: "resolve" },
    ]);
  }
  const [{ text, headers }] = await slack.received(1);
  expect(headers["content-type"]).toBe("application/json");
  expect(JSON.parse(text)).toEqual({ text: expect.stringContaining("&lt;!channel&gt; &amp; co") });
});
