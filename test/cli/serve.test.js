import { execFile } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, onTestFailed, onTestFinished, test } from "vitest";
import { cleanEnvironment } from "../../src/cli/clean-environment.ts";
import { eventually } from "../support/client.js";
import { temporaryFolder } from "../support/databases.js";
import { QUICK, startProcess } from "../support/gateway.js";
import { launch, readyAt } from "../support/program.js";
import { hasCurl } from "../support/programs.js";
import { HANG, startReceiver } from "../support/receiver.js";

function start(args, options) {
  const program = launch(args, options);
  onTestFinished(() => program.stop());
  return program;
}

async function shell(script) {
  const env = { ...process.env, no_proxy: "*" };
  return (await promisify(execFile)("sh", ["-ec", script], { env })).stdout;
}

test.runIf(hasCurl)(
  "the steps that --dev prints end in a fourth attempt that succeeds",
  async () => {
    const flags = ["--dev", "--destination-defaults", JSON.stringify({ retry: QUICK })];
    const env = { REKNOCK_API_KEY: "", REKNOCK_ALLOW_NETWORK: "" };
    const { program } = await startProcess({ flags, env });
    const [, listenArgs] = await program.printed(/" (listen .+)\n/);
    const [sending] = await program.printed(/^ +(KEY=\w+)\n(.+\n)+(?=\n)/m);
    const [reading] = await program.printed(/^ +ID=.+\n.+\n/m);

    const listener = start([...listenArgs.split(" "), "--port", "0"]);
    const [, url] = await listener.printed(/webhooks at (\S+)\n/);
    await shell(sending.replace(/http:\/\/127.0.0.1:9000\//, url));
    await listener.printed(/attempt 4 +signature verified +answered 200\n +\{"invoice":42\}/);

    const { attempts } = await eventually(async () => {
      const delivery = JSON.parse(await shell(`${sending.split("\n")[0]}\n${reading}`));
      return delivery.status === "succeeded" && delivery;
    });
    expect(attempts.map(({ statusCode }) => statusCode)).toEqual([500, 500, 500, 200]);
    expect(attempts[0].decision).toContain("retried in");
  },
);

test("the REKNOCK_PORT that Kubernetes sets is ignored, and a real one is kept", () => {
  const [injected, chosen] = [{ REKNOCK_PORT: "tcp://127.0.0.1:80" }, { REKNOCK_PORT: "80" }];

  for (const env of [injected, chosen]) cleanEnvironment(env);

  expect([injected, chosen]).toEqual([{}, { REKNOCK_PORT: "80" }]);
});

test("empty variables, carriage returns and REKNOCK_DEV=false mean what they should", async () => {
  const cwd = temporaryFolder();
  const env = {
    REKNOCK_ROLE: "",
    REKNOCK_DEV: "false",
    REKNOCK_DATABASE: "mine.db\r",
  };

  const program = start(["serve", "--port", "0"], { cwd, env });

  await readyAt(program);
  const [welcome] = await program.printed(/shown only this once|second terminal/);
  expect(welcome).toBe("shown only this once");
  expect(readdirSync(cwd)).toContain("mine.db");
});

test("a later signal ends a shutdown that is waiting on a receiver", async () => {
  const gateway = await startProcess();
  const receiver = await startReceiver([HANG]);
  await gateway.addDestination(receiver, { timeout: "10m" });
  await gateway.send();
  await receiver.received();

  await eventually(() => !gateway.program.child.kill("SIGINT"));

  expect(await gateway.program.exited).toBe(1);
});

test("under npm, the gateway stops when the shell between them dies of SIGTERM", async () => {
  const { scripts } = JSON.parse(readFileSync(new URL("../../package.json", import.meta.url)));
  const { program } = await startProcess({
    wrapper: ["sh", "-c", '"$@"; exit', "sh"],
    env: { npm_lifecycle_script: scripts.start },
  });
  const [, pid] = await program.printed(/"pid":(\d+)/);
  onTestFailed(() => process.kill(Number(pid), "SIGKILL"));

  await program.stop("SIGTERM");

  expect(program.stderr).toContain('"msg":"Stopped"');
});
