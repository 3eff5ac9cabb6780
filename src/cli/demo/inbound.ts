import { createHmac, randomUUID } from "node:crypto";
import type { Runtime } from "../../gateway/gateway.ts";
import { PORTAL_TENANT } from "./destinations.ts";

/** Creates a source, and sends it one correctly signed request and one wrongly signed request. */
export async function addDemoSource({ sources }: Runtime, url: string): Promise<void> {
  const secret = randomUUID();
  const { id } = await sources.create({
    name: "Storefront repository",
    provider: "github",
    tenant: PORTAL_TENANT,
    secret,
  });

  for (const key of [secret, "an outdated secret"]) {
    const body = JSON.stringify({ ref: "refs/heads/main" });
    const headers = {
      "content-type": "application/json",
      "x-github-event": "push",
      "x-github-delivery": randomUUID(),
      "x-hub-signature-256": `sha256=${createHmac("sha256", key).update(body).digest("hex")}`,
    };
    const response = await fetch(`${url}/in/${id}`, { method: "POST", headers, body });
    await response.arrayBuffer();
  }
}
