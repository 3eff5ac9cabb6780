import { previewInput, previewSchema } from "../../model/expression.ts";
import type { Api } from "../api.ts";

export function expressionRoute(api: Api): void {
  api.post(
    "/expressions/preview",
    {
      config: { scope: "read", portal: true },
      schema: {
        tags: ["Destinations"],
        operationId: "previewExpressions",
        summary: "Try a filter and a transform on an event",
        description: "Nothing is stored or sent. An expression that is not valid is an `error`.",
        body: previewInput,
        response: { 200: previewSchema },
      },
    },
    ({ gateway, body }) => gateway.expressions.preview(body),
  );
}
