import { isIP } from "node:net";
import ipaddr from "ipaddr.js";
import { ReknockError } from "../model/errors.ts";

type Address = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Address, number];

/**
 * The private networks that a URL may reach. Null for a URL that a tenant set, which may reach
 * none.
 */
export type AllowedNetworks = readonly Network[] | null;

/** The only IPv6 block in public use. Others can embed an IPv4 address, as `::7f00:1` does. */
const GLOBAL_IPV6 = ipaddr.parseCIDR("2000::/3");

/** This address looks public, but reaches the host platform from every Azure machine. */
const AZURE_PLATFORM = "168.63.129.16";

/** Reads a CIDR, or a single address. Null for anything else. */
export function parseNetwork(text: string): Network | null {
  const family = isIP(text.split("/")[0] ?? "");
  const cidr = text.includes("/") ? text : `${text}/${family === 4 ? 32 : 128}`;
  return family !== 0 && ipaddr.isValidCIDR(cidr) ? ipaddr.parseCIDR(cidr) : null;
}

/** Whether a destination may connect to an IP address. */
export function isPermitted(ip: string, allowed: AllowedNetworks): boolean {
  return isPublic(ipaddr.process(ip)) || isWithin(ip, allowed ?? []);
}

export function isWithin(ip: string, networks: readonly Network[]): boolean {
  const address = ipaddr.process(ip);
  return networks.some((network) => contains(network, address));
}

/** Refuses a forbidden IP literal or localhost. Other names are checked when they are resolved. */
export function assertPermittedHost(hostname: string, allowed: AllowedNetworks): void {
  const addresses = literalAddresses(hostname);
  if (addresses.length > 0 && !addresses.some((ip) => isPermitted(ip, allowed))) {
    throw forbiddenAddress(hostname, addresses, allowed);
  }
}

export function forbiddenAddress(
  hostname: string,
  [ip = ""]: string[],
  allowed: AllowedNetworks,
): ReknockError {
  if (allowed === null) {
    const message = `${hostname} is not a public address. Use a URL that the internet can reach.`;
    return new ReknockError("forbidden_address", message);
  }

  const address = ipaddr.process(ip);
  const subject = hostname === `${address}` ? hostname : `${hostname} (${address})`;
  const network = `${address}/${address.kind() === "ipv4" ? 32 : 128}`;
  return new ReknockError(
    "forbidden_address",
    `${subject} is not a public address. If destinations should reach it, start the gateway ` +
      `with --allow-network ${network}.`,
  );
}

function literalAddresses(hostname: string): string[] {
  if (/(^|\.)localhost\.?$/.test(hostname)) return ["127.0.0.1", "::1"];

  const literal = hostname.replace(/^\[(.*)\]$/, "$1");
  return isIP(literal) ? [literal] : [];
}

function isPublic(address: Address): boolean {
  if (address.range() !== "unicast") return false;
  return address.kind() === "ipv4"
    ? `${address}` !== AZURE_PLATFORM
    : contains(GLOBAL_IPV6, address);
}

function contains(network: Network, address: Address): boolean {
  return network[0].kind() === address.kind() && address.match(network);
}
