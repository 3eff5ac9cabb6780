import { Webhook } from "standardwebhooks";
import { expect, onTestFinished, test } from "vitest";
import { newSecret } from "../../src/signing/standard-webhooks.ts";
import { launch, refusalOf } from "../support/program.js";
import { startReceiver } from "../support/receiver.js";

const SECRET = newSecret();

async function listen(...flags) {
  const program = launch(["listen", "--port", "0", ...flags]);
  onTestFinished(() => program.stop());
  const [, url] = await program.printed(/webhooks at (\S+)\n/);

  function post(id, body = "{}", secret = SECRET) {
    const now = new Date();
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now / 1000)),
      "webhook-signature": new Webhook(secret).sign(id, now, body),
    };
    return fetch(url, { method: "POST", headers, body });
  }
  return { program, post };
}

test("--fail counts for each event apart, and a wrong signature gets 401 and does not count", async () => {
  const { program, post } = await listen("--fail", "2", "--status", "503", "--secret", SECRET);

  const statuses = [(await post("a", "{}", newSecret())).status];
  for (const id of ["a", "b", "a", "a", "b", "b"]) statuses.push((await post(id)).status);

  expect(statuses).toEqual([401, 503, 503, 503, 200, 503, 200]);
  await program.printed(/a +REFUSED: .+ answered 401/);
  await program.printed(/b +signature verified +answered 200/);
});

test("--status alone always fails, with the Retry-After that it is given", async () => {
  const { post } = await listen("--status", "429", "--retry-after", "7");

  for (const { status, headers } of [await post("a"), await post("a")]) {
    expect([status, headers.get("retry-after")]).toEqual([429, "7"]);
  }
});

test("a payload is shown with its digits intact, its escapes inert and its length bounded", async () => {
  const { program, post } = await listen();

  await post("a", '{"id":1152921506151679042}');
  await post("b", "\u001b[2Jcleared");
  await post("c", "x".repeat(1024 * 1024));

  await program.printed(/1MB in all/);
  expect(program.stdout).toContain('{"id":1152921506151679042}');
  expect(program.stdout).toContain("\\u001b[2Jcleared");
  expect(program.stdout).toContain("signature not checked");
  expect(program.stdout.length).toBeLessThan(10_000);
});

test("a wrong flag or a taken port gets one message", async () => {
  const { port } = await startReceiver();
  const refusal = (...flags) => refusalOf(["listen", "--port", String(port), ...flags]);

  expect(await refusal("--status", "99")).toMatch(/--status must be .*200/);
  expect(await refusal()).toContain(`Port ${port} is already in use`);
});
