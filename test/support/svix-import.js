import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import { onTestFinished } from "vitest";
import { KEY } from "./client.js";
import { HANG } from "./receiver.js";

/** The arguments with which a shared gateway runs `reknock import svix`. */
export function importing(from, { token = KEY, flags = [], env } = {}) {
  const line = ["import", "svix", "--from", from, ...flags];
  return [line, { env: { SVIX_AUTH_TOKEN: token, ...env } }];
}

/** Stands before a gateway. `intercept` may give a request's answer, or `HANG`, in its place. */
export async function startFront(gateway, intercept) {
  const server = createServer((request, response) => {
    const answer = intercept(request.url);
    if (answer === HANG) return;
    if (answer) return void response.writeHead(answer.status, answer.headers).end(answer.body);

    const options = { headers: request.headers };
    httpRequest(gateway.url + request.url, options, (upstream) =>
      upstream.pipe(response.writeHead(upstream.statusCode, upstream.headers)),
    ).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  return `http://127.0.0.1:${server.address().port}`;
}
