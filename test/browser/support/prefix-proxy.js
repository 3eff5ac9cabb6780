import { once } from "node:events";
import { createServer, request } from "node:http";
import { onTestFinished } from "vitest";

/**
 * A reverse proxy that removes a path prefix. Set `targets[prefix]` to a gateway's URL. A request
 * under no prefix gets 404, and its path is listed in `strays`.
 */
export async function startPrefixProxy() {
  const proxy = { targets: {}, strays: [] };

  const server = createServer((incoming, outgoing) => {
    const { url, method, headers } = incoming;
    const prefix = Object.keys(proxy.targets).find((one) => url.startsWith(one));
    if (!prefix) {
      proxy.strays.push(url);
      return outgoing.writeHead(404).end();
    }

    const path = url.slice(prefix.length) || "/";
    const forwarded = request(proxy.targets[prefix] + path, { method, headers }, (answer) =>
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers)),
    );
    incoming.pipe(forwarded).on("error", () => outgoing.destroy());
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => {
    server.close();
    server.closeAllConnections();
  });

  return Object.assign(proxy, { origin: `http://127.0.0.1:${server.address().port}` });
}
