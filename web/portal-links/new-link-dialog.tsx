import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import type { CreatedPortalLink } from "../../src/model/portal-link.ts";
import { useSession } from "../app/session.ts";
import { TenantField } from "../tenants/tenant-field.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { type Closable, MessageDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";

const LABELS = { tenant: "Tenant", expiresIn: "Expires in" };

export function NewLinkDialog({ onClose }: Closable) {
  const { api, caller } = useSession();
  const form = useForm(LABELS, { tenant: caller.tenant ?? "", expiresIn: "1h" });
  const [link, setLink] = useState<CreatedPortalLink>();
  const tenant = form.values.tenant.trim();
  const destinations = useQuery({
    queryKey: ["tenant", tenant],
    queryFn: () => api.destinations.list({ tenant, limit: 1 }),
    enabled: tenant !== "",
  });
  const isUnknown = destinations.data?.data.length === 0;
  const warning = isUnknown
    ? `No destination has the tenant “${tenant}”, so its portal starts empty. Check the spelling.`
    : undefined;

  if (link) {
    return (
      <MessageDialog title="Portal link created" onClose={onClose}>
        <p>It is shown only this once. Whoever has it can act for {link.tenant}.</p>
        {warning && <p className="notice warn">{warning}</p>}
        <Copyable text={link.url} />
      </MessageDialog>
    );
  }
  return (
    <EditDialog
      form={form}
      title="New portal link"
      verb="Create"
      submit={() => api.portalLinks.create({ ...form.values, tenant })}
      onDone={setLink}
      onClose={onClose}
    >
      <TenantField
        required
        hint={warning ?? "The name that its events and destinations have."}
        {...form.bind("tenant")}
      />
      <TextField required hint="Such as 30m, 12h or 7d." {...form.bind("expiresIn")} />
    </EditDialog>
  );
}
