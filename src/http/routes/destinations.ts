import { z } from "zod";
import type { Gateway } from "../../gateway/gateway.ts";
import {
  createdDestinationSchema,
  destinationInput,
  destinationPatch,
  destinationQuery,
  destinationSchema,
  rotationInput,
  secretSchema,
  transitionSchema,
} from "../../model/destination.ts";
import { receiptSchema } from "../../model/event.ts";
import { pageOf, pageQuery } from "../../model/page.ts";
import { type Api, idParams } from "../api.ts";

const tags = ["Destinations"];

export function destinationRoutes(api: Api, { destinations }: Gateway): void {
  api.post(
    "/destinations",
    {
      schema: {
        tags,
        operationId: "createDestination",
        summary: "Create a destination",
        body: destinationInput,
        response: { 201: createdDestinationSchema },
      },
    },
    async ({ body }, reply) => reply.status(201).send(await destinations.create(body)),
  );

  api.get(
    "/destinations",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listDestinations",
        summary: "List destinations",
        querystring: destinationQuery,
        response: { 200: pageOf(destinationSchema) },
      },
    },
    ({ query }) => destinations.list(query),
  );

  api.get(
    "/destinations/:id",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "getDestination",
        summary: "Read a destination",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ params }) => destinations.get(params.id),
  );

  api.put(
    "/destinations/:id",
    {
      schema: {
        tags,
        operationId: "putDestination",
        summary: "Create or replace a destination under your own id",
        params: idParams,
        body: destinationInput,
        response: { 200: destinationSchema, 201: createdDestinationSchema },
      },
    },
    async ({ params, body }, reply) => {
      const destination = await destinations.put(params.id, body);
      return reply.status("secret" in destination ? 201 : 200).send(destination);
    },
  );

  api.patch(
    "/destinations/:id",
    {
      schema: {
        tags,
        operationId: "updateDestination",
        summary: "Change a destination with a JSON merge patch",
        params: idParams,
        body: destinationPatch,
        response: { 200: destinationSchema },
      },
    },
    ({ params, body }) => destinations.update(params.id, body),
  );

  api.delete(
    "/destinations/:id",
    {
      schema: {
        tags,
        operationId: "deleteDestination",
        summary: "Delete a destination, and cancel its pending deliveries",
        params: idParams,
        response: { 204: z.null().describe("Deleted") },
      },
    },
    async ({ params }, reply) => {
      await destinations.delete(params.id);
      return reply.status(204).send(null);
    },
  );

  api.get(
    "/destinations/:id/transitions",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listTransitions",
        summary: "List the changes of a destination's status and breaker",
        params: idParams,
        querystring: pageQuery,
        response: { 200: pageOf(transitionSchema) },
      },
    },
    ({ params, query }) => destinations.transitions(params.id, query),
  );

  api.get(
    "/destinations/:id/secret",
    {
      schema: {
        tags,
        operationId: "getSecret",
        summary: "Reveal the signing secret",
        params: idParams,
        response: { 200: secretSchema },
      },
    },
    ({ params }) => destinations.secret(params.id),
  );

  api.post(
    "/destinations/:id/rotate-secret",
    {
      schema: {
        tags,
        operationId: "rotateSecret",
        summary: "Replace the signing secret, with an overlap",
        params: idParams,
        body: rotationInput.nullish(),
        response: { 200: secretSchema },
      },
    },
    ({ params, body }) => destinations.rotateSecret(params.id, body ?? {}),
  );

  api.post(
    "/destinations/:id/pause",
    {
      schema: {
        tags,
        operationId: "pauseDestination",
        summary: "Keep deliveries waiting",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ params }) => destinations.pause(params.id),
  );

  api.post(
    "/destinations/:id/resume",
    {
      schema: {
        tags,
        operationId: "resumeDestination",
        summary: "Resume or enable a destination, and reset its breaker",
        params: idParams,
        response: { 200: destinationSchema },
      },
    },
    ({ params }) => destinations.resume(params.id),
  );

  api.post(
    "/destinations/:id/test",
    {
      schema: {
        tags,
        operationId: "testDestination",
        summary: "Send a test event",
        params: idParams,
        response: { 202: receiptSchema },
      },
    },
    async ({ params }, reply) => reply.status(202).send(await destinations.test(params.id)),
  );
}
