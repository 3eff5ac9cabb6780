import { readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { serveCommand } from "../../src/cli/serve.ts";
import { temporaryFolder } from "../support/databases.js";
import { refusalOf } from "../support/program.js";

test.each([
  ["serve --prot 1", {}, /unknown option '--prot'\n\(Did you mean --port\?\)/],
  ["serve", { REKNOCK_ROLE: "wroker" }, /REKNOCK_ROLE .*worker/],
  ["keys create --scope root", {}, /--scope .*admin/],
  ["keys list", {}, /there is no such file. Check --database/],
])("%s, with %j, gets one message and writes nothing", async (line, env, message) => {
  const cwd = temporaryFolder();

  const refusal = await refusalOf(line.split(" "), { cwd, env: { REKNOCK_PORT: "0", ...env } });

  expect(refusal).toMatch(message);
  expect(readdirSync(cwd)).toEqual([]);
});

test.each([
  ["--port 70000", {}, /--port must be .*65,?535/],
  ["--allow-network 10.0.0.0/33", {}, /--allow-network.* such as 10.0.0.0\/8/],
  ["--destination-defaults {timeout}", {}, /--destination-defaults must be JSON/],
  ['--destination-defaults {"timeout":30}', {}, /--destination-defaults.timeout .*"30s"/],
  ["--dev --host 0.0.0.0", {}, /needs a loopback --host/],
  ["--dev", { REKNOCK_MAX_PAYLOAD: "25" }, /REKNOCK_MAX_PAYLOAD .*MB/],
  ["--dev", { REKNOCK_API_KEY: "short" }, /REKNOCK_API_KEY must be at least 16 characters/],
])("serve %s, with %j, names the setting at fault", async (flags, env, message) => {
  for (const [name, value] of Object.entries(env)) vi.stubEnv(name, value);
  onTestFinished(() => vi.unstubAllEnvs());
  const folder = temporaryFolder();
  const args = ["--port", "0", "--database", join(folder, "reknock.db"), ...flags.split(" ")];

  await expect(serveCommand().parseAsync(args, { from: "user" })).rejects.toMatchObject({
    name: "ReknockError",
    message: expect.stringMatching(message),
  });
  expect(readdirSync(folder)).toEqual([]);
});
