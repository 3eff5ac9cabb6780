import { fileURLToPath } from "node:url";
import type { Api } from "./api.ts";

/** By way of the package's root, so that it is the same from `src/` and from `dist/`. */
const BUILT = fileURLToPath(new URL("../../dist/web/", import.meta.url));

/** Register it in a scope of its own, so that the API's routes do not pay for these headers. */
export async function serveDashboard(api: Api, frameOrigins: string[] = []): Promise<void> {
  const isFramed = frameOrigins.length > 0;

  // The plugins load here, so that a worker and the other commands do not wait for them.
  await api.register(import("@fastify/helmet"), {
    contentSecurityPolicy: {
      useDefaults: false,
      directives: {
        defaultSrc: ["'none'"],
        scriptSrc: ["'self'"],
        styleSrc: ["'self'"],
        imgSrc: ["'self'", "data:"],
        connectSrc: ["'self'"],
        baseUri: ["'none'"],
        formAction: ["'none'"],
        frameAncestors: isFramed ? frameOrigins : ["'none'"],
      },
    },
    xFrameOptions: isFramed ? false : { action: "deny" },
    // It binds a whole host name, so it is for whoever ends TLS to decide.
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

  // The app keeps its own routes in the fragment, so this is its only page. Each release's has the
  // same size, and npm gives it the same date, so a validator made from those would never change.
  const alwaysFresh = { immutable: false, maxAge: 0, etag: false, lastModified: false };
  api.get("/", { schema: { hide: true } }, (_request, reply) =>
    reply.sendFile("index.html", BUILT, alwaysFresh),
  );
}

/** A link that opens the dashboard signed in. A browser sends no fragment, so no log has the key. */
export function signedInLink(url: string, key: string): string {
  return `${url}/#token=${encodeURIComponent(key)}`;
}
