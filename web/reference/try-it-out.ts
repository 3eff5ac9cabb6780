import type { Document, IdLookup } from "../../src/http/openapi/types.ts";
import { GATEWAY_URL } from "../app/session.ts";
import { findExampleId } from "./example-ids.ts";
import type { StartSwaggerUi } from "./swagger.ts";

/** What the curl commands on the page show in place of the real token. */
const TOKEN_PLACEHOLDER = "YOUR_KEY";

interface IdField {
  route: [path: string, method: string];
  name: string;
  lookup: IdLookup;
}

/** Shows the document, with a "Try it out" that calls this gateway as the signed-in caller. */
export function showReference(
  start: StartSwaggerUi,
  domNode: HTMLElement,
  document: Document,
  { token, canChange }: { token: string; canChange: boolean },
): void {
  // Requests go where the page came from, which need not be `--public-url`.
  const spec = { ...structuredClone(document), servers: [{ url: GATEWAY_URL }] };
  const idFields = takeIdFields(spec);
  const openOperations = new Set<string>();
  const filledIds = new Map<string, string | undefined>();

  async function fillId(operationId: string): Promise<void> {
    const field = idFields.get(operationId);
    if (!field) return;

    // If the gateway is down, the field stays empty, and "Execute" reports that.
    const id = await findExampleId(GATEWAY_URL, token, field.lookup).catch(() => undefined);
    // Each change makes Swagger UI draw the page again.
    if (id === filledIds.get(operationId)) return;
    filledIds.set(operationId, id);
    ui.specActions.changeParam(field.route, field.name, "path", id ?? "");
  }

  function onToggle(operationId: string, isOpen: boolean): void {
    openOperations[isOpen ? "add" : "delete"](operationId);
    if (isOpen) void fillId(operationId);
  }

  const ui = start({
    domNode,
    spec,
    validatorUrl: null,
    syntaxHighlight: false,
    defaultModelsExpandDepth: -1,
    supportedSubmitMethods: canChange ? ["get", "post", "put", "patch", "delete"] : ["get"],
    plugins: [togglePlugin(onToggle)],
    onComplete: () => ui.preauthorizeApiKey("apiKey", TOKEN_PLACEHOLDER),
    showMutatedRequest: false,
    requestInterceptor: (request: SwaggerRequest) => withToken(request, token),
    responseInterceptor(response: unknown) {
      // The request may have made what another example needs.
      for (const operationId of openOperations) void fillId(operationId);
      return response;
    },
  });
}

/** The path parameters that need a real id, by operation. Removes their fixed examples. */
function takeIdFields({ paths }: Document): Map<string, IdField> {
  const fields = new Map<string, IdField>();
  for (const [path, operations] of Object.entries(paths)) {
    for (const [method, { operationId, parameters }] of Object.entries(operations)) {
      const parameter = parameters?.find((one) => one["x-example-from"]);
      const lookup = parameter?.["x-example-from"];
      if (!lookup) continue;

      delete parameter.example;
      fields.set(operationId, { route: [path, method], name: parameter.name, lookup });
    }
  }
  return fields;
}

interface SwaggerRequest {
  headers: Record<string, string>;
}

function withToken(request: SwaggerRequest, token: string): SwaggerRequest {
  if (!request.headers.Authorization) return request;
  return { ...request, headers: { ...request.headers, Authorization: `Bearer ${token}` } };
}

type Show = (part: string[], isOpen: boolean) => unknown;

/** A Swagger UI plugin that reports each operation that is opened or closed. */
function togglePlugin(onToggle: (operationId: string, isOpen: boolean) => void) {
  const show =
    (original: Show): Show =>
    (part, isOpen) => {
      const [kind, _tag, operationId] = part;
      if (kind === "operations" && operationId) onToggle(operationId, isOpen);
      return original(part, isOpen);
    };
  return { statePlugins: { layout: { wrapActions: { show } } } };
}
