import { once } from "node:events";
import { createServer } from "node:net";

// Below the range that the system hands out by itself, so that no other socket takes the port
// before its server has started, or while it restarts.
const FIRST_PORT = 10_000;
const PORTS = 20_000;

/** A loopback port that nothing listens on. */
export async function freePort() {
  const port = FIRST_PORT + Math.floor(Math.random() * PORTS);
  const server = createServer().listen(port, "127.0.0.1");
  try {
    await once(server, "listening");
  } catch {
    return freePort();
  }
  await once(server.close(), "close");
  return port;
}
