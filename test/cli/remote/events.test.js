import { execFile } from "node:child_process";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { hasCurl } from "../../support/programs.js";
import { sharedGateway } from "./shared-gateway.js";

const gateway = sharedGateway();
const { reknock, json, newTenant } = gateway;

const AS_TEXT = { "content-type": "text/plain" };

test("an event is found, and shown with its deliveries and payload", async () => {
  const { tenant } = await newTenant([200]);
  const body = "order 1042 \u001b[2J\u202e";
  const event = await gateway.send(body, { tenant }, AS_TEXT);
  const delivery = await gateway.finished(event);
  await gateway.sendMany(600, () => ({ tenant: "newer" }));

  const [found, none, listed, shown, payload] = await Promise.all([
    reknock(["events", "search", "order 1042"]),
    reknock("events search 1042 --until 1h"),
    json(`events list --tenant ${tenant}`),
    reknock(`events show ${event.id}`),
    reknock(`events payload ${event.id}`),
  ]);

  expect(found.stdout).toMatch(new RegExp(`${event.id} .* 1 succeeded .* order 1042 \\\\u001b`));
  expect(none).toMatchObject({ code: 0, stdout: "No events match.\n" });
  expect(listed).toMatchObject([{ id: event.id, preview: body }]);
  expect(shown.stdout).toMatch(new RegExp(`${delivery.id} .* succeeded`));
  expect(payload.stdout).toBe(body);
});

test("a payload is sent with a retention of its own, and erased sooner", async () => {
  const { id } = await json("send --type a --payload-retention 2h {}");
  expect((await reknock(`events show ${id}`)).stdout).toContain("Payload kept until");

  expect(await reknock(`events erase-payload ${id}`)).toMatchObject({ code: 2 });
  await json(`events erase-payload ${id} --yes`);
  expect(await gateway.get(`/v1/events/${id}`)).toMatchObject({ payloadErased: true });
});

test.runIf(hasCurl)("an attempt's curl command makes the same request again", async () => {
  const { tenant, receiver } = await newTenant([400]);
  const body = `@it's "$(echo quoted)" \\n\né\n`;
  const { id } = await gateway.finished(await gateway.send(body, { tenant }, AS_TEXT));

  const { stdout } = await reknock(`deliveries curl ${id}`);
  await promisify(execFile)("sh", ["-c", stdout], { env: { PATH: process.env.PATH } });

  const [sent, repeated] = receiver.arrivals;
  expect(repeated.text).toBe(body);
  expect({ ...repeated.headers, connection: "keep-alive" }).toEqual(sent.headers);

  await gateway.post(`/v1/deliveries/${id}/cancel`);
  const shown = await reknock(`deliveries show ${id}`);
  expect(shown.stdout).toMatch(new RegExp(`POST ${receiver.url}\n.*\nDiscarded at`, "s"));
});
