import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { batchesOfLines } from "../../../src/cli/remote/send/json-lines.ts";
import { temporaryFolder } from "../../support/databases.js";
import { startProxy } from "./proxy.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway({ maxPayload: "1KB" });
const { reknock, newTenant } = gateway;

const LARGE_DIGITS = '{"id":1152921506151679042}';

function fileOf(contents) {
  const path = join(temporaryFolder(), "input");
  writeFileSync(path, contents);
  return path;
}

async function textsAt(receiver, count) {
  return (await receiver.received(count)).map(({ text }) => text);
}

async function storedCount(tenant) {
  return (await gateway.get(`/v1/events?tenant=${tenant}`)).data.length;
}

test("a payload arrives byte for byte from an argument, a file or standard input", async () => {
  const { tenant, receiver } = await newTenant();
  const send = `send --type a.b --tenant ${tenant} --ordering-key k`;
  const binary = Buffer.from([0xff, 0, 0x0d, 0x0a]);

  const { stdout } = await reknock(`${send} ${LARGE_DIGITS}`);
  await reknock(`${send} --file ${fileOf(binary)} --content-type image/png`);
  await reknock(send, { input: ` ${LARGE_DIGITS}\r\n` });

  expect(stdout).toMatch(/^Sent evt_\w+ to 1 destination\.\n$/);
  expect((await receiver.received(3)).map(({ body }) => body)).toEqual(
    [LARGE_DIGITS, binary, ` ${LARGE_DIGITS}\r\n`].map((body) => Buffer.from(body)),
  );
});

test("JSON Lines saved on Windows become one event a line, in order", async () => {
  const { tenant, receiver } = await newTenant();
  const file = fileOf(`\ufeff${LARGE_DIGITS}\r\n\r\n  \r\n"é\u2028"\r\n3`);

  const result = await reknock(`send --type a --tenant ${tenant} --ordering-key k --lines ${file}`);

  expect(result).toMatchObject({ code: 0, stdout: "Sent 3 events, making 3 deliveries.\n" });
  expect(await textsAt(receiver, 3)).toEqual([LARGE_DIGITS, '"é\u2028"', "3"]);
});

test.each([
  ["is not JSON", "{oops", /Line 4: .*not valid JSON/],
  ["is not UTF-8", '"\xe9"', /Line 4 is not UTF-8/],
  ["is too large", `"${"x".repeat(2000)}"`, /Line 4: .*larger than the limit/],
])("a line that %s is named, and only those before it are sent", async (_, line, cause) => {
  const { tenant } = await newTenant();
  const input = Buffer.from(`1\n\n3\n${line}\n5\n`, "latin1");

  const result = await reknock(`send --type a --tenant ${tenant} --lines --json`, { input });

  expect(result.code).toBe(6);
  expect(result.stderr).toMatch(cause);
  expect(result.stderr).toMatch(/2 events from lines 1 to 3, and nothing later.*--from-line 4\n$/);
  expect(JSON.parse(result.stdout)).toMatchObject({ events: 2, nextLine: 4 });
  expect(await storedCount(tenant)).toBe(2);
});

test("after Ctrl-C with an answer outstanding, the printed flags go on with no duplicate", async () => {
  const { tenant } = await newTenant();
  const proxy = await startProxy(gateway, ["pass", "lose"]);
  const send = `send --type a --tenant ${tenant} --lines`;

  const program = gateway.start(`${send} --url ${proxy.url}`);
  program.child.stdin.write("1\n2\n");
  await expect.poll(() => storedCount(tenant), { timeout: 45_000 }).toBe(2);
  program.child.stdin.write("3\n4\n");
  await expect.poll(() => storedCount(tenant), { timeout: 45_000 }).toBe(4);
  await program.stop("SIGINT");

  const [, flags] = /No answer confirmed lines 3 to 4.* repeat with (.+)/.exec(program.stderr);
  await reknock(`${send} ${flags}`, { input: "1\n2\n3\n4\n5\n" });
  expect(await storedCount(tenant)).toBe(5);
});

test("lines are whole across chunks, and no batch is too long for a request", async () => {
  const bytes = Buffer.from(`\ufeff"é"\r\n${"7\n".repeat(1500)}`);
  const chunks = [bytes.subarray(0, 1), bytes.subarray(1, 5), bytes.subarray(5)];

  const batches = [];
  for await (const batch of batchesOfLines(chunks)) batches.push(batch);

  expect(batches.map(({ length }) => length)).toEqual([1000, 501]);
  expect(batches[0][0]).toEqual({ number: 1, bytes: Buffer.from('"é"') });
  expect(batches[1].at(-1).number).toBe(1501);
});
