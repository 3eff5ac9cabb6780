import { expect, test } from "vitest";
import {
  assertPermittedHost,
  isPermitted,
  parseNetwork,
} from "../../src/outbound/address-guard.ts";
import { permittedAddresses } from "../../src/outbound/dns.ts";

// Pure functions only: nothing here opens a connection or asks a name server.

const FORBIDDEN = `
  0.0.0.0 0.1.2.3 127.0.0.1 127.255.0.9 10.0.0.1 172.16.0.1 172.31.255.255 192.168.1.1 100.64.0.1
  169.254.169.254 224.0.0.1 255.255.255.255 192.0.0.1 192.0.2.1 192.88.99.1 198.18.0.1 198.51.100.1
  203.0.113.1 240.0.0.1 168.63.129.16 :: ::1 fe80::1 fe80::1%eth0 ff02::1 fc00::1 fd00:ec2::254
  fec0::1 2001:db8::1 3fff::1 2001::1 2002:7f00:1::1 64:ff9b::7f00:1 64:ff9b:1::1 100::1
  ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::ffff:168.63.129.16 ::ffff:0:7f00:1 ::7f00:1 4000::1`;

test.each(FORBIDDEN.trim().split(/\s+/))("%s is forbidden", (address) => {
  expect(isPermitted(address, [])).toBe(false);
});

test.each(["8.8.8.8", "172.32.0.1", "100.128.0.1", "2606:4700::1111", "::ffff:8.8.8.8"])(
  "%s is public",
  (address) => expect(isPermitted(address, [])).toBe(true),
);

test("an allowed network opens only itself, in either spelling of IPv4", () => {
  const allowed = ["10.1.0.0/16", "fd00::/8", "192.168.0.7"].map(parseNetwork);
  const permitted = (address) => isPermitted(address, allowed);

  expect(["10.1.2.3", "::ffff:10.1.2.3", "fd12::1", "192.168.0.7"].every(permitted)).toBe(true);
  expect(["10.2.0.1", "fc00::1", "192.168.0.8", "127.0.0.1"].some(permitted)).toBe(false);
});

test.each(["", "10", "10/8", "10.0.0.0/33", "10.0.0.0/", "010.0.0.0/8", "example.com"])(
  "%j is not a network",
  (text) => expect(parseNetwork(text)).toBeNull(),
);

test.each(["localhost", "LOCALHOST.", "app.localhost", "0x7f.1", "127.1", "[::127.0.0.1]", "0"])(
  "the host %s is refused on its face, with the remedy",
  (host) => {
    const { hostname } = new URL(`http://${host}/`);
    expect(() => assertPermittedHost(hostname, [])).toThrow(/--allow-network/);
  },
);

test("a lookup hands the socket only the permitted addresses of a name", async () => {
  const answer = ["10.0.0.1", "8.8.8.8"].map((address) => ({ address, family: 4 }));
  expect(await permittedAddresses("mixed.test", [], async () => answer)).toEqual(["8.8.8.8"]);
});
