import "swagger-ui-dist/swagger-ui.css";
import "./reference.css";
import { useEffect, useRef } from "react";
import { useStaticQuery } from "../app/queries.ts";
import { GATEWAY_URL } from "../app/session.ts";
import { useDarkScheme } from "../ui/color-scheme.ts";
import { Page } from "../ui/page.tsx";
import { Loaded } from "../ui/states.tsx";
import { loadSwaggerUi } from "./swagger.ts";

const DOCUMENT_URL = `${GATEWAY_URL}/openapi.json`;

export default function ReferencePage() {
  const library = useStaticQuery(["swagger"], loadSwaggerUi);
  const frame = useRef<HTMLDivElement>(null);
  const isDark = useDarkScheme();

  useEffect(() => {
    // This class turns on Swagger UI's dark theme.
    document.documentElement.classList.toggle("dark-mode", isDark);
    return () => document.documentElement.classList.remove("dark-mode");
  }, [isDark]);

  useEffect(() => {
    library.data?.({
      domNode: frame.current,
      url: DOCUMENT_URL,
      validatorUrl: null,
      syntaxHighlight: false,
      supportedSubmitMethods: [],
      defaultModelsExpandDepth: -1,
    });
  }, [library.data]);

  return (
    <Page
      title="API reference"
      lead="Send your key or portal token as Authorization: Bearer KEY."
      actions={
        <a className="button" href={DOCUMENT_URL} download="openapi.json">
          Download OpenAPI
        </a>
      }
    >
      <Loaded query={library}>{() => null}</Loaded>
      <div ref={frame} id="reference" />
    </Page>
  );
}
