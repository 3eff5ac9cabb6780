import { expect, test } from "vitest";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json, newTenant, withDeadLetters } = gateway;

const ESCAPES = "\x1b[2J\x1b]0;title\x07\u009b\u202e";

test("the summary adds up a cause over its destinations, with what a receiver said", async () => {
  const refuse = ({ text }) => (text === "0" ? 422 : { status: 401, body: "token\nexpired" });
  const { tenant, receiver, inState } = await newTenant(refuse);
  await gateway.addDestination(receiver, { tenant });
  await gateway.sendMany(3, () => ({ tenant }));
  await inState("dead", 6);

  const { stdout } = await reknock(`dead-letters summary --tenant ${tenant} --since 2h`);

  expect(stdout.split("\n").slice(2)).toEqual([
    "    4  rejected  401          2 destinations  token expired",
    "    2  rejected  422          2 destinations",
    "",
    "6 dead letters at 2 destinations.",
    "",
  ]);
});

test("a list keeps to its filter and its limit, and says that there are more", async () => {
  const { tenant, deadLetters } = await withDeadLetters(3);
  const list = `dead-letters list --tenant ${tenant}`;

  const { stdout, stderr } = await reknock(`${list} --limit 2 --json`);

  expect(JSON.parse(stdout)).toEqual(deadLetters.slice(0, 2));
  expect(stderr).toMatch(/newest 2. Raise --limit/);
  expect(await json(`${list} --until 2h`)).toEqual([]);
});

test("no text of a receiver or a name reaches the terminal as an escape", async () => {
  const script = [{ status: 400, body: ESCAPES }];
  const { id, deadLetters } = await withDeadLetters(1, script, { description: ESCAPES });
  const show = `deliveries show ${deadLetters[0].id}`;

  const results = await Promise.all(
    [show, `dead-letters summary --destination ${id}`, `destinations list --search ${id}`]
      .concat(`${show} --json`)
      .map((line) => reknock(line)),
  );

  for (const { stdout } of results) {
    expect(stdout).toContain("\\u001b[2J");
    expect(stdout.replaceAll("\n", "")).not.toMatch(/[\p{Cc}\p{Bidi_Control}]/u);
  }
  expect(JSON.parse(results[3].stdout).attempts[0].responseBody).toBe(ESCAPES);
});

test("an export holds every payload intact, as text or else as base64", async () => {
  const { tenant, inState } = await withDeadLetters(9);
  const text = `\ufeff{"id":1152921506151679042}\r\n${ESCAPES}`;
  const bytes = Buffer.from([0xff, 0, 1]);
  for (const body of [text, bytes]) await gateway.send(body, { tenant }, { "content-type": "a/b" });
  await inState("dead", 11);

  const { stdout } = await reknock(`dead-letters export --tenant ${tenant}`);

  const records = stdout.trimEnd().split("\n").map(JSON.parse);
  expect(records).toHaveLength(11);
  expect(records.slice(0, 2)).toMatchObject([
    { payloadBase64: bytes.toString("base64"), contentType: "a/b", reason: "rejected" },
    { payload: text },
  ]);
});

test("a CSV export has no cell that a spreadsheet would run", async () => {
  const { id } = await withDeadLetters(1, [400], { tenant: '=SUM(1,"2")' });

  const { stdout } = await reknock(`dead-letters export --destination ${id} --csv`);

  expect(stdout).toMatch(/^id,eventId,.+\n"dlv_.+\n$/);
  expect(stdout).toContain(`,"'=SUM(1,""2"")",`);
});

test("a reader that closes the pipe ends the command quietly", async () => {
  const { tenant } = await withDeadLetters(1);

  const program = gateway.start(`dead-letters export --tenant ${tenant}`);
  program.child.stdout.destroy();

  expect(await program.exited).toBe(0);
  expect(program.stderr).toBe("");
});

test("discarding needs a yes, and then takes only what matches", async () => {
  const { tenant, inState } = await withDeadLetters(3, [400, 401]);
  const discard = `dead-letters discard --tenant ${tenant} --status-code 401`;

  expect(await reknock(discard)).toMatchObject({ code: 2 });
  expect(await json(`${discard} --yes`)).toEqual({ total: 2 });
  expect(await inState("dead", 1)).toMatchObject([{ lastStatusCode: 400 }]);
});

test("a purge counts first, and keeps dead letters unless told otherwise", async () => {
  const { tenant } = await withDeadLetters(3, [400]);
  const purge = `purge --tenant ${tenant} --yes`;

  expect((await reknock(purge)).stderr).toMatch(/Keeping 3 events.*--include-undelivered/);
  expect(await json(`${purge} --include-undelivered --dry-run`)).toMatchObject({ events: 3 });
  expect(await json(`${purge} --include-undelivered`)).toMatchObject({ events: 3, kept: 0 });
  expect(await gateway.deliveries({ tenant })).toEqual([]);
});
