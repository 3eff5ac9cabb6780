import type { ProviderName, Source } from "../../src/model/source.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { SecretField, SelectField, TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";

export const PROVIDERS: Record<ProviderName, string> = {
  github: "GitHub",
  stripe: "Stripe",
  shopify: "Shopify",
  slack: "Slack",
  "standard-webhooks": "Standard Webhooks",
  hmac: "Custom HMAC",
  none: "No signature",
};

const LABELS = {
  name: "Name",
  provider: "Provider",
  tenant: "Tenant",
  secret: "Secret",
  "hmac.header": "Signature header",
};

export function NewSourceDialog({ onClose }: Closable) {
  const { api, managesAllTenants } = useSession();
  const form = useForm(LABELS, {
    name: "",
    provider: "github",
    tenant: "",
    secret: "",
    "hmac.header": "",
  });
  const { values, bind } = form;
  // The cast is safe: the select offers only provider names.
  const provider = values.provider as ProviderName;

  const create = () =>
    api.sources.create({
      name: values.name.trim(),
      provider,
      tenant: values.tenant.trim() || undefined,
      secret: provider === "none" ? undefined : values.secret,
      hmac: provider === "hmac" ? { header: values["hmac.header"].trim() || undefined } : undefined,
    });

  return (
    <EditDialog form={form} title="New source" verb="Create" submit={create} onClose={onClose}>
      <TextField required {...bind("name")} />
      <div className="fields">
        <SelectField options={PROVIDERS} {...bind("provider")} />
        {managesAllTenants && <TextField placeholder="default" {...bind("tenant")} />}
      </div>
      {provider !== "none" && (
        <SecretField required hint="The one that the provider signs with." {...bind("secret")} />
      )}
      {provider === "hmac" && (
        <TextField
          placeholder="x-signature"
          hint="It holds an HMAC-SHA256, in hex."
          {...bind("hmac.header")}
        />
      )}
    </EditDialog>
  );
}

export function RotateSourceDialog({ source, onClose }: Closable & { source: Source }) {
  const { api } = useSession();
  const form = useForm(
    { secret: "New secret", overlap: "Overlap" },
    { secret: "", overlap: "24h" },
  );

  return (
    <EditDialog
      form={form}
      title={`Change the secret of ${source.name}`}
      verb="Save"
      submit={() => api.sources.rotateSecret(source.id, form.values)}
      onClose={onClose}
    >
      <SecretField required {...form.bind("secret")} />
      <TextField
        required
        hint="How long the old secret is also accepted."
        {...form.bind("overlap")}
      />
    </EditDialog>
  );
}

export function DeleteSourceDialog({ source, onClose }: Closable & { source: Source }) {
  const { api } = useSession();
  return (
    <FormDialog
      title={`Delete the source ${source.name}?`}
      verb="Delete"
      isDangerous
      submit={() => api.sources.delete(source.id)}
      onClose={onClose}
    >
      <p>
        <code>{source.url}</code> stops accepting the provider's requests. This cannot be undone.
      </p>
    </FormDialog>
  );
}
