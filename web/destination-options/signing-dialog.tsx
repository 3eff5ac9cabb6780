import type { Destination } from "../../src/client/index.ts";
import { useSession } from "../app/session.ts";
import type { Closable } from "../ui/dialog.tsx";
import { EditDialog } from "../ui/edit-dialog.tsx";
import { LinesField, SecretField, SelectField, TextField } from "../ui/fields.tsx";
import { type Form, useForm } from "../ui/use-form.ts";
import {
  draftOf,
  ENCODINGS,
  HASHES,
  LABELS,
  SCHEMES,
  SECRET_ENCODINGS,
  toPatch,
} from "./signing-draft.ts";

const SCHEME_HINTS: Record<string, string> = {
  github: "Adds X-Hub-Signature-256, which GitHub's libraries check.",
  stripe: "Adds Stripe-Signature, which Stripe's libraries check.",
  shopify: "Adds X-Shopify-Hmac-Sha256, which Shopify's libraries check.",
  slack: "Adds X-Slack-Signature, which Slack's libraries check.",
  svix: "Repeats the standard headers as svix-*. It uses the destination's signing secret.",
  ed25519: "Adds a signature that the receiver checks with a public key.",
  custom: "Adds an HMAC in headers that you describe.",
};

export function SigningDialog({ destination, onClose }: Closable & { destination: Destination }) {
  const { api } = useSession();
  const { id, signing } = destination;
  const stored = draftOf(signing);
  const form = useForm(LABELS, stored);
  const scheme = form.bind("signing.preset");
  const secret = form.bind("signing.secret");

  const isKeyPair = scheme.value === "ed25519";
  const storedSecretFor = (preset: string) =>
    (preset === "ed25519") === (signing?.preset === "ed25519") ? stored["signing.secret"] : "";
  const hasStored = storedSecretFor(scheme.value) !== "";

  /** A private key and a shared secret cannot stand in for each other. */
  function chooseScheme(preset: string): void {
    scheme.onChange(preset);
    const isSameKind = (preset === "ed25519") === isKeyPair;
    secret.onChange(isSameKind ? secret.value : storedSecretFor(preset));
  }

  return (
    <EditDialog
      form={form}
      title="Extra signature"
      verb="Save"
      submit={() => api.destinations.update(id, toPatch(form.values, signing))}
      onClose={onClose}
    >
      <p>For a receiver that checks another signature. The standard one is still sent.</p>
      <SelectField
        {...scheme}
        options={SCHEMES}
        hint={SCHEME_HINTS[scheme.value]}
        onChange={chooseScheme}
      />
      {scheme.value !== "svix" && <SecretField {...secret} hint={hintOf(isKeyPair, hasStored)} />}
      {scheme.value === "custom" && <TemplateFields form={form} />}
    </EditDialog>
  );
}

function hintOf(isKeyPair: boolean, hasStored: boolean): string {
  if (hasStored) return "Leave the mask to keep it. To change it with an overlap, use Rotate.";
  return isKeyPair
    ? "A private key that starts with whsk_. Leave it empty to have one made."
    : "The one that the receiver checks with.";
}

function TemplateFields({ form: { bind } }: { form: Form<keyof typeof LABELS> }) {
  return (
    <>
      <LinesField
        placeholder="X-Acme-Signature: t={timestamp},v1={signature}"
        hint="One a line, as Name: value. Put {signature} where the signature goes."
        {...bind("signing.headers")}
      />
      <TextField
        required
        hint="Such as {timestamp}.{body}. Write a line break as \n."
        {...bind("signing.content")}
      />
      <p className="muted">
        Both can have{" "}
        <code>{"{id} {timestamp} {timestampMs} {timestampIso} {type} {idempotencyKey} {url}"}</code>
      </p>
      <div className="fields">
        <SelectField options={HASHES} {...bind("signing.hash")} />
        <SelectField options={ENCODINGS} {...bind("signing.encoding")} />
        <SelectField options={SECRET_ENCODINGS} {...bind("signing.secretEncoding")} />
      </div>
    </>
  );
}
