import type { FastifyReply, FastifyRequest } from "fastify";
import { quote } from "../../model/errors.ts";

/** Svix's routes that are not offered, each with the nearest thing in Reknock. */
const NEAREST: [RegExp, string][] = [
  [/^app\/[^/]+\/endpoint\/[^/]+\/transformation/, "`transform` in PATCH /v1/destinations/{id}"],
  [/^app\/[^/]+\/endpoint\/[^/]+\/bulk-replay/, "POST /v1/replays"],
  [/^app\/[^/]+\/endpoint\/[^/]+\/attempt-stats/, "GET /v1/destinations/{id}/counts"],
  [/^app\/[^/]+\/endpoint\/[^/]+\/(oauth|mtls)/, "`auth` and `tls` in PATCH /v1/destinations/{id}"],
  [/^app\/[^/]+\/msg\/expunge-all-contents/, "POST /v1/events/purge"],
  [/^app\/[^/]+\/msg\/precheck/, "GET /v1/destinations?tenant=NAME"],
  [/^admin\/redrive-dlq/, "POST /v1/replays"],
  [/^app\/[^/]+\/autoconfig/, "a portal token, from POST /v1/portal-links"],
  [/^app\/[^/]+\/destination/, "an endpoint, from POST /api/v1/app/{app_id}/endpoint"],
  [/^app\/[^/]+\/integration/, "a tenant's key, from POST /v1/keys"],
  [/^app\/[^/]+\/(poller|events)/, "GET /v1/events?tenant=NAME"],
  [/^auth\/app\/[^/]+\/expire-all/, "DELETE /v1/portal-links/{id}"],
  [/^(auth\/)?stream/, "POST /v1/events/batch"],
  [/^background-task/, "GET /v1/replays and GET /v1/jobs"],
  [/^connector/, "`transform` in POST /v1/destinations"],
  [/^environment/, "the commands `reknock import svix` and `reknock backup`"],
  [/^event-type\/(import|schema)\//, "PUT /v1/event-types/{name}"],
  [/^operational-webhook/, 'a destination with the source "system", from POST /v1/destinations'],
  [/^stats/, "GET /v1/counts and GET /v1/tenants"],
  [/^source/, "POST /v1/sources"],
];

export function answerUnknownRoute({ method, url }: FastifyRequest, reply: FastifyReply): void {
  const [path = ""] = url.split("?");
  const rest = path.replace(/^.*?\/api\/+v1\/*/, "");
  const nearest = NEAREST.find(([pattern]) => pattern.test(rest))?.[1];
  const route = quote(`${method} ${path}`);

  if (nearest) {
    const detail = `Reknock does not offer Svix's ${route}. The nearest thing is ${nearest}.`;
    reply.status(501).send({ code: "not_implemented", detail });
  } else {
    const detail = `There is no route ${route}. Check the method and the path.`;
    reply.status(404).send({ code: "not_found", detail });
  }
}
