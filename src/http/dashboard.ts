import { fileURLToPath } from "node:url";
import type { Api } from "./api.ts";

/** The path goes through the package's root, so it is the same from `src/` and from `dist/`. */
const BUILT = fileURLToPath(new URL("../../dist/web/", import.meta.url));

/** Of the one inline script, in `web/index.html`. A browser's console gives the hash of a new one. */
const INLINE_SCRIPT_HASH = "'sha256-erj+u8h//9GDeqVAiAzJafWn5eskNYDfh49zytrzMF4='";

/** Serves the dashboard. Register this in its own scope, so that API routes skip these headers. */
export async function serveDashboard(api: Api, frameOrigins: string[] = []): Promise<void> {
  const isFramed = frameOrigins.length > 0;

  // The plugins load here, so that a worker and the other commands do not wait for them.
  await api.register(import("@fastify/helmet"), {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'", INLINE_SCRIPT_HASH],
        styleSrc: ["'self'"],
        imgSrc: ["'self'", "data:"],
        connectSrc: ["'self'"],
        baseUri: ["'none'"],
        formAction: ["'none'"],
        frameAncestors: isFramed ? frameOrigins : ["'none'"],
      },
    },
    xFrameOptions: isFramed ? false : { action: "deny" },
    // HSTS applies to a whole host name, so it is left to the proxy that terminates TLS.
    strictTransportSecurity: false,
  });

  // An asset's name holds a hash of its content.
  await api.register(import("@fastify/static"), {
    root: `${BUILT}assets`,
    prefix: "/assets/",
    index: false,
    immutable: true,
    maxAge: "1y",
  });

  // The app routes by URL fragment, so this is its only page. Caching is off: in every release the
  // file has the same size and npm gives it the same date, so its ETag would never change.
  const alwaysFresh = { immutable: false, maxAge: 0, etag: false, lastModified: false };
  api.get("/", { schema: { hide: true } }, (_request, reply) =>
    reply.sendFile("index.html", BUILT, alwaysFresh),
  );
}

/** A link that opens the dashboard signed in. A browser sends no fragment, so no log has the key. */
export function signedInLink(url: string, key: string): string {
  return `${url}/#token=${encodeURIComponent(key)}`;
}
