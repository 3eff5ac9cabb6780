import type { AddressInfo, Server } from "node:net";

/** The URL at which this machine reaches a server that is listening. */
export function urlOf(server: Server): string {
  // It is a string only for a pipe, and null only before listening.
  const { address, family, port } = server.address() as AddressInfo;
  if (address === "0.0.0.0" || address === "::") return `http://localhost:${port}`;
  return `http://${family === "IPv6" ? `[${address}]` : address}:${port}`;
}
