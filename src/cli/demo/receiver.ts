import { once } from "node:events";
import { createServer } from "node:http";
import { urlOf } from "../../http/own-url.ts";

export const HOST = "127.0.0.1";

export interface DemoResponse {
  status: number;
  body: object;
  headers?: Record<string, string>;
}

export type Behaviour = (attempt: number) => DemoResponse;

/**
 * Starts a receiver on loopback and returns its URL. The server does not keep the process alive.
 */
export async function startReceiver(behaviour: Behaviour): Promise<string> {
  const server = createServer((request, response) => {
    request.resume().on("end", () => {
      const { status, headers, body } = behaviour(Number(request.headers["reknock-attempt"]));
      response.writeHead(status, { "content-type": "application/json", ...headers });
      response.end(JSON.stringify(body));
    });
  });

  await once(server.listen(0, HOST).unref(), "listening");
  return `${urlOf(server)}/webhooks`;
}
