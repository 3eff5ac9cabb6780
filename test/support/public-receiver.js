import { makeCertificate } from "./certificate.js";
import { engine, newDatabase } from "./databases.js";
import { startProcess } from "./gateway.js";
import { startReceiver } from "./receiver.js";

export const HOST = "hooks.shop.example";

/** The address guard takes it for public. It is in a block that nobody has been given. */
const ADDRESS = "3000::1";

const FAKE_INTERNET = new URL("fake-internet.js", import.meta.url);

/**
 * `reknock serve`, to which `https://hooks.shop.example` is a public receiver with a trusted
 * certificate. `other.shop.example` is the same server, `hooks.shop.example:8443` has a self-signed
 * certificate, and `intranet.shop.example` is loopback, which the operator's URLs may reach.
 */
export async function startWithPublicReceiver() {
  const authority = makeCertificate();
  const receiver = await startReceiver([200], makeCertificate(authority, `DNS:${HOST}`));
  const selfSigned = await startReceiver([200], makeCertificate(null, `DNS:${HOST}`));
  const database = await newDatabase();

  const internet = {
    direct: ["127.0.0.1", ...(engine === "postgres" ? [new URL(database).hostname] : [])],
    names: {
      [HOST]: ADDRESS,
      "other.shop.example": ADDRESS,
      "intranet.shop.example": "127.0.0.1",
    },
    ports: { [`${ADDRESS} 443`]: receiver.port, [`${ADDRESS} 8443`]: selfSigned.port },
  };
  const gateway = await startProcess({
    database,
    env: {
      NODE_OPTIONS: `--import=${FAKE_INTERNET}`,
      FAKE_INTERNET: JSON.stringify(internet),
      NODE_EXTRA_CA_CERTS: authority.file,
    },
  });
  return { gateway, receiver, selfSigned };
}
