import { auditEntrySchema, auditQuery } from "../../model/audit.ts";
import { pageOf } from "../../model/page.ts";
import type { Api } from "../api.ts";

const tags = ["Audit log"];

export function auditLogRoute(api: Api): void {
  api.get(
    "/audit-log",
    {
      config: { scope: "read" },
      schema: {
        tags,
        operationId: "listAuditEntries",
        summary: "List who changed what, and who read a secret",
        querystring: auditQuery,
        response: { 200: pageOf(auditEntrySchema) },
      },
    },
    ({ gateway, query }) => gateway.auditLog.list(query),
  );
}
