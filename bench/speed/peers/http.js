// The HTTP code that all peers share: Fastify accepts events, and undici sends them, signed.
import { randomUUID } from "node:crypto";
import Fastify from "fastify";
import { Pool } from "undici";
import { newSecret, signedHeaders } from "../../../dist/signing/standard-webhooks.js";

export const [receiverUrl, storeUrl] = process.argv.slice(2);

const { origin, pathname } = new URL(receiverUrl);
const pool = new Pool(origin, { connections: 64 });
const secret = newSecret();

/**
 * Accepts events at the same route as Reknock. `store` gets `{ id, text }`, and is awaited before
 * the 202 is sent.
 */
export async function serve(store) {
  const server = Fastify();
  server.addContentTypeParser("application/json", { parseAs: "string" }, async (_, text) => text);
  server.post("/v1/events", async ({ body }, reply) => {
    const id = randomUUID();
    await store({ id, text: body });
    return reply.status(202).send({ id });
  });

  await server.listen({ port: 0, host: "127.0.0.1" });
  process.on("disconnect", () => process.exit());
  process.send(server.server.address().port);
}

export function deliver({ id, text }) {
  const body = Buffer.from(text);
  const signed = signedHeaders({ id, timestamp: Math.floor(Date.now() / 1000), body }, [secret]);
  const headers = { ...signed, "content-type": "application/json" };

  return new Promise((resolve, reject) => {
    pool.dispatch(
      { path: pathname, method: "POST", headers, body },
      {
        onRequestStart() {},
        onResponseStart: (_, status) => status === 200 || reject(new Error(`Answered ${status}`)),
        onResponseData() {},
        onResponseEnd: () => resolve(),
        onResponseError: (_, error) => reject(error),
      },
    );
  });
}
