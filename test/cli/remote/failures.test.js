import { expect, test } from "vitest";
import { withCommandFirst } from "../../../src/cli/flags.ts";
import { startRawReceiver } from "../../support/receiver.js";
import { sharedGateway } from "./shared-gateway.js";

const { reknock } = sharedGateway();

test.each([
  ["status", { REKNOCK_API_KEY: "" }, 4, /REKNOCK_API_KEY is not set/],
  ["status", { REKNOCK_API_KEY: "not-the-right-key" }, 4, /REKNOCK_API_KEY was refused/],
  ["status --url nonsense", {}, 1, /--url or REKNOCK_URL must be like/],
  ["deliveries show dlv_none", {}, 5, /no delivery "dlv_none"/],
  ["deliveries list --since 2", {}, 1, /--since.* such as 2h/],
  ["replay --tenant a --tenant b", {}, 1, /--tenant.* takes one value/],
  ["purge --yes", {}, 1, /Say what to erase/],
  ["send --type a --file no-such-file", {}, 1, /Cannot read "no-such-file" \(ENOENT\)/],
])("%s, with %j, ends with code %i and one line", async (line, env, code, message) => {
  const result = await reknock(line, { env });

  expect(result).toEqual({ code, stdout: "", stderr: expect.stringMatching(/^error: .+\n$/) });
  expect(result.stderr).toMatch(message);
});

test("a gateway that gives no answer is one line, and code 3", async () => {
  const { url } = await startRawReceiver((socket) => socket.destroy());

  const { code, stderr } = await reknock(`--url ${url} status`);

  expect(code).toBe(3);
  expect(stderr).toMatch(/^error: Cannot reach Reknock at http:\S+ \(\w+\)\. Check .+\n$/);
});

test.each([
  ["--url U --json replays list", "replays --url U --json list"],
  ["--url=U status", "status --url=U"],
  ["send --json", "send --json"],
  ["--help", "--help"],
])("%s is read as %s", (typed, read) => {
  expect(withCommandFirst(typed.split(" "))).toEqual(read.split(" "));
});
