import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { onTestFinished, vi } from "vitest";

// It warns that it prefers a newer Node, and of each default that is meant for development.
const silenced = ["warn", "info"].map((level) => vi.spyOn(console, level).mockReturnValue());
const { default: Provider } = await import("oidc-provider");
for (const spy of silenced) spy.mockRestore();

export const CLIENT_SECRET = "s3cret with: 100% odd+characters";

const { privateKey } = generateKeyPairSync("ec", { namedCurve: "P-256" });

const client = (id, method) => ({
  client_id: id,
  client_secret: CLIENT_SECRET,
  token_endpoint_auth_method: method,
  id_token_signed_response_alg: "ES256",
  grant_types: ["client_credentials"],
  response_types: [],
  redirect_uris: [],
});

/** A real OAuth2 server with two clients: "basic" and "body", named for how each authenticates. */
export async function startAuthorizationServer({ lifetimeSeconds = 600 } = {}) {
  const server = createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());

  const issuer = `http://127.0.0.1:${server.address().port}`;
  const silenced = vi.spyOn(console, "warn").mockReturnValue();
  const provider = new Provider(issuer, {
    clients: [client("basic", "client_secret_basic"), client("body", "client_secret_post")],
    features: { clientCredentials: { enabled: true }, devInteractions: { enabled: false } },
    scopes: ["hooks:write"],
    ttl: { ClientCredentials: lifetimeSeconds },
    jwks: { keys: [privateKey.export({ format: "jwk" })] },
    cookies: { keys: ["unused"] },
    clockTolerance: 0,
  });
  silenced.mockRestore();

  const issued = [];
  const requests = [];
  provider.on("client_credentials.saved", (token) => issued.push(token));
  server.on("request", () => requests.push(performance.now())).on("request", provider.callback());

  return {
    auth: {
      type: "oauth2",
      tokenUrl: `${issuer}/token`,
      clientId: "basic",
      clientSecret: CLIENT_SECRET,
    },
    issued,
    requests,
    revokeAll: () => Promise.all(issued.map((token) => token.destroy())),
    /** A receiver's script that takes only a token which is valid now. */
    async guard({ headers }) {
      const token = await provider.ClientCredentials.find(headers.authorization?.slice(7));
      return token ? 200 : { status: 401, body: `Refused ${headers.authorization}` };
    },
  };
}
