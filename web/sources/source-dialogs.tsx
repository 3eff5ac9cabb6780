import type { Source } from "../../src/model/source.ts";
import { useSession } from "../app/session.ts";
import { type Closable, FormDialog } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { SecretField, SelectField, TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";
import { PROVIDERS } from "./providers.ts";
import { OptionFields, ProviderFields } from "./source-fields.tsx";
import { LABELS, providerOf, toInput, toValues } from "./source-form.ts";

const TITLES = Object.fromEntries(
  Object.entries(PROVIDERS).map(([name, { title }]) => [name, title]),
);

export function NewSourceDialog({ onClose }: Closable) {
  const { api, managesAllTenants } = useSession();
  const form = useForm(LABELS, toValues());
  const { values, bind } = form;
  const { secretHint } = PROVIDERS[providerOf(values)];
  const create = () => api.sources.create(toInput(values));

  return (
    <EditDialog form={form} title="New source" verb="Create" submit={create} onClose={onClose}>
      <TextField required {...bind("name")} />
      <div className="fields">
        <SelectField options={TITLES} {...bind("provider")} />
        {managesAllTenants && <TextField placeholder="default" {...bind("tenant")} />}
      </div>
      {secretHint && <SecretField required hint={secretHint} {...bind("secret")} />}
      <ProviderFields form={form} hasVerifyToken={false} />
      <OptionFields form={form} isOpenAtFirst={false} />
    </EditDialog>
  );
}

export function EditSourceDialog({ source, onClose }: Closable & { source: Source }) {
  const { api } = useSession();
  const form = useForm(LABELS, toValues(source));
  const { values, bind } = form;
  const { secretHint } = PROVIDERS[providerOf(values)];
  // The same provider's secret is changed in a dialog of its own, which has an overlap.
  const isNewProvider = providerOf(values) !== source.provider;

  async function save(): Promise<Source> {
    const input = toInput(form.editsOver(toValues(await api.sources.get(source.id))));
    return api.sources.put(source.id, isNewProvider ? input : { ...input, secret: undefined });
  }

  return (
    <EditDialog
      form={form}
      title={`Edit ${source.name}`}
      verb="Save"
      submit={save}
      onClose={onClose}
    >
      <div className="fields">
        <TextField required {...bind("name")} />
        <SelectField options={TITLES} {...bind("provider")} />
      </div>
      {isNewProvider && secretHint && (
        <SecretField
          required={source.provider === "none"}
          placeholder={source.provider === "none" ? undefined : "Unchanged"}
          hint={secretHint}
          {...bind("secret")}
        />
      )}
      <ProviderFields form={form} hasVerifyToken={source.verifyToken !== null} />
      <OptionFields form={form} isOpenAtFirst />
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
      <SecretField
        required
        hint={PROVIDERS[source.provider].secretHint ?? undefined}
        {...form.bind("secret")}
      />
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
