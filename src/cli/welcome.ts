import { fileURLToPath } from "node:url";
import { signedInLink } from "../http/dashboard.ts";
import { newSecret } from "../signing/standard-webhooks.ts";
import { DEFAULT_LISTEN_PORT } from "./listen.ts";

/** The getting-started steps that `serve --dev` prints. */
export function devWelcome(url: string, key: string): string {
  const secret = newSecret();
  const program = fileURLToPath(new URL("../bin.cjs", import.meta.url));
  const destination = { url: `http://127.0.0.1:${DEFAULT_LISTEN_PORT}/`, secret };
  const auth = '-H "Authorization: Bearer $KEY"';

  return `
Reknock is running at ${url} (its API is described at ${url}/openapi.json).
The dashboard, signed in: ${signedInLink(url, key)}

1. In a second terminal, start a receiver that fails each event three times:

   node "${program}" listen --fail 3 --secret ${secret}

2. In a third, add it as a destination and send an event. This key lasts until the gateway stops.

   KEY=${key}
   curl -X PUT ${url}/v1/destinations/first ${auth} \\
     -d '${JSON.stringify(destination)}'
   curl "${url}/v1/events?type=invoice.paid" ${auth} \\
     -H "Content-Type: application/json" -d '{"invoice":42}'

3. When the fourth attempt has arrived, read what the gateway did and why:

   ID=$(curl -s "${url}/v1/deliveries?limit=1" ${auth} | cut -d'"' -f6)
   curl ${url}/v1/deliveries/$ID ${auth}
`;
}

export function firstKeyNotice(key: string): string {
  return `
This database had no API key, so here is an admin key. It is shown only this once:

   ${key}

Send it as "Authorization: Bearer KEY". Make more with "reknock keys create".
`;
}
