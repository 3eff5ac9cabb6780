import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { ignoreNotFound } from "../../src/client/errors.ts";
import type { ApiKey, CreatedKey } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { TenantField } from "../tenants/tenant-field.tsx";
import { Copyable } from "../ui/copyable.tsx";
import { type Closable, MessageDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";

const LABELS = { name: "Name", scope: "Scope", tenant: "Tenant", expiresIn: "Expires in" };

const SCOPES: Record<ApiKey["scope"], string> = {
  send: "Send: events, and nothing else",
  read: "Read: everything but secrets, payloads too",
  metrics: "Metrics: for Prometheus, and nothing else",
  admin: "Admin: everything",
};

export function NewKeyDialog({ onClose }: Closable) {
  const { api } = useSession();
  const form = useForm(LABELS, { name: "", scope: "send", tenant: "", expiresIn: "" });
  const [created, setCreated] = useState<CreatedKey>();
  const { values, bind } = form;
  const tenant = values.tenant.trim();
  const stored = useQuery({
    queryKey: ["tenant if any", tenant],
    queryFn: () => api.tenants.get(tenant).catch(ignoreNotFound),
    enabled: tenant !== "",
  });
  const tenantHint =
    stored.data === null
      ? `There is no tenant “${tenant}” yet, so this creates it. Check the spelling.`
      : "Leave it empty for a key that acts for every tenant.";

  function create(): Promise<CreatedKey> {
    return api.keys.create({
      name: values.name.trim(),
      // The field offers only the keys of `SCOPES`.
      scope: values.scope as ApiKey["scope"],
      tenant: tenant || null,
      expiresIn: values.expiresIn.trim() || null,
    });
  }

  if (created) {
    return (
      <MessageDialog title="Key created" onClose={onClose}>
        <p>It is shown only this once. It acts for {created.tenant ?? "every tenant"}.</p>
        <Copyable text={created.key} />
      </MessageDialog>
    );
  }
  return (
    <EditDialog
      form={form}
      title="New key"
      verb="Create"
      submit={create}
      onDone={setCreated}
      onClose={onClose}
    >
      <TextField required hint="What it is for. The audit log shows this." {...bind("name")} />
      <SelectField options={SCOPES} {...bind("scope")} />
      <TenantField hint={tenantHint} {...bind("tenant")} />
      <TextField placeholder="Never" hint="Such as 12h or 90d." {...bind("expiresIn")} />
    </EditDialog>
  );
}
