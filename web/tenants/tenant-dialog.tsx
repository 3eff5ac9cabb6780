import { useState } from "react";
import { ignoreNotFound } from "../../src/client/errors.ts";
import type { Tenant } from "../../src/client/index.ts";
import { invalidField } from "../../src/model/errors.ts";
import { useSession } from "../app/session.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { LinesField, TextField } from "../ui/fields.tsx";
import { formatJson, parseJsonField } from "../ui/json-field.ts";
import { useForm } from "../ui/use-form.ts";

const LABELS = {
  name: "Name",
  displayName: "Display name",
  alias: "Alias",
  "limits.eventsPerSecond": "Events a second",
  "limits.destinations": "Destinations",
  "limits.concurrency": "Requests at once",
  retention: "Retention",
  metadata: "Metadata",
};

type Draft = Record<keyof typeof LABELS, string>;

interface Props extends Closable {
  /** The tenant to edit. If omitted, the dialog creates one. */
  tenant?: Tenant;
  onCreated?: (tenant: Tenant) => void;
}

export function TenantDialog({ tenant, onClose, onCreated }: Props) {
  const { api, managesAllTenants } = useSession();
  const [original] = useState(tenant);
  const form = useForm(LABELS, draftOf(original));
  const { values, bind } = form;

  async function save(): Promise<Tenant> {
    if (original) {
      const current = draftOf(await api.tenants.get(original.name));
      return api.tenants.put(original.name, toInput(form.editsOver(current)));
    }

    const name = values.name.trim();
    const input = toInput(values);
    if (await api.tenants.get(name).catch(ignoreNotFound)) {
      throw invalidField(["name"], "is that of a tenant that exists. Edit that one");
    }
    return api.tenants.put(name, input);
  }

  const limit = { type: "number", placeholder: "Default", disabled: !managesAllTenants };
  return (
    <EditDialog
      form={form}
      title={original ? "Edit tenant" : "New tenant"}
      verb={original ? "Save" : "Create"}
      submit={save}
      onDone={onCreated}
      onClose={onClose}
    >
      <TextField
        required
        disabled={Boolean(original)}
        hint="The name that its events and destinations have."
        {...bind("name")}
      />
      <TextField {...bind("displayName")} />
      <TextField
        disabled={!managesAllTenants}
        hint="A second name, by which the Svix API finds it."
        {...bind("alias")}
      />
      <TextField
        min={1}
        hint="Sends beyond this get 429."
        {...limit}
        {...bind("limits.eventsPerSecond")}
      />
      <TextField
        min={0}
        hint="The most that it may have."
        {...limit}
        {...bind("limits.destinations")}
      />
      <TextField
        min={1}
        hint="Over all of its destinations."
        {...limit}
        {...bind("limits.concurrency")}
      />
      <TextField
        placeholder="Default"
        disabled={!managesAllTenants}
        hint="How long its delivered events are kept, such as 90d or forever. An m means minutes."
        {...bind("retention")}
      />
      <LinesField hint="A JSON object of your own." {...bind("metadata")} />
    </EditDialog>
  );
}

function draftOf(tenant?: Tenant): Draft {
  const hasMetadata = Object.keys(tenant?.metadata ?? {}).length > 0;
  return {
    name: tenant?.name ?? "",
    displayName: tenant?.displayName ?? "",
    alias: tenant?.alias ?? "",
    "limits.eventsPerSecond": String(tenant?.limits.eventsPerSecond ?? ""),
    "limits.destinations": String(tenant?.limits.destinations ?? ""),
    "limits.concurrency": String(tenant?.limits.concurrency ?? ""),
    retention: tenant?.retention ?? "",
    metadata: hasMetadata ? formatJson(tenant?.metadata) : "",
  };
}

function toInput(draft: Draft) {
  const toLimit = (text: string) => (text === "" ? null : Number(text));
  return {
    displayName: draft.displayName.trim(),
    alias: draft.alias.trim() || null,
    metadata: parseJsonField("metadata", draft.metadata) ?? {},
    limits: {
      eventsPerSecond: toLimit(draft["limits.eventsPerSecond"]),
      destinations: toLimit(draft["limits.destinations"]),
      concurrency: toLimit(draft["limits.concurrency"]),
    },
    retention: draft.retention.trim() || null,
  };
}
