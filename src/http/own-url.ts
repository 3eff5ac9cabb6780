import type { AddressInfo, Server } from "node:net";

/** The URL at which this machine reaches a server that is listening. */
export function urlOf(server: Server): string {
  // `address()` is a string only for a pipe, and null only before the server listens.
  const { address, family, port } = server.address() as AddressInfo;
  if (address === "0.0.0.0" || address === "::") return `http://localhost:${port}`;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
}
