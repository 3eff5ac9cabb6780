import { Webhook } from "svix";
import { expect, test } from "vitest";
import { sharedGateway } from "../../cli/remote/shared-gateway.js";
import { connectTo } from "../../support/databases.js";
import { startGateway } from "../../support/gateway.js";
import { withKey } from "../../support/portal.js";
import { HANG, startReceiver } from "../../support/receiver.js";
import { importing, startFront } from "../../support/svix-import.js";
import { svixOf } from "./sdk.js";

const target = sharedGateway();

const APPLICATIONS = 1000;
const WITH_ENDPOINT_EVERY = 190;

async function listAll(gateway, path) {
  return (await gateway.get(`${path}?limit=1000`)).data;
}

/** One statement, because creating them one by one takes as long as the import does. */
async function insertApplications({ database }) {
  const query = await connectTo(database);
  await query(`
    with recursive numbers (n) as (
      select 0 union all select n + 1 from numbers where n + 1 < ${APPLICATIONS}
    )
    insert into reknock.tenants (name, alias, display_name, search_text, created_at)
    select 'c' || n, 'app_${"0".repeat(23)}' || (1000 + n), 'C ' || n, '', 0 from numbers`);
}

test("1,000 applications arrive once each, through paging, 429s and an interruption", async () => {
  const source = await startGateway({ role: "api" });
  const svix = svixOf(source);
  const receiver = await startReceiver();
  await insertApplications(source);
  for (let index = 0; index < APPLICATIONS; index += WITH_ENDPOINT_EVERY) {
    await svix.endpoint.create(`c${index}`, {
      url: receiver.url,
      uid: "main",
      filterTypes: ["bill.paid"],
      metadata: { index: String(index) },
      headers: { "X-Api-Key": "a-header-secret" },
      disabled: index === WITH_ENDPOINT_EVERY,
    });
  }
  await svix.eventType.create({ name: "bill.paid", description: "Paid", archived: true });
  const { key: oldSecret } = await svix.endpoint.getSecret("c950", "main");
  const { apiKey } = await withKey(source, "admin");

  const requests = [];
  let pages = 0;
  const from = await startFront(source, (url) => {
    if (requests.push(url) % 7 === 3) return { status: 429, headers: { "retry-after": "0" } };
    return url.includes("/app?") && ++pages === 3 ? HANG : null;
  });

  const interrupted = target.start(...importing(from, { token: apiKey.key }));
  await interrupted.printed(/Read 1 event type, 500 applications/);
  expect(await interrupted.stop("SIGINT")).toBe(130);
  expect(interrupted.stderr).toContain("Run the same command again");

  const finished = await target.reknock(...importing(from, { token: apiKey.key }));
  expect(finished.code).toBe(0);
  expect(finished.stdout).toMatch(/applications +500 +0 +500 +0\nendpoints +6 +0 +0 +0/);
  expect(new Set(requests.filter((url) => url.includes("/endpoint?"))).size).toBe(6);
  const printed = [interrupted, finished].map(({ stdout, stderr }) => stdout + stderr).join("");
  for (const secret of ["whsec_", "a-header-secret", apiKey.key])
    expect(printed).not.toContain(secret);

  for (const path of ["/v1/tenants", "/v1/destinations", "/v1/event-types"]) {
    const [before, after] = await Promise.all(
      [source, target].map(async (gateway) =>
        (await listAll(gateway, path))
          .map(({ createdAt, updatedAt, health, ...rest }) => JSON.stringify(rest))
          .sort(),
      ),
    );
    expect(after).toEqual(before);
  }

  const { id: oldId } = await svix.application.get("c950");
  await svixOf(target).message.create(oldId, { eventType: "bill.paid", payload: { total: 5 } });
  const [{ body, headers }] = await receiver.received();
  expect(new Webhook(oldSecret).verify(body, headers)).toEqual({ total: 5 });
  expect(headers["x-api-key"]).toBe("a-header-secret");
}, 120_000);
