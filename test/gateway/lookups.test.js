import { expect, test } from "vitest";
import { eventually } from "../support/client.js";
import { connectTo, engine } from "../support/databases.js";
import { startGateway } from "../support/gateway.js";
import { addLane } from "../support/lanes.js";
import { addSource, post, signedByGitHub } from "../support/sources.js";

/** Requests that need no credentials, and that each cause a lookup. */
async function sendAsStranger(gateway, source, number) {
  const withKey = (key) =>
    gateway.request("GET", "/v1/events", undefined, { authorization: `Bearer ${key}` });
  const answers = await Promise.all([
    withKey(`unknown-${number}`),
    withKey(`rkp_${String(number).padStart(48, "0")}`),
    post(`${gateway.url}/in/unknown-${number}`, "{}"),
    source.post("{}", await signedByGitHub("{}", "wrong")),
  ]);
  return answers.map(({ status }) => status);
}

test.runIf(engine === "postgres")(
  "events are delivered while strangers' lookups hang",
  async () => {
    const gateway = await startGateway();
    const source = await addSource(gateway, "github");
    const lane = await addLane(gateway);
    const query = await connectTo(gateway.database);
    await query("begin");
    await query("lock table reknock.access_keys, reknock.portal_tokens, reknock.inbound_sources");

    let answered = 0;
    const strangers = Array.from({ length: 10 }, (_, number) =>
      sendAsStranger(gateway, source, number).finally(() => answered++),
    );
    const waiting =
      "select 1 from pg_locks where not granted and database = (select oid from pg_database where datname = current_database())";
    await eventually(async () => (await query(waiting)).length > 0);
    await gateway.send();
    await lane.receiver.received();

    expect(answered).toBe(0);
    await query("rollback");
    await Promise.all(strangers);
  },
);

test.runIf(engine === "sqlite")(
  "strangers are refused without the connection that writes",
  async () => {
    const gateway = await startGateway({ role: "api" });
    const source = await addSource(gateway, "github");
    const query = await connectTo(gateway.database);
    await query("begin immediate");
    const sending = gateway.runtime.events.send({ type: "a", body: "{}" });

    expect(await sendAsStranger(gateway, source, 1)).toEqual([401, 401, 404, 401]);

    await query("rollback");
    expect(await sending).toMatchObject({ deliveries: 0 });
  },
);
