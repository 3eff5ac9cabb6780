import scriptUrl from "swagger-ui-dist/swagger-ui-bundle.js?url";

/** The parts of a running Swagger UI that the page uses. */
export interface SwaggerUi {
  preauthorizeApiKey(scheme: string, key: string): void;
  specActions: {
    changeParam(route: [string, string], name: string, place: string, value: string): void;
  };
}

export type StartSwaggerUi = (options: Record<string, unknown>) => SwaggerUi;

declare global {
  var SwaggerUIBundle: StartSwaggerUi | undefined;
}

/** Loads Swagger UI's prebuilt script, so that the build does not have to bundle its 1.8 MB. */
export async function loadSwaggerUi(): Promise<StartSwaggerUi> {
  if (!globalThis.SwaggerUIBundle) {
    await new Promise((settle) => {
      const fields = { src: scriptUrl, onload: settle, onerror: settle };
      document.head.append(Object.assign(document.createElement("script"), fields));
    });
  }
  if (globalThis.SwaggerUIBundle) return globalThis.SwaggerUIBundle;
  throw new Error("The reference could not be loaded. Check that the gateway runs.");
}
