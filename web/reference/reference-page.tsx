import "swagger-ui-dist/swagger-ui.css";
import "./reference.css";
import { useEffect, useRef } from "react";
import type { Document } from "../../src/http/openapi/types.ts";
import { useStaticQuery } from "../app/queries.ts";
import { GATEWAY_URL, useSession } from "../app/session.ts";
import { useToken } from "../app/token.ts";
import { useDarkScheme } from "../ui/color-scheme.ts";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { keepAccessible } from "./accessibility.ts";
import { loadSwaggerUi } from "./swagger.ts";
import { showReference } from "./try-it-out.ts";

export default function ReferencePage() {
  const { isOperator, canChange } = useSession();
  const token = useToken();
  const url = `${GATEWAY_URL}/openapi.json${isOperator ? "" : "?audience=portal"}`;
  const loading = useStaticQuery(["reference"], () =>
    Promise.all([loadSwaggerUi(), loadDocument(url)]),
  );
  const frame = useRef<HTMLDivElement>(null);
  const isDark = useDarkScheme();

  useEffect(() => {
    // This class turns on Swagger UI's dark theme.
    document.documentElement.classList.toggle("dark-mode", isDark);
    return () => document.documentElement.classList.remove("dark-mode");
  }, [isDark]);

  useEffect(() => {
    if (!loading.data || !frame.current || !token) return;
    const [start, description] = loading.data;
    showReference(start, frame.current, description, { token, canChange });
    return keepAccessible(frame.current);
  }, [loading.data, token, canChange]);

  const credential = isOperator ? "your key" : "the token of your link";
  return (
    <Page
      title="API reference"
      lead={
        `Send ${credential} as Authorization: Bearer YOUR_KEY. “Try it out” makes real requests. ` +
        "Its examples change only what other examples made, so start with “Create a destination”."
      }
      actions={
        <a className="button" href={url} download="openapi.json">
          Download OpenAPI
        </a>
      }
    >
      <Loaded query={loading}>{() => null}</Loaded>
      <div ref={frame} id="reference" />
    </Page>
  );
}

async function loadDocument(url: string): Promise<Document> {
  const response = await fetch(url).catch(() => null);
  if (response?.ok) return response.json();
  throw new Error("The reference could not be loaded. Try again in a moment.");
}
