import scriptUrl from "swagger-ui-dist/swagger-ui-bundle.js?url";

type SwaggerUi = (options: Record<string, unknown>) => unknown;

declare global {
  var SwaggerUIBundle: SwaggerUi | undefined;
}

/** Loads Swagger UI's prebuilt script, so that the build does not have to bundle its 1.8 MB. */
export async function loadSwaggerUi(): Promise<SwaggerUi> {
  if (!globalThis.SwaggerUIBundle) {
    await new Promise((settle) => {
      const fields = { src: scriptUrl, onload: settle, onerror: settle };
      document.head.append(Object.assign(document.createElement("script"), fields));
    });
  }
  if (globalThis.SwaggerUIBundle) return globalThis.SwaggerUIBundle;
  throw new Error("The reference could not be loaded. Check that the gateway runs.");
}
