// Loaded into a gateway's process with `--import`, in place of DNS and the routers. The gateway
// sees public addresses and checks them as it always does, but its sockets reach only loopback.
import dns from "node:dns/promises";
import { syncBuiltinESMExports } from "node:module";
import { Socket } from "node:net";

/**
 * `names` maps a host name to an address, and `ports` maps "address port" to a loopback port. The
 * hosts in `direct` are reached as usual. A connection to any other is refused.
 */
const { names, ports, direct } = JSON.parse(process.env.FAKE_INTERNET);

dns.lookup = async (hostname) => {
  const address = names[hostname];
  if (address) return [{ address, family: address.includes(":") ? 6 : 4 }];
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" });
};
syncBuiltinESMExports();

const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  // `net.connect` passes an array that starts with the options, and `pg` passes a port and a host.
  const [first, host] = args.flat();
  const options = typeof first === "object" ? first : { port: first, host };
  const port = ports[`${options.host} ${options.port}`];
  if (port) Object.assign(options, { host: "127.0.0.1", port });
  else if (!direct.includes(options.host)) throw new Error(`No route to ${options.host}`);
  return connect.apply(this, args);
};
