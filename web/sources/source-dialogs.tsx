import type { ProviderName } from "../../src/model/source.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { SelectField, TextField } from "../ui/fields.tsx";
import { useDraft } from "../ui/use-draft.ts";

export const PROVIDERS: Record<ProviderName, string> = {
  github: "GitHub",
  stripe: "Stripe",
  shopify: "Shopify",
  slack: "Slack",
  "standard-webhooks": "Standard Webhooks",
  hmac: "Custom HMAC",
  none: "No signature",
};

const SECRET = { type: "password", required: true, autoComplete: "new-password" };

export function NewSourceDialog({ onClose }: Closable) {
  const { api } = useSession();
  const [draft, bind] = useDraft({
    name: "",
    provider: "github",
    secret: "",
    tenant: "",
    header: "",
  });
  // The cast is safe: the select offers only provider names.
  const provider = draft.provider as ProviderName;

  const create = () =>
    api.sources.create({
      name: draft.name,
      provider,
      tenant: draft.tenant.trim() || undefined,
      secret: provider === "none" ? undefined : draft.secret,
      hmac: provider === "hmac" ? { header: draft.header.trim() || undefined } : undefined,
    });

  return (
    <FormDialog title="New source" verb="Create" submit={create} onClose={onClose}>
      <TextField label="Name" required {...bind("name")} />
      <div className="fields">
        <SelectField label="Provider" options={PROVIDERS} {...bind("provider")} />
        <TextField label="Tenant" placeholder="default" {...bind("tenant")} />
      </div>
      {provider !== "none" && (
        <TextField
          label="Secret"
          hint="The one that the provider signs with."
          {...SECRET}
          {...bind("secret")}
        />
      )}
      {provider === "hmac" && (
        <TextField
          label="Signature header"
          placeholder="x-signature"
          hint="It holds an HMAC-SHA256, in hex."
          {...bind("header")}
        />
      )}
    </FormDialog>
  );
}

export function RotateSourceDialog({ id, onClose }: Closable & { id: string }) {
  const { api } = useSession();
  const [draft, bind] = useDraft({ secret: "", overlap: "24h" });

  return (
    <FormDialog
      title="Change the source's secret"
      verb="Save"
      submit={() => api.sources.rotateSecret(id, draft)}
      onClose={onClose}
    >
      <TextField label="New secret" {...SECRET} {...bind("secret")} />
      <TextField
        label="Overlap"
        required
        hint="How long the old secret is also accepted."
        {...bind("overlap")}
      />
    </FormDialog>
  );
}

export function DeleteSourceDialog({ id, onClose }: Closable & { id: string }) {
  const { api } = useSession();
  return (
    <FormDialog
      title="Delete this source?"
      verb="Delete"
      isDangerous
      submit={() => api.sources.delete(id)}
      onClose={onClose}
    >
      <p>Its URL stops accepting the provider's requests. This cannot be undone.</p>
    </FormDialog>
  );
}
