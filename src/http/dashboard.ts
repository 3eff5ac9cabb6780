import { fileURLToPath } from "node:url";
import helmet from "@fastify/helmet";
import serveFiles from "@fastify/static";
import type { Api } from "./api.ts";

/** By way of the package's root, so that it is the same from `src/` and from `dist/`. */
const BUILT = fileURLToPath(new URL("../../dist/web/", import.meta.url));

/** Register it in a scope of its own, so that the API's routes do not pay for these headers. */
export async function serveDashboard(api: Api, frameOrigins: string[] = []): Promise<void> {
  const isFramed = frameOrigins.length > 0;

  await api.register(helmet, {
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
  await api.register(serveFiles, {
    root: `${BUILT}assets`,
    prefix: "/assets/",
    index: false,
    immutable: true,
    maxAge: "1y",
  });

  // The app keeps its own routes in the fragment, so this is its only page.
  api.get("/", { schema: { hide: true } }, (_request, reply) =>
    reply.sendFile("index.html", BUILT, { immutable: false, maxAge: 0 }),
  );
}

/** A link that opens the dashboard signed in. A browser sends no fragment, so no log has the key. */
export function signedInLink(url: string, key: string): string {
  return `${url}/#token=${encodeURIComponent(key)}`;
}
