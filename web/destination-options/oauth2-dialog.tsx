import type { Auth, Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import { blameAddress } from "../destinations/blame-address.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { SecretField, SelectField, TextField } from "../ui/fields.tsx";
import { useForm } from "../ui/use-form.ts";

const LABELS = {
  "auth.tokenUrl": "Token URL",
  "auth.clientId": "Client id",
  "auth.clientSecret": "Client secret",
  "auth.scope": "Scope",
  "auth.audience": "Audience",
  "auth.clientAuth": "Credentials",
};

type Draft = Record<keyof typeof LABELS, string>;

export const CLIENT_AUTHS: Record<Auth["clientAuth"], string> = {
  basic: "In an Authorization header",
  body: "In the request's body",
};

export function OAuth2Dialog({ destination, onClose }: Closable & { destination: Destination }) {
  const { api } = useSession();
  const { id, auth } = destination;
  const form = useForm(LABELS, draftOf(auth));
  const { bind } = form;

  const save = () =>
    api.destinations
      .update(id, { auth: toPatch(form.editsOver(draftOf(auth))) })
      .catch(blameAddress(["auth", "tokenUrl"]));

  return (
    <EditDialog form={form} title="OAuth2" verb="Save" submit={save} onClose={onClose}>
      <p>Each request gets a bearer token, fetched with the client credentials grant.</p>
      <TextField
        required
        inputMode="url"
        placeholder="https://login.example.com/oauth/token"
        {...bind("auth.tokenUrl")}
      />
      <TextField required {...bind("auth.clientId")} />
      <SecretField
        required
        hint={auth ? "Leave the mask to keep it." : undefined}
        {...bind("auth.clientSecret")}
      />
      <TextField hint="Optional. Separate several with spaces." {...bind("auth.scope")} />
      <TextField hint="Optional." {...bind("auth.audience")} />
      <SelectField
        options={CLIENT_AUTHS}
        hint="Where the token endpoint expects the client's id and secret."
        {...bind("auth.clientAuth")}
      />
    </EditDialog>
  );
}

function draftOf(auth: Auth | null): Draft {
  return {
    "auth.tokenUrl": auth?.tokenUrl ?? "",
    "auth.clientId": auth?.clientId ?? "",
    "auth.clientSecret": auth?.clientSecret ?? "",
    "auth.scope": auth?.scope ?? "",
    "auth.audience": auth?.audience ?? "",
    "auth.clientAuth": auth?.clientAuth ?? "basic",
  };
}

function toPatch(draft: Draft) {
  return {
    type: "oauth2",
    tokenUrl: draft["auth.tokenUrl"],
    clientId: draft["auth.clientId"],
    clientSecret: draft["auth.clientSecret"],
    scope: draft["auth.scope"].trim() || null,
    audience: draft["auth.audience"].trim() || null,
    clientAuth: draft["auth.clientAuth"] === "body" ? "body" : "basic",
  } as const;
}
