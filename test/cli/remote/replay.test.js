import { expect, test } from "vitest";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json, withDeadLetters } = gateway;

/** Makes the program treat its piped input as a terminal. */
const AS_TERMINAL = { NODE_OPTIONS: "--import=data:text/javascript,process.stdin.isTTY=true" };

test("a replay that is agreed to sends only the chosen cause again", async () => {
  const { tenant, receiver, inState } = await withDeadLetters(3, [422, 401]);
  receiver.script = [200];

  const result = await reknock(`replay --tenant ${tenant} --status-code 401`, {
    env: AS_TERMINAL,
    input: "y\n",
  });

  expect(result.stderr).toMatch(/replay 2 dead letters at 100 a second.* \[y\/N\]/);
  expect(result).toMatchObject({ code: 0, stdout: expect.stringMatching(/^Replayed 2 of 2\./) });
  await inState("succeeded", 2);
  expect(await inState("dead", 1)).toMatchObject([{ lastStatusCode: 422 }]);
});

test.each([
  ["a dry run", " --dry-run --yes", {}, 0],
  ["no terminal and no --yes", "", { input: "y\n" }, 2],
  ["a bare Enter", "", { env: AS_TERMINAL, input: "\n" }, 2],
])("%s shows the count and starts nothing", async (_, flags, settings, code) => {
  const { tenant } = await withDeadLetters(2);
  const before = await gateway.get("/v1/replays");

  const result = await reknock(`replay --tenant ${tenant}${flags}`, settings);

  expect(result.code).toBe(code);
  expect(result.stdout + result.stderr).toContain("replay 2 dead letters");
  expect(await gateway.get("/v1/replays")).toEqual(before);
});

test("what dies while the question is open is not covered by the yes", async () => {
  const { tenant, inState } = await withDeadLetters(1);
  const program = gateway.start(`replay --tenant ${tenant} --json`, { env: AS_TERMINAL });

  await program.printed(/Go on\?/);
  await gateway.send("{}", { tenant });
  await inState("dead", 2);
  program.child.stdin.end("yes\n");
  await program.exited;

  expect(JSON.parse(program.stdout)).toMatchObject({ total: 1, replayed: 1 });
});

test("a disabled destination's dead letters are warned of, skipped and explained", async () => {
  const { id } = await withDeadLetters(1, [410]);

  const { code, stdout, stderr } = await reknock(`replay --destination ${id} --yes`);

  expect(stderr).toMatch(`reknock destinations resume ${id}`);
  expect(stdout).toMatch(/Skipped 1: their destination is disabled/);
  expect(code).toBe(6);
});

test("Ctrl-C leaves a replay running, to be listed, followed and cancelled", async () => {
  const { tenant } = await withDeadLetters(3);
  const program = gateway.start(`replay --tenant ${tenant} --per-second 0.001 --yes`);
  const [, id] = await program.printed(/Started (rpl_\w+)/);

  expect(await program.stop("SIGINT")).toBe(130);
  expect(program.stderr).toMatch(new RegExp(`goes on.*reknock replays cancel ${id}`));
  expect(await json("replays list --status running")).toMatchObject([{ id, perSecond: 0.001 }]);

  const follower = gateway.start(`replays follow ${id}`);
  expect(await json(`replays cancel ${id}`)).toMatchObject({ status: "cancelled" });
  expect(await follower.exited).toBe(6);
  expect(follower.stdout).toMatch(/^Cancelled after replaying \d of 3/);
});
