// Loaded into a gateway's process with `--import`, in place of DNS and the routers. The gateway
// sees public addresses and checks them as it always does, but its sockets reach only loopback.
import dns from "node:dns/promises";
import { syncBuiltinESMExports } from "node:module";
import { Socket } from "node:net";

/** `names` maps a host name to an address, and `ports` maps "address port" to a loopback port. */
const { names, ports } = JSON.parse(process.env.FAKE_INTERNET);

dns.lookup = async (hostname) => {
  const address = names[hostname];
  if (address) return [{ address, family: address.includes(":") ? 6 : 4 }];
  throw Object.assign(new Error(`getaddrinfo ENOTFOUND ${hostname}`), { code: "ENOTFOUND" });
};
syncBuiltinESMExports();

const { connect } = Socket.prototype;

Socket.prototype.connect = function (...args) {
  // `net.connect` passes its arguments in one array, which starts with the options.
  const [options] = args.flat();
  const port = ports[`${options.host} ${options.port}`];
  if (port) Object.assign(options, { host: "127.0.0.1", port });
  else if (options.host !== "127.0.0.1") throw new Error(`No route to ${options.host}`);
  return connect.apply(this, args);
};
